"""Run steps and keep their scores. Processes that share a dialogkit home share the steps between them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dialogkit import api
from dialogkit.corpus.files import read_json
from dialogkit.home import home
from dialogkit.progress import log
from dialogkit.registry.store import open_model, versions
from dialogkit.reports.reproduce.steps import Step
from dialogkit.retrieval.retriever import Retriever
from dialogkit.runtime.network import device_name

Result = dict[str, Any]  # the `_KEPT` parts of what `evaluate` returns, and the device that the step ran on
_KEPT = ("turns", "scores", "intervals", "reliability", "reliability_of_minimum", "temperature", "seen_test_values")
_UNLABELLED_SPLIT = "teststd"


def _file(step: Step, out: Path) -> Path:
    return out / "scores" / f"{step.key}.json"


def _submission(step: Step, out: Path) -> Path:
    return out / f"{step.name}-{_UNLABELLED_SPLIT}.json"


def is_done(step: Step, out: Path) -> bool:
    return _file(step, out).exists()


def result_of(step: Step, out: Path) -> Result | None:
    return read_json(_file(step, out)) if is_done(step, out) else None


def files_of(step: Step, out: Path) -> list[Path]:
    """What the step has written."""
    return [file for file in (_file(step, out), _submission(step, out)) if file.exists()]


def run_steps(steps: Sequence[Step], out: Path) -> None:
    """First those that no other process is running; then wait for the rest, and run any that were abandoned."""
    (out / "scores").mkdir(exist_ok=True)
    for step in [step for step in steps if not _run(step, out, wait=False)]:
        log.info(f"Waiting for another process to finish {step.name}.")
        _run(step, out, wait=True)


def _run(step: Step, out: Path, wait: bool) -> bool:
    """Whether the step is now done."""
    try:
        lock = FileLock(home() / "reproduce" / f"{step.key}.lock").acquire(blocking=wait)
    except Timeout:
        return False
    with lock:
        if (file := _file(step, out)).exists():
            return True
        if not all(_run(needed, out, wait) for needed in step.needs):
            return False
        log.info(f"Step {step.name}: {step.scale}.")
        for needed in (*step.inputs, step):  # a finished step's model may have been removed since
            if not versions(needed.model):
                needed.make_model()
        kept = {part: value for part, value in _score(step, out).items() if part in _KEPT}
        partial = file.with_suffix(".partial")
        partial.write_text(json.dumps(kept | {"device": device_name()}) + "\n", "utf-8")
        partial.replace(file)
        return True


def _score(step: Step, out: Path) -> Result:
    """For a retriever, this also writes DSTC9's submission file if the corpus has test-std."""
    folder, options = open_model(step.model), dict(step.scoring)
    if folder.config.task == "tracker":
        tracker = api.load(step.model, "tracker")
        return api.evaluate(tracker, step.corpus) | {"temperature": tracker.calibration.temperature}
    retriever = Retriever.open(folder, options.pop("grounding", None))
    if not step.source and step.corpus.splits.get(_UNLABELLED_SPLIT):
        submission = _submission(step, out)
        api.evaluate(retriever, step.corpus, split=_UNLABELLED_SPLIT, submission=submission)
        log.info(f"Wrote {submission}.")
    return api.evaluate(retriever, step.corpus, **options)
