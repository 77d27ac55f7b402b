"""Kills, full disks and rival writers. The work is a stand-in; what keeps and registers it is real."""

import itertools
import multiprocessing
import os
import resource
import signal
import sys
import time
from contextlib import contextmanager

import pytest

from dialogkit import DialogkitError
from dialogkit.registry import store
from dialogkit.registry.folder import Config, seal
from dialogkit.registry.workspace import KEPT_DAYS
from dialogkit.training.runs import fresh, run_and_register

FORK = multiprocessing.get_context("fork")
CONFIG = Config(task="tracker", settings={"arch": "filter"}, data="example", fingerprint="0")
WEIGHTS = bytes(range(256)) * 40
CHANGES = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir"}


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALOGKIT_HOME", str(tmp_path))
    monkeypatch.setenv("DIALOGKIT_DEVICE", "cpu")
    return tmp_path / "runs"


def save(run, _):
    if not (run / "done").exists():  # as an ensemble keeps its members
        (fresh(run / "member") / "weights").write_bytes(WEIGHTS)
        (run / "member").rename(run / "done")
    (fresh(run / "model") / "weights").write_bytes((run / "done" / "weights").read_bytes())
    seal(run / "model", CONFIG)


def train(work=save, identity=0):
    return run_and_register("m", identity, work)


def revise():
    with store.scratch() as path:
        store.open_model("m").copy_to(path)
        seal(path, CONFIG)
        return store.register("m", path)


def remove():
    store.remove(revise().name)


def leftovers(runs):
    return [entry.name for entry in runs.iterdir() if entry.name != ".lock"]


def whole_versions():
    found = store.versions("m")
    assert all(store.open_model(f"m@{version}").file("weights").read_bytes() == WEIGHTS for version in found)
    return found


def killed_at(step, action):
    """Whether `action` was still going at that change to the disk, counted from 0."""

    def run():
        steps = itertools.count()

        def watch(event, arguments):
            changes = event in CHANGES and (event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR))
            if changes and not str(arguments[0]).endswith((".lock", "runs")) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(watch)
        action()

    (child := FORK.Process(target=run)).start()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("action", [train, revise, remove])
def test_a_kill_at_any_step_loses_nothing_and_a_rerun_clears_up(runs, action):
    first = train()
    for step in itertools.count():
        if not killed_at(step, action):
            break
        assert whole_versions()[0] == 1
        action()
        assert leftovers(runs) == []
        for version in whole_versions()[1:]:
            store.remove(f"m@{version}")
    assert step > 5 and first.file("weights").read_bytes() == WEIGHTS


@pytest.mark.parametrize("action", [train, revise])
def test_a_full_disk_is_explained_and_a_rerun_completes(runs, action):
    train()
    with pytest.raises(DialogkitError, match=r"cannot be written .* Make room"), files_limited_to(len(WEIGHTS) - 1):
        action()
    assert whole_versions() == [1]
    assert action().name == "m@2" and leftovers(runs) == []


def test_writers_at_once_take_turns_in_one_run_and_spare_each_others_folders(runs):
    def slowly(run, processes):
        (run / "busy").touch(exist_ok=False)
        time.sleep(0.05)
        save(run, processes)

    train()
    children = [FORK.Process(target=action) for action in [lambda: train(slowly), revise] * 3]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * 6
    assert whole_versions() == list(range(1, 8)) and leftovers(runs) == []


def test_only_what_can_be_resumed_is_kept_and_not_for_ever(runs):
    def fail(*names):
        def work(run, _):
            for name in names:
                (run / name).parent.mkdir(exist_ok=True)
                (run / name).touch()
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            train(work, names)

    fail()
    fail("checkpoint.partial", "model/weights")
    assert leftovers(runs) == []
    fail("checkpoint.pt")
    (runs / "mine").mkdir()
    train()
    (checkpoint,) = runs.glob("*/*")
    os.utime(checkpoint, (0, time.time() - (KEPT_DAYS + 1) * 24 * 3600))
    train()
    assert leftovers(runs) == ["mine"]
