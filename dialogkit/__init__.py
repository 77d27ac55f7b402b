"""Calibrated belief tracking and grounded response retrieval. docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dialogkit.api import calibrate, distill, ensemble, evaluate, extend, load, train_retriever, train_tracker
    from dialogkit.corpus.load import load_corpus
    from dialogkit.errors import DialogkitError
    from dialogkit.retrieval.retriever import Ranking, Retriever
    from dialogkit.tracking.estimate import Estimate
    from dialogkit.tracking.session import Session
    from dialogkit.tracking.tracker import Tracker

__all__ = [
    "DialogkitError",
    "Estimate",
    "Ranking",
    "Retriever",
    "Session",
    "Tracker",
    "calibrate",
    "distill",
    "ensemble",
    "evaluate",
    "extend",
    "load",
    "load_corpus",
    "train_retriever",
    "train_tracker",
]
_MODULES = {
    "DialogkitError": "errors",
    "Estimate": "tracking.estimate",
    "Ranking": "retrieval.retriever",
    "Retriever": "retrieval.retriever",
    "Session": "tracking.session",
    "Tracker": "tracking.tracker",
    "load_corpus": "corpus.load",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'dialogkit' has no attribute {name!r}")
    return getattr(import_module(f"dialogkit.{_MODULES.get(name, 'api')}"), name)
