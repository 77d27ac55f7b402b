"""The models behind the tables. A step's name in the registry is a digest of all that decides its result."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import Any

from dialogkit import api
from dialogkit.corpus.corpus import Corpus
from dialogkit.errors import DialogkitError
from dialogkit.registry.store import open_model
from dialogkit.reports.reproduce.profile import Profile, fetch
from dialogkit.retrieval.attentive.task import AttentiveTask
from dialogkit.retrieval.grounded.task import GroundedTask
from dialogkit.retrieval.settings import RetrieverSettings
from dialogkit.tracking.ensemble import combine, sample_size
from dialogkit.tracking.filter.task import FilterTask
from dialogkit.tracking.settings import TrackerSettings
from dialogkit.tracking.sumbt.task import SumbtTask
from dialogkit.training.loop import Task
from dialogkit.training.settings import DEFAULT_ENCODER, Settings

_LOSSES = ("cross-entropy", "label-smoothing", "bayesian-matching")
# For the time estimate: turns a second in training and in scoring, on two cores with bf16 and the default encoder.
_ARCHITECTURES: dict[str, tuple[type[Task], float, float]] = {
    "sumbt": (SumbtTask, 150, 350),
    "filter": (FilterTask, 125, 450),
    "multi-attentive": (AttentiveTask, 90, 16),
    "grounded": (GroundedTask, 95, 200),
}
_LARGE_ENCODER = 6  # how many times as long BERT-base takes
_SECONDS_TO_SET_UP = 15
_MEMBER = "member"  # the name of a part that is not also a step of the plan


@dataclass(frozen=True)
class Step:
    name: str
    corpus: Corpus
    fingerprint: str  # of the corpus, with its test split
    settings: Settings
    members: int = 1
    sample: int = 0  # dialogues for each member
    source: "Step | None" = None  # whose model this starts from, and so trains nothing
    calibration: dict[str, Any] = field(default_factory=dict)  # the arguments with which that is calibrated again
    scoring: dict[str, Any] = field(default_factory=dict)
    parts: tuple["Step", ...] = ()  # whose models this averages, and so trains nothing

    @property
    def key(self) -> str:
        settings = self.settings.model_dump()
        facts = [version("dialogkit"), self.fingerprint, settings, self.members, self.sample, self.calibration]
        facts += [part.key for part in self.parts]
        return f"{self.name}-{hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:10]}"

    @property
    def inputs(self) -> tuple["Step", ...]:
        """Those whose models this one's is made from."""
        return (self.source,) if self.source else self.parts

    @property
    def needs(self) -> list["Step"]:
        """The steps of the plan that come before this one."""
        return [step for step in self.inputs if step.name != _MEMBER]

    @property
    def model(self) -> str:
        return self.source.model if self.source and not self.calibration else f"reproduce-{self.key}"

    def make_model(self) -> None:
        if self.source:
            api.calibrate(self.source.model, self.corpus, name=self.model, **self.calibration)
            return
        if self.parts:
            combine([open_model(part.model) for part in self.parts], self.corpus.split("dev"), self.model)
            return
        train: Callable[..., object] = api.train_retriever
        options = self.settings.model_dump()
        if self.members > 1:
            train, options = api.ensemble, options | {"members": self.members, "sample": self.sample}
        elif isinstance(self.settings, TrackerSettings):
            train = api.train_tracker
        train(self.corpus, name=self.model, **options)

    @property
    def _turns_trained(self) -> int:
        return round(self.corpus.turns("train") * (self.sample / len(self.corpus.split("train")) or 1))

    @property
    def epochs(self) -> float:
        settings, task, turns = self.settings, _ARCHITECTURES[self.settings.arch][0], self._turns_trained
        if not settings.steps:
            return settings.epochs or task.default_epochs(turns)
        examples = self.sample or len(self.corpus.split("train")) if isinstance(settings, TrackerSettings) else turns
        return settings.steps * (settings.batch_size or task.default_batch_size(turns)) / examples

    @property
    def scale(self) -> str:
        """The size of the step, in words."""
        if self.parts:
            names = (p.name if p.name != _MEMBER else f"another {p.settings.arch} ({p.scale})" for p in self.parts)
            return f"the mean of {', '.join(names)}"
        words = [self.settings.encoder.rpartition("/")[2], f"{self.epochs:.3g} epochs"]
        words += [f"{self.members} members of {self.sample:,} dialogues"] * (self.members > 1)
        words += [f"{self.calibration.get('samples')} samples"] * ("samples" in self.calibration)
        return ", ".join(words)

    @property
    def seconds(self) -> float:
        """About how long it takes on two cores."""
        if self.parts:
            scored = sum(replace(part, source=part).seconds for part in self.parts)
            return 2 * scored + sum(part.seconds for part in self.parts if part.name == _MEMBER)
        _, training, scoring = _ARCHITECTURES[self.settings.arch]
        dev, test = self.corpus.turns("dev"), self.corpus.turns("test")
        networks = self.members * self.calibration.get("samples", 1)
        passes = (0 if self.source else min(self.epochs, 6)) + (2 if self.calibration else not self.source)
        trained = 0 if self.source else self.members * self.epochs * self._turns_trained
        is_large = self.settings.encoder != DEFAULT_ENCODER and self.settings.encoder_learning_rate > 0
        seconds = trained / training + networks * (passes * dev + test) / scoring
        return seconds * (_LARGE_ENCODER if is_large else 1) + self.members * _SECONDS_TO_SET_UP


