"""Run steps and keep their results. Processes that share a dialogkit home share the steps between them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dialogkit import api
from dialogkit.home import home
from dialogkit.progress import log
from dialogkit.registry.store import open_model, versions
from dialogkit.reports.reproduce.steps import Step
from dialogkit.retrieval.retriever import Retriever
from dialogkit.runtime.network import device_name

Result = dict[str, Any]  # what `evaluate` returns, and the device that the step ran on
_UNLABELLED_SPLIT = "teststd"


def _file(step: Step, suffix: str = ".json") -> Path:
    return home() / "reproduce" / f"{step.key}{suffix}"


def result_of(step: Step) -> Result | None:
    return json.loads(_file(step).read_text("utf-8")) if _file(step).exists() else None


def submission_of(step: Step) -> Path | None:
    """A retriever's scores for test-std in DSTC9's format, if the corpus has that split."""
    file = _file(step, ".submission.json")
    return file if file.exists() and _file(step).exists() else None


def run_steps(steps: Sequence[Step]) -> None:
    """First those that no other process is running; then wait for the rest, and run any that were abandoned."""
    (home() / "reproduce").mkdir(parents=True, exist_ok=True)
    for step in [step for step in steps if not _run(step, wait=False)]:
        log.info(f"Waiting for another process to finish {step.name}.")
        _run(step, wait=True)


def _run(step: Step, wait: bool) -> bool:
    """Whether the step is now done."""
    try:
        lock = FileLock(_file(step, ".lock")).acquire(blocking=wait)
    except Timeout:
        return False
    with lock:
        if _file(step).exists():
            return True
        if step.source and not _run(step.source, wait):
            return False
        log.info(f"Step {step.name}: {step.scale}.")
        for needed in filter(None, (step.source, step)):  # a finished step's model may have been removed since
            if not versions(needed.model):
                needed.make_model()
        partial = _file(step, ".partial")
        partial.write_text(json.dumps(_score(step) | {"device": device_name()}), "utf-8")
        partial.replace(_file(step))
        return True


def _score(step: Step) -> Result:
    folder, options = open_model(step.model), dict(step.scoring)
    if folder.config.task == "tracker":
        tracker = api.load(step.model, "tracker")
        return api.evaluate(tracker, step.corpus) | {"temperature": tracker.calibration.temperature}
    retriever = Retriever.open(folder, options.pop("grounding", None))
    if not step.source and step.corpus.splits.get(_UNLABELLED_SPLIT):
        api.evaluate(retriever, step.corpus, split=_UNLABELLED_SPLIT, submission=_file(step, ".submission.json"))
    return api.evaluate(retriever, step.corpus, **options)
