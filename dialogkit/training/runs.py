"""Where unfinished training lives. The same data and settings find the same place, and go on from there."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path

from dialogkit.home import home
from dialogkit.registry.folder import ModelFolder
from dialogkit.registry.store import check_name, register
from dialogkit.registry.workspace import discard, workspace
from dialogkit.training.processes import Processes


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def run_and_register(name: str, identity: object, work: Callable[[Path, Processes], None]) -> ModelFolder | None:
    """Call `work(run, processes)`, which leaves a sealed model in `run / "model"`, and register that once.

    Returns None on every process but the leader.
    """
    check_name(name)
    processes = Processes.join()
    key = hashlib.sha256(json.dumps([name, identity]).encode()).hexdigest()[:16]
    if not processes.leads:
        processes.share(None)
        work(home() / "runs" / key, processes)
        processes.share(None)
        return None
    with workspace(key) as run:
        processes.share(None)  # the others start once the lock is held, and stay until the model is registered
        try:
            work(run, processes)
            folder = register(name, run / "model")
        except BaseException:
            _drop_half_written(run)
            raise
        discard(run)
        processes.share(None)
        return folder


def _drop_half_written(run: Path) -> None:
    """A rerun writes these again, and they may be what filled the disk."""
    shutil.rmtree(run / "model", ignore_errors=True)
    for file in list(run.rglob("*.partial")):
        file.unlink(missing_ok=True)
