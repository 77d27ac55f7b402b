"""Where unfinished training lives. The same data and settings find the same place, and go on from there."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from dialogkit.home import home
from dialogkit.progress import log
from dialogkit.registry.folder import ModelFolder
from dialogkit.registry.store import check_name, register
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
    run = home() / "runs" / hashlib.sha256(json.dumps([name, identity]).encode()).hexdigest()[:16]
    if not processes.leads:
        processes.share(None)
        work(run, processes)
        processes.share(None)
        return None
    run.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(run.with_suffix(".lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another process that is training the same model.")
        lock.acquire()
    try:
        run.mkdir(exist_ok=True)
        processes.share(None)  # the others start once the lock is held, and stay until the model is registered
        work(run, processes)
        folder = register(name, run / "model")
        shutil.rmtree(run)
        processes.share(None)
        return folder
    finally:
        lock.release()
