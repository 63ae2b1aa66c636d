"""What saving does to the file that is already there, and what it leaves when it cannot finish."""

import errno
import os
import signal
import stat
import subprocess
import sys

import pytest

from riskdesk.core.errors import InputError
from riskdesk.core.files import write_whole
from tests.support import invented_clinic

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's permissions and nameless files")

COMMANDS = {
    "out.csv": "score ckm-cvd {clinic}",
    "out.xlsx": "score ckm-cvd {clinic}",
    "out.json": "recalibrate ckm-cvd {clinic} --outcome died",
    "out.html": "export ckm-cvd",
}


@pytest.fixture
def clinic(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "clinic.csv"
    invented_clinic(400).to_csv(path, index=False)
    return path


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old.csv").write_bytes(b"old")
    path.chmod(0o640)
    return path


@pytest.fixture(params=["nameless draft", "named draft"])
def either_draft(request, monkeypatch):
    if request.param == "named draft":
        monkeypatch.delattr(os, "O_TMPFILE")


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def killed_while_saving(path, preamble="pass"):
    script = (
        f"import os, pathlib, sys; from riskdesk.core.files import write_whole; {preamble}\n"
        "os.fsync = lambda descriptor: os.kill(os.getpid(), 9)\n"
        "write_whole(pathlib.Path(sys.argv[1]), b'rows')"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_writes_through_a_link_and_keeps_the_file_private(run, clinic, tmp_path, name):
    (target := tmp_path / name).touch(0o600)
    (link := tmp_path / f"link-{name}").symlink_to(name)
    assert run(*COMMANDS[name].format(clinic=clinic).split(), "-o", link)[0] == 0
    assert link.is_symlink() and target.stat().st_size and mode_of(target) == 0o600
    assert set(tmp_path.iterdir()) == {target, link}


@pytest.mark.parametrize("name", COMMANDS)
def test_no_format_is_written_under_anothers_suffix_even_through_a_link(run, clinic, tmp_path, name):
    (other := tmp_path / "other.pdf").write_bytes(b"old")
    (tmp_path / name).symlink_to(other)
    for output in (other, tmp_path / name):
        code, _, err = run(*COMMANDS[name].format(clinic=clinic).split(), "-o", output)
        assert code == 2 and "end in" in err and other.read_bytes() == b"old"


def test_the_draft_is_complete_and_no_more_readable_than_the_old_file_when_synced(either_draft, old, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor)))
    write_whole(old, b"rows")
    assert [(status.st_size, stat.S_IMODE(status.st_mode)) for status in synced] == [(4, 0o640)]
    assert (old.read_bytes(), mode_of(old)) == (b"rows", 0o640)


def test_a_new_file_is_like_any_other_in_its_folder(either_draft, tmp_path):
    (usual := tmp_path / "usual").touch()
    write_whole(new := tmp_path / ("n" * 251 + ".csv"), b"rows")
    assert (new.read_bytes(), mode_of(new)) == (b"rows", mode_of(usual))


def test_the_group_is_kept_or_else_loses_its_access(either_draft, old, monkeypatch):
    others = {1} if os.geteuid() == 0 else set(os.getgroups()) - {old.stat().st_gid}
    if not others:
        pytest.skip("needs an account with a second group")
    os.chown(old, -1, group := others.pop())
    write_whole(old, b"rows")
    assert (old.stat().st_gid, mode_of(old)) == (group, 0o640)

    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    write_whole(old, b"rows")
    assert mode_of(old) == 0o600


def test_a_full_disk_leaves_the_old_file_and_no_draft(either_draft, old, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="Cannot write .*old.csv: No space"):
        write_whole(old, b"rows")
    assert list(old.parent.iterdir()) == [old] and old.read_bytes() == b"old"


def test_a_kill_leaves_no_rows_behind(old):
    killed_while_saving(old)
    assert list(old.parent.iterdir()) == [old] and old.read_bytes() == b"old"


def test_without_nameless_files_a_kill_leaves_a_visible_draft_until_the_next_save(old):
    killed_while_saving(old, "del os.O_TMPFILE")
    (draft,) = set(old.parent.iterdir()) - {old}
    assert draft.name.startswith("old.csv.") and mode_of(draft) == 0o640 and old.read_bytes() == b"old"
    (unrelated := old.with_name("old.csv.mine.partial")).touch()
    write_whole(old, b"rows")
    assert set(old.parent.iterdir()) == {old, unrelated}


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"rows")
        assert reader.read() == b"rows" and pipe.is_fifo()


def test_a_folder_a_loop_of_links_and_a_read_only_file_are_refused(old, tmp_path, monkeypatch):
    (loop := tmp_path / "loop.csv").symlink_to("loop.csv")
    # Root may write anything, so a mode would not do.
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    for path, reason in ((tmp_path, "is a folder"), (loop, "symbolic links"), (old, "read-only")):
        with pytest.raises(InputError, match=reason):
            write_whole(path, b"rows")
    assert old.read_bytes() == b"old" and loop.is_symlink()
