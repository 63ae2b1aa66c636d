"""One training run at a time in a bundle's folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from ..files import check_folder, writing_to


@contextmanager
def locked_for_training(folder: Path) -> Iterator[None]:
    """The lock is the operating system's, so it ends with its process: a file left by a kill stops nobody."""
    marker = folder / ".training.lock"
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(marker).acquire(blocking=False)
        except Timeout as error:
            raise InputError(
                f"Another run is training into {folder}. Wait for it to end, or choose another folder."
            ) from error
        with held:
            try:
                yield
            finally:
                # Removed while held, or the next run could lock a file about to go. Filelock does it on Windows.
                if os.name != "nt":
                    marker.unlink(missing_ok=True)


def check_free(folder: Path) -> None:
    """Refuses now what would otherwise be refused after reading the data, or after training other bundles."""
    check_folder(folder)
    if folder.exists():
        with locked_for_training(folder):
            pass
