"""Ensembles, by bootstrap or from finished trackers, and distilling one into a single tracker."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.errors import DialogkitError
from dialogkit.progress import log
from dialogkit.registry.folder import ModelFolder, seal, write_data
from dialogkit.registry.store import register, scratch
from dialogkit.tracking.calibrate import calibrate_folder
from dialogkit.tracking.evaluate import track_with_progress
from dialogkit.tracking.lessons import Lesson, Soft
from dialogkit.tracking.members import SCHEMA
from dialogkit.tracking.tracker import Tracker
from dialogkit.tracking.train import Plan
from dialogkit.training.processes import Processes
from dialogkit.training.runs import fresh, run_and_register

_PAPER_SHARE = 7500 / 8438
_LEAST_TAUGHT = 1e-3


def sample_size(available: int, sample: int | None = None, replace: bool = False) -> int:
    size = round(_PAPER_SHARE * available) if sample is None else sample
    if size < 1 or (size > available and not replace):
        raise DialogkitError(f"Cannot sample {size:,} of {available:,} training dialogues. Give a smaller --sample.")
    return size


def train_ensemble(plan: Plan, name: str, members: int, sample: int | None, replace: bool) -> ModelFolder | None:
    """Each member learns from its own `sample` of dialogues. Processes take a member each."""
    available = len(plan.train)
    size = sample_size(available, sample, replace)
    if not 2 <= members <= 100:
        raise DialogkitError(f"An ensemble has from 2 to 100 members, not {members}.")

    def work(run: Path, processes: Processes) -> None:
        for index in range(processes.rank, members, processes.count):
            if (run / f"done-{index}").exists():
                log.info(f"Member {index + 1} is already trained.")
                continue
            chosen = np.random.default_rng([plan.settings.seed, index]).choice(available, size, replace)
            own = run / f"member-{index}"
            own.mkdir(parents=True, exist_ok=True)
            path = plan.train_network(own, processes.alone(), [plan.train[i] for i in chosen], member=index)
            seal(path, plan.config)
            path.rename(run / f"done-{index}")
            shutil.rmtree(own)
        path = fresh(run / "model") if processes.leads else run / "model"
        for index in range(members):
            processes.copy_to_leader(run / f"done-{index}", index % processes.count, path / "members" / str(index))
        if processes.leads:
            write_data(path / SCHEMA, plan.schema.model_dump())
            note = f"Each member learnt from {size:,} of {available:,} dialogues."
            config = plan.config.model_copy(update={"members": members, "notes": [*plan.config.notes, note]})
            calibrate_folder(path, config, plan.dev, plan.settings.calibration)

    return run_and_register(name, plan.identity(members, size, replace), work)


def combine(trackers: Sequence[ModelFolder], dev: Sequence[Dialogue], name: str) -> ModelFolder:
    """Register the mean of single trackers that learnt from the same dialogues. Their architectures may differ."""
    first = trackers[0]
    with scratch() as path:
        for index, tracker in enumerate(trackers):
            tracker.copy_to(own := path / "members" / str(index))
            seal(own, tracker.config)
        shutil.copyfile(first.file(SCHEMA), path / SCHEMA)
        note = f"The mean of {', '.join(tracker.name for tracker in trackers)}. The settings below are the first's."
        calibrate_folder(path, first.config.model_copy(update={"members": len(trackers), "notes": [note]}), dev, "auto")
        return register(name, path)


def train_student(plan: Plan, teacher: Tracker, name: str) -> ModelFolder | None:
    """Learn from the teacher's beliefs on the training dialogues, as well as from their labels."""
    if list(teacher.schema.slots) != list(plan.schema.slots):
        raise DialogkitError(f"{teacher.name} has other slots than the data. Distill on data like its own.")
    lessons = []
    for dialogue, beliefs in track_with_progress(teacher, plan.train):
        taught: list[Soft | None] = []
        for belief in beliefs:
            soft: Soft = {name: {} for name in teacher.schema.slots}
            for slot, column in np.argwhere(belief.p >= _LEAST_TAUGHT):
                value = teacher.describer.spell(slot, belief.keys[column], belief) or ""
                soft[list(soft)[slot]][value] = float(belief.p[slot, column])
            taught.append(soft)
        lessons.append(Lesson(dialogue.exchanges(), [turn.state for turn in dialogue.turns], taught))
    plan.config.notes.append(f"Distilled from {teacher.name}.")
    return plan.train_and_register(name, lessons, teacher.folder.config.files)
