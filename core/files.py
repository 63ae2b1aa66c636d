"""Writing a file whole or not at all, and checking beforehand that it can be written."""

import errno
import os
import re
import secrets
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .errors import InputError

# Linux lists a process's open files here, which is the only way to give a name to one that has none.
_OPEN_FILES = Path("/proc/self/fd")
# Leaves room for a draft's ending within 255 bytes, at four bytes to a character.
_DRAFT_STEM = 56


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turns the system's refusal into a message that names the place."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise  # not about a file: a library that fails to load raises this type too
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def check_output(path: Path, suffixes: Collection[str], source: Path | None = None) -> None:
    """Refuses, before any work is done, a name that is the input's, another format's or not writable."""
    with writing_to(path):
        target = Path(os.path.realpath(path))
        if source and target.exists() and source.exists() and target.samefile(source):
            raise InputError(f"{path} is the input file. Choose another name for the output.")
        if path.suffix.lower() not in suffixes:
            raise InputError(f"The output's name must end in {' or '.join(suffixes)}.")
        if target.suffix.lower() not in ("", path.suffix.lower()):
            raise InputError(f"{path} is a link to {target}, whose name does not end in {path.suffix}.")
        if _writable_status(target) is None:
            _require_folder(target.parent)


def check_folder(folder: Path) -> None:
    """Refuses a folder that can be neither written in nor made."""
    with writing_to(folder):
        _require_folder(next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path)))


def write_whole(path: Path, data: bytes) -> None:
    """Replaces a file in one step, so that a failure leaves the old one. Its permissions, and links to it, stay."""
    with writing_to(path):
        target = Path(os.path.realpath(path))
        old = _writable_status(target)
        if old and not stat.S_ISREG(old.st_mode):
            target.write_bytes(data)  # a pipe or a device has a reader, who would lose it if it were replaced
        else:
            _replace(target, old, data)


def _require_folder(folder: Path) -> None:
    if not stat.S_ISDIR(folder.stat().st_mode):
        raise OSError(errno.ENOTDIR, f"{folder} is a file, not a folder")
    if not os.access(folder, os.W_OK):
        raise OSError(errno.EACCES, f"{folder} is read-only")


def _writable_status(target: Path) -> os.stat_result | None:
    """None if the file is new."""
    try:
        status = target.stat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        raise OSError(errno.EISDIR, "it is a folder")
    if not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    return status


def _replace(target: Path, old: os.stat_result | None, data: bytes) -> None:
    draft, mode = _fresh_draft_name(target), 0o600 if old else 0o666
    nameless = _open_nameless(target.parent, mode)
    try:
        with open(draft if nameless is None else nameless, "xb", opener=partial(os.open, mode=mode)) as file:
            if old:
                _copy_access(target, old, draft if nameless is None else _OPEN_FILES / str(nameless))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                # Any src_dir_fd makes Python call linkat, which alone follows the entry to the file itself.
                os.link(_OPEN_FILES / str(nameless), draft, src_dir_fd=nameless)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _fresh_draft_name(target: Path) -> Path:
    """Beside the target, to inherit what its folder grants, and in plain sight. Clears a killed run's drafts."""
    stem = target.name[:_DRAFT_STEM]
    for other in target.parent.glob("*.partial"):
        if re.fullmatch(rf"{re.escape(stem)}\.[0-9a-f]{{16}}\.partial", other.name):
            other.unlink(missing_ok=True)
    return target.with_name(f"{stem}.{secrets.token_hex(8)}.partial")


def _open_nameless(folder: Path, mode: int) -> int | None:
    """A file that vanishes if the process is killed, or None where the system has no such thing."""
    if not hasattr(os, "O_TMPFILE") or not _OPEN_FILES.is_dir():
        return None
    try:
        return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    except OSError as error:
        if error.errno in (errno.EOPNOTSUPP, errno.EISDIR, errno.EINVAL):
            return None
        raise


def _copy_access(target: Path, old: os.stat_result, draft: Path) -> None:
    """The mode, access list, group and, where the writer may give a file away, the owner."""
    shutil.copystat(target, draft)
    new = draft.stat()
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        try:
            os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
        except PermissionError:
            # The writer is not in the old group, and their own must not gain what that one was allowed.
            draft.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)
