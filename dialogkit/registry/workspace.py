"""Folders for unfinished work, under `runs/` in the dialogkit home, and the clearing of those left behind.

A folder is in use while its lock is held, which the system ends when the holder dies. Those locks are taken and their
files deleted only under one more lock, so nobody can hold a lock whose file is gone.
"""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dialogkit.errors import writing
from dialogkit.home import home
from dialogkit.progress import log

if TYPE_CHECKING:
    from filelock import BaseFileLock

KEPT_DAYS = 14
_SCRATCH = "scratch-"
_OURS = re.compile(rf"({_SCRATCH})?[0-9a-f]{{16}}")  # the home may be a project that has a `runs` of its own
_POLL_SECONDS = 0.2


@contextmanager
def workspace(key: str | None = None) -> Iterator[Path]:
    """A folder that nobody else is using. What is left under a `key` of 16 hex digits is there the next time."""
    folder = home() / "runs" / key if key else _unused()
    with writing(home()):
        if not (lock := _claim(folder)):
            log.info("Waiting for another process that is training the same model.")
            while not (lock := _claim(folder)):
                time.sleep(_POLL_SECONDS)
        try:
            _sweep()
            folder.mkdir(exist_ok=True)
            yield folder
        finally:
            lock.release()
            _sweep()


def discard(folder: Path) -> None:
    """Delete a folder under the dialogkit home in one step, so that a kill never leaves a part of it in place."""
    with _guarded():
        folder.rename(_unused())
    _sweep()


def _unused() -> Path:
    return home() / "runs" / (_SCRATCH + secrets.token_hex(8))


@contextmanager
def _guarded() -> Iterator[Path]:
    from filelock import FileLock

    runs = home() / "runs"
    runs.mkdir(parents=True, exist_ok=True)
    with FileLock(runs / ".lock"):
        yield runs


def _try_lock(folder: Path) -> "BaseFileLock | None":
    from filelock import FileLock, Timeout

    lock = FileLock(folder.with_suffix(".lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        return None
    return lock


def _claim(folder: Path) -> "BaseFileLock | None":
    with _guarded():
        return _try_lock(folder)


def _sweep() -> None:
    """Delete whatever is neither in use nor worth resuming."""
    with _guarded() as runs:
        for key in filter(_OURS.fullmatch, {entry.stem for entry in runs.iterdir()}):
            with suppress(OSError):  # another user's leftovers must not stop this one's work
                if lock := _try_lock(runs / key):
                    lock.release()
                    Path(lock.lock_file).unlink(missing_ok=True)
                    if not _can_resume(runs / key):
                        shutil.rmtree((runs / key).rename(_unused()))


def _can_resume(folder: Path) -> bool:
    if folder.name.startswith(_SCRATCH):
        return False
    oldest = time.time() - KEPT_DAYS * 24 * 3600
    return any(file.is_file() and file.stat().st_mtime > oldest for file in folder.rglob("*"))
