"""A belief: for every slot, a distribution over values. Also the interface of whatever produces one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from dialogkit.corpus.schema import Schema
from dialogkit.corpus.values import DONTCARE, NO_VALUE, value_key

Exchange = tuple[str, str]  # the previous reply, and the user's turn
Columns = dict[str, int]  # value key -> column, in column order; column 0 is "no value"


def base_columns(values: Iterable[str]) -> Columns:
    keys = dict.fromkeys([NO_VALUE, DONTCARE, *map(value_key, values)])
    return {key: column for column, key in enumerate(keys)}


def listed_columns(columns: Columns, listed: Sequence[Sequence[str]]) -> np.ndarray:
    """[slots, values]: the columns of no value, dontcare and each slot's listed values, padded with -1."""
    table = np.full((len(listed), 2 + max(map(len, listed))), -1)
    for row, values in zip(table, listed, strict=True):
        row[: 2 + len(values)] = [0, 1, *(columns[value_key(value)] for value in values)]
    return table


@dataclass(frozen=True)
class Belief:
    p: np.ndarray  # [slots, columns]; each row sums to 1
    columns: Columns
    typed: dict[str, str]  # by key, how values that came up in the dialogue were spelt
    disagreement: np.ndarray | None = None  # [slots], for an ensemble: mutual information in nats

    @cached_property
    def keys(self) -> list[str]:
        return list(self.columns)

    def with_temperature(self, temperature: float) -> "Belief":
        """The same as dividing each slot's logits by `temperature`."""
        if temperature == 1:
            return self
        p = (self.p / self.p.max(1, keepdims=True)) ** np.float32(1 / temperature)
        return replace(self, p=p / p.sum(1, keepdims=True))

    def top(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Columns and probabilities of each slot's likeliest values, best first; ties go to the earlier."""
        left, slots = self.p.copy(), np.arange(len(self.p))
        columns = np.empty((len(left), count), np.int64)
        p = np.empty((len(left), count), left.dtype)
        for place in range(count):
            best = columns[:, place] = left.argmax(1)
            p[:, place] = left[slots, best]
            left[slots, best] = 0
        return columns, p


def entropy(p: np.ndarray) -> np.ndarray:
    return -(p * np.log(np.maximum(p, 1e-30))).sum(-1)


def average(beliefs: Sequence[Belief]) -> Belief:
    """The mean of an ensemble's beliefs, whose values may differ, and how far they disagree."""
    if len(beliefs) == 1:
        return beliefs[0]
    columns, typed = dict(beliefs[0].columns), dict[str, str]()
    places = []
    for belief in beliefs:
        typed |= belief.typed
        same = belief.keys == beliefs[0].keys
        places.append(slice(len(belief.keys)) if same else [columns.setdefault(k, len(columns)) for k in belief.keys])
    p = np.zeros((len(beliefs[0].p), len(columns)), np.float32)
    for belief, place in zip(beliefs, places, strict=True):
        p[:, place] += belief.p / len(beliefs)
    information = entropy(p) - np.mean([entropy(belief.p) for belief in beliefs], axis=0)
    return Belief(p, columns, typed, np.maximum(information, 0))


class Member(Protocol):
    """One network with the code around it. A tracker averages one or more."""

    schema: Schema

    def start(self) -> Any:
        """The state before a dialogue's first turn."""

    def advance(self, states: Sequence[Any], dialogues: Sequence[Sequence[Exchange]]) -> list[list[Belief]]:
        """The belief after each further turn of each dialogue. Updates `states` in place."""

    def assign(self, state: Any, slot: int, value: str | None) -> None:
        """Carry certainty about a slot into the next turn."""

    def dump(self, state: Any) -> dict[str, Any]:
        """A state as JSON data of bounded size."""

    def restore(self, data: Any) -> Any:
        """The state that `dump` gave `data` for. Raises ValueError for anything else."""
