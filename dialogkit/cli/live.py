"""The models that `chat` and `serve` work with."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dialogkit.cli.retrieve import open_retriever

if TYPE_CHECKING:
    from dialogkit.retrieval.pool import Pool
    from dialogkit.retrieval.retriever import Retriever
    from dialogkit.tracking.tracker import Tracker

LiveModel = Annotated[str | None, Option(help="The tracker (default: tracker, if there is one).")]


def open_models(
    model: str | None, retriever: str | None, pool: Path | None, items: Path | None
) -> tuple["Tracker | None", "Retriever | None", "Pool | None"]:
    """What was asked for, and the default models that exist. At least one is needed."""
    from dialogkit import api
    from dialogkit.registry.store import open_model, versions

    if model and open_model(model).config.task == "retriever" and not retriever:
        model, retriever = None, model
    ranks = retriever or pool or items or versions("retriever")
    tracker = api.load(model or "tracker", "tracker") if model or versions("tracker") or not ranks else None
    ranker = open_retriever(retriever, items) if ranks else None
    return tracker, ranker, ranker.pool(pool) if ranker and pool else None
