"""The functions that `dialogkit` exports, and that the commands call. Each imports only what it needs."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.load import load_corpus
from dialogkit.corpus.schema import Schema, read_schema
from dialogkit.errors import DialogkitError, located
from dialogkit.registry.folder import ModelFolder
from dialogkit.registry.store import check_name, open_model, versions
from dialogkit.retrieval.retriever import Retriever
from dialogkit.tracking.settings import TrackerSettings
from dialogkit.tracking.tracker import Tracker

if TYPE_CHECKING:
    from dialogkit.tracking.train import Plan

Data = str | Path | Corpus
Reference = str | Path


@overload
def load(model: Reference, task: Literal["tracker"]) -> Tracker: ...
@overload
def load(model: Reference, task: Literal["retriever"]) -> Retriever: ...
@overload
def load(model: Reference = "tracker", task: None = None) -> Any: ...
def load(model: Reference = "tracker", task: str | None = None) -> Tracker | Retriever:
    """Open a registry name, `name@version` or folder. With `task`, a model of the other kind is an error."""
    folder = open_model(model, task)
    return Tracker(folder) if folder.config.task == "tracker" else Retriever.open(folder)


def _tracker(model: Reference | Tracker) -> Tracker:
    return model if isinstance(model, Tracker) else load(model, "tracker")


def _registered(folder: ModelFolder | None) -> ModelFolder:
    if folder is None:
        raise SystemExit(0)  # one of several processes, and not the leader: its work is done
    return folder


def _plan(data: Data, name: str, settings: TrackerSettings) -> "Plan":
    check_name(name)
    corpus = load_corpus(data)
    from dialogkit.tracking.train import Plan

    return Plan(corpus, settings)


def train_tracker(
    data: Data = "example", *, name: str = "tracker", config: Reference | None = None, **settings: Any
) -> Tracker:
    """Train a belief tracker, calibrate it on dev and register it. `settings` override `config`."""
    return Tracker(_registered(_plan(data, name, TrackerSettings.resolve(config, **settings)).train_and_register(name)))


def ensemble(
    data: Data = "example",
    *,
    name: str = "tracker",
    members: int = 10,
    sample: int | None = None,
    replace: bool = False,
    config: Reference | None = None,
    **settings: Any,
) -> Tracker:
    """Train a bootstrap ensemble. Each member gets `sample` dialogues: by default 89% of them, as in the paper."""
    plan = _plan(data, name, TrackerSettings.resolve(config, **settings))
    from dialogkit.tracking.ensemble import train_ensemble

    return Tracker(_registered(train_ensemble(plan, name, members, sample, replace)))


def distill(
    model: Reference | Tracker,
    data: Data | None = None,
    *,
    name: str = "distilled",
    config: Reference | None = None,
    **settings: Any,
) -> Tracker:
    """Train one tracker that imitates an ensemble. It takes the ensemble's settings unless told otherwise."""
    teacher = _tracker(model)
    inherited = teacher.folder.config.settings
    if config or settings.get("arch") not in (None, inherited["arch"]):
        inherited = {}
    given = inherited | {"steps": None} | {key: value for key, value in settings.items() if value is not None}
    plan = _plan(data or teacher.folder.config.data, name, TrackerSettings.resolve(config, **given))
    from dialogkit.tracking.ensemble import train_student

    return Tracker(_registered(train_student(plan, teacher, name)))


def calibrate(
    model: Reference | Tracker = "tracker",
    data: Data | None = None,
    *,
    method: str = "auto",
    risk: float | None = None,
    samples: int = 35,
    name: str | None = None,
) -> Tracker:
    """Fit a tracker's calibration on the dev split of `data` (by default its own), and register a new version."""
    from dialogkit.tracking.calibrate import recalibrate

    return recalibrate(_tracker(model), data, method, risk, samples, name, compare=False)[0]


def extend(model: Reference | Tracker, schema: Reference | Mapping[str, Any], *, name: str | None = None) -> Tracker:
    """Register a new version of a tracker that also knows the values and synonyms in `schema`, a file or its data."""
    from dialogkit.tracking.extend import extend_tracker

    if isinstance(schema, str | Path):
        additions = read_schema(Path(schema))
    else:
        with located("Schema"):
            additions = Schema.model_validate(schema)
    folder = model.folder if isinstance(model, Tracker) else open_model(model, "tracker")
    return Tracker(extend_tracker(folder, additions, name))


def train_retriever(
    data: Data = "example", *, name: str = "retriever", config: Reference | None = None, **settings: Any
) -> Retriever:
    """Train a response ranker, calibrate it on dev and register it. `settings` override `config`."""
    from dialogkit.retrieval.settings import RetrieverSettings

    check_name(name)
    resolved, corpus = RetrieverSettings.resolve(config, **settings), load_corpus(data)
    from dialogkit.retrieval.train import train_and_register

    return Retriever.open(_registered(train_and_register(corpus, resolved, name)))


def evaluate(
    model: Reference | Tracker | Retriever | None = None,
    data: Data | None = None,
    *,
    split: str = "test",
    predictions: Reference | None = None,
    use_items: bool = True,
    submission: Reference | None = None,
) -> dict[str, Any]:
    """Score a model, or else a file of `predictions`, on a split of `data` (by default the model's own)."""
    if predictions is not None:
        from dialogkit.tracking.predictions import evaluate_predictions

        if model is not None or data is None:
            raise DialogkitError("To score predictions, give the corpus with their labels, and no model.")
        corpus = load_corpus(data)
        result = evaluate_predictions(Path(predictions), corpus, corpus.split(split))
        return {"model": Path(predictions).name, "data": Path(corpus.source).name, "split": split} | result
    if model is None:  # the default tracker, unless only the default retriever can be scored
        data = None if data is None else load_corpus(data)
        labelled = data is None or any(turn.state for own in data.splits.values() for d in own for turn in d.turns)
        model = "retriever" if versions("retriever") and not (labelled and versions("tracker")) else "tracker"
    opened = model if isinstance(model, Tracker | Retriever) else load(model)
    if data is None and opened.folder is None:
        raise DialogkitError("An untrained retriever has no data of its own. Give a corpus.")
    corpus = load_corpus(data or (opened.folder.config.data if opened.folder else ""))
    dialogues = (corpus.with_dev() if split == "dev" else corpus).split(split)
    if isinstance(opened, Tracker):
        from dialogkit.tracking.evaluate import evaluate_tracker

        if submission or not use_items:
            raise DialogkitError(f"{opened.name} is a tracker. Items and submissions are for retrievers.")
        result = evaluate_tracker(opened, dialogues)
    else:
        from dialogkit.retrieval.evaluate import evaluate_retriever, without_items

        if use_items and corpus.catalogue and (opened.folder is None or opened.folder.config.settings["use_items"]):
            opened = opened.with_items(corpus.catalogue)
        elif not use_items or not opened.scorer.catalogue:
            dialogues = without_items(dialogues)
        result = evaluate_retriever(opened, dialogues, Path(submission) if submission else None)
    return {"model": opened.name, "data": Path(corpus.source).name, "split": split} | result
