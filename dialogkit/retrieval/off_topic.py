"""Synthetic requests on all sorts of subjects, for which a narrow assistant has no reply."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from dialogkit.retrieval.context import Context


@cache
def _requests() -> list[str]:
    return Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()


def off_topic(contexts: Sequence[Context], random: np.random.Generator, held_out: bool = False) -> list[Context]:
    """Each context with its request replaced, and half of them with no history. A third of requests are held out."""
    requests = [request for line, request in enumerate(_requests()) if (line % 3 == 0) == held_out]
    changed = [replace(context, request=requests[random.integers(len(requests))]) for context in contexts]
    return [context if random.random() < 0.5 else Context(context.request) for context in changed]
