"""Train, calibrate and register a tracker."""

from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.infer import complete_schema, measure_usage
from dialogkit.corpus.schema import Schema
from dialogkit.errors import DialogkitError, suggest
from dialogkit.progress import log
from dialogkit.registry.folder import Config, ModelFolder
from dialogkit.registry.store import open_model
from dialogkit.runtime.encoder import load_pretrained
from dialogkit.runtime.loading import load_network
from dialogkit.tracking.calibrate import calibrate_folder
from dialogkit.tracking.evaluate import ONTOLOGY_NOTE
from dialogkit.tracking.filter.layout import Layout, learn_synonyms
from dialogkit.tracking.filter.network import FilterNetwork
from dialogkit.tracking.filter.task import FilterTask
from dialogkit.tracking.filter.turns import MARKS
from dialogkit.tracking.lessons import Lesson
from dialogkit.tracking.members import SCHEMA, build_network, load_schema
from dialogkit.tracking.ontology import apply_ontology
from dialogkit.tracking.settings import TrackerSettings
from dialogkit.tracking.sumbt.task import SumbtTask
from dialogkit.tracking.task import TrackingTask
from dialogkit.training.export import save_network
from dialogkit.training.loop import Trainer
from dialogkit.training.processes import Processes
from dialogkit.training.runs import fresh, run_and_register


class Plan:
    """A corpus and settings, checked and ready to train one network or several."""

    def __init__(self, corpus: Corpus, settings: TrackerSettings) -> None:
        # A dev split that is held out here is still the user's training data, and may tell of slots' kinds and choices.
        whole = complete_schema(corpus.schema, measure_usage(_labelled(corpus, "train")))
        corpus = corpus.with_dev()
        self.train, self.dev = (_labelled(corpus, split) for split in ("train", "dev"))
        self._declared = whole.model_copy(deep=True)
        for name, slot in self._declared.slots.items():
            if slot.kind != "choice":
                slot.values = corpus.schema.slots[name].values if name in corpus.schema.slots else []
        self.schema = complete_schema(self._declared, measure_usage(self.train))
        self._check_slots(corpus)
        self._init = open_model(settings.init, "tracker").members()[0] if settings.init else None
        if self._init:
            inherited = self._init.config.settings
            if inherited["arch"] != "filter":
                raise DialogkitError(f"--init needs a filter, and {self._init.name} is {inherited['arch']}.")
            update = {name: inherited[name] for name in ("encoder", "width", "blocks")}
            settings = settings.model_copy(update=update | {"init": self._init.name})
        leaks = bool(settings.ontology) and apply_ontology(self.schema, settings.ontology or "", corpus)
        self.settings = settings
        self.config = Config(
            task="tracker",
            settings=settings.model_dump(),
            data=corpus.source,
            fingerprint=corpus.fingerprint(),
            notes=[ONTOLOGY_NOTE] * leaks,
        )

    def _check_slots(self, corpus: Corpus) -> None:
        if not self.schema.slots:
            raise DialogkitError(f"{corpus.source}: no training turn fills a slot, so there is nothing to track.")
        for dialogue in self.train + self.dev:
            for turn, name, *_ in dialogue.changes():
                if name not in self.schema.slots:
                    raise DialogkitError(
                        f"{corpus.source}, dialogue {dialogue.id}, turn {turn}: the slot {name!r} is not in the "
                        f"schema or the training labels. {suggest(name, self.schema.slots)}"
                    )

    def identity(self, *more: object) -> list[object]:
        """Everything that decides the result, so that only the very same training is resumed."""
        return [self.config.fingerprint, self.config.settings, self.schema.model_dump(), *more]

    def train_network(
        self,
        run: Path,
        processes: Processes,
        dialogues: Sequence[Dialogue] = (),
        lessons: Sequence[Lesson] = (),
        member: int | None = None,
    ) -> Path:
        """Train on `dialogues` (by default all), and have the leader save the network in `run / "model"`."""
        settings = self.settings.model_copy(update={"seed": self.settings.seed + 1000 * (member or 0)})
        torch.manual_seed(settings.seed)
        task = self._task(dialogues or self.train, lessons)
        trainer = Trainer(task, settings, run / "checkpoint.pt", processes)
        log.info(
            f"{len(task.examples):,} dialogues, {len(task.slots)} slots, {trainer.steps:,} steps on {processes.device}."
        )
        trainer.run("Training" if member is None else f"Training member {member + 1}")
        if processes.leads:
            files = task.files() | {SCHEMA: task.schema.model_dump()}
            save_network(task.network, task.tokenizer, fresh(run / "model"), files)
        return run / "model"

    def _task(self, dialogues: Sequence[Dialogue], lessons: Sequence[Lesson]) -> TrackingTask:
        settings, usage = self.settings, measure_usage(dialogues)
        # An ensemble's member knows only the open values in its own sample.
        schema = (self.schema if settings.ontology else complete_schema(self._declared, usage)).model_copy(deep=True)
        encoder, tokenizer = load_pretrained(settings.encoder, MARKS if settings.arch == "filter" else 0)
        _check_readable(tokenizer, dialogues)
        lessons = lessons or [Lesson.of(dialogue) for dialogue in dialogues]
        if settings.arch == "sumbt":
            sumbt = SumbtTask(settings, schema, usage, tokenizer, lessons, self.dev)
            sumbt.build(encoder)
            return sumbt
        learn_synonyms(schema, dialogues, usage)
        task = FilterTask(settings, schema, usage, tokenizer, lessons, self.dev)
        task.build(encoder, Layout.learn(schema, dialogues, settings.named_values))
        if self._init:
            _start_from(self._init, task.network, schema)
        return task

    def train_and_register(
        self, name: str, lessons: Sequence[Lesson] = (), teacher: object = None
    ) -> ModelFolder | None:
        def work(run: Path, processes: Processes) -> None:
            path = self.train_network(run, processes, lessons=lessons)
            if processes.leads:
                calibrate_folder(path, self.config, self.dev, self.settings.calibration)

        return run_and_register(name, self.identity(teacher), work)


def _labelled(corpus: Corpus, split: str) -> list[Dialogue]:
    if labelled := [d for d in corpus.split(split) if any(turn.state is not None for turn in d.turns)]:
        return labelled
    raise DialogkitError(f"{corpus.source}: no turn of the {split} split has a `state`, which a tracker learns from.")


def _check_readable(tokenizer: Tokenizer, dialogues: Sequence[Dialogue]) -> None:
    tokens = [token for dialogue in dialogues[:100] for token in tokenizer.encode(dialogue.turns[0].user).tokens]
    if (unknown := tokens.count("[UNK]") / len(tokens)) > 0.05:
        log.info(f"The encoder cannot read {unknown:.0%} of this text. Give --encoder a multilingual one.")


@torch.no_grad()
def _start_from(folder: ModelFolder, network: FilterNetwork, schema: Schema) -> None:
    """Take every weight that does not belong to a slot or value, and the residuals of slots with the same name."""
    weights = load_network(folder, build_network).state_dict()
    network.load_state_dict({k: w for k, w in weights.items() if k not in FilterNetwork.OF_THE_SCHEMA}, strict=False)
    residuals = dict(zip(load_schema(folder).slots, weights["slot_residual"], strict=True))
    for index, name in enumerate(schema.slots):
        if name in residuals:
            network.slot_residual[index] = residuals[name]