def plan(profile: Profile) -> list[Step]:
    """Every step, each after the one that it starts from."""
    return _tracking_steps(profile) + _retrieval_steps(profile)


def _data(name: str) -> tuple[Corpus, str]:
    corpus = fetch(name).with_dev()
    corpus.split("test")
    return corpus, corpus.fingerprint(("train", "dev", "test"))


def _tracking_steps(profile: Profile) -> list[Step]:
    corpus, fingerprint = _data(profile.tracking_data)
    available, resolve = len(corpus.split("train")), TrackerSettings.resolve
    sumbt = profile.sumbt | {"arch": "sumbt"} | ({"ontology": corpus.source} if profile.closed_ontology else {})
    single = [Step(loss, corpus, fingerprint, resolve(**sumbt | {"loss": loss})) for loss in _LOSSES]
    calibrated = [
        replace(step, name=f"{step.name}-{options['method']}", source=step, calibration=options)
        for options in ({"method": "temperature"}, {"method": "dropout", "samples": profile.samples})
        for step in single[:2]
    ]
    default = Step("default-tracker", corpus, fingerprint, resolve(**profile.default_tracker))
    return [
        *single,
        *calibrated,
        replace(single[1], name="ce-bst", members=profile.members, sample=sample_size(available, profile.sample)),
        default,
        _best_tracker([resolve(**member) for member in profile.best_tracker], [default, *single]),
    ]


def _best_tracker(members: list[TrackerSettings], others: list[Step]) -> Step:
    """A member with the settings of one of the `others` is that step's model, and is not trained again."""
    if any(settings.ontology for settings in members):
        raise DialogkitError("best_tracker: its values must come from the training labels. Remove `ontology`.")
    parts = tuple(
        next(
            (step for step in others if step.settings == settings), replace(others[0], name=_MEMBER, settings=settings)
        )
        for settings in members
    )
    return replace(parts[0], name="best-tracker", parts=parts)


def _retrieval_steps(profile: Profile) -> list[Step]:
    corpus, fingerprint = _data(profile.retrieval_data)
    resolve = RetrieverSettings.resolve
    paper = Step("multi-attentive", corpus, fingerprint, resolve(**profile.multi_attentive, arch="multi-attentive"))
    default = Step("default-retriever", corpus, fingerprint, resolve(**profile.default_retriever))
    return [
        paper,
        replace(paper, name="multi-attentive-ungrounded", source=paper, scoring={"grounding": False}),
        default,
        replace(default, name="default-retriever-no-item", source=default, scoring={"use_items": False}),
    ]
