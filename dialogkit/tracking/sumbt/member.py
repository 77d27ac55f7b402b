"""Run SUMBT over dialogues, turn by turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict
from tokenizers import Tokenizer

from dialogkit.corpus.schema import Schema
from dialogkit.corpus.values import value_key
from dialogkit.runtime.runner import Runner
from dialogkit.runtime.sequences import Tokens, as_tokens, stack_padded
from dialogkit.tracking.arrays import dump_array, restore_array
from dialogkit.tracking.belief import Belief, Columns, Exchange, base_columns, listed_columns


def closed_values(schema: Schema) -> tuple[Columns, np.ndarray]:
    """A column for every listed value, and [slots, values]: each slot's columns, padded with -1."""
    listed = [slot.values for slot in schema.slots.values()]
    columns = base_columns(value for values in listed for value in values)
    return columns, listed_columns(columns, listed)


@dataclass
class SumbtState:
    hidden: np.ndarray
    is_first: bool = True
    top: list[int] = field(default_factory=list)  # the network's own choice for each slot at the last turn
    # SUMBT takes no belief as input, so a value that the application sets overrides its output until its
    # own choice moves to another value. slot -> column.
    pinned: dict[int, int] = field(default_factory=dict)


class _SavedState(BaseModel):
    model_config = ConfigDict(extra="forbid")

    hidden: str
    is_first: bool
    top: list[int]
    pinned: dict[int, int]


class SumbtMember:
    def __init__(self, runner: Runner, tokenizer: Tokenizer, schema: Schema, width: int) -> None:
        self.runner, self.tokenizer, self.schema = runner, tokenizer, schema
        self.columns, self._shape = closed_values(schema)[0], (len(schema.slots), width)

    def start(self) -> SumbtState:
        return SumbtState(np.zeros(self._shape, np.float32), top=[0] * self._shape[0])

    def tokens(self, exchange: Exchange) -> Tokens:
        reply, user = exchange
        return as_tokens(self.tokenizer.encode(user, reply))

    def advance(self, states: Sequence[SumbtState], dialogues: Sequence[Sequence[Exchange]]) -> list[list[Belief]]:
        outputs = iter(self.runner.read([self.tokens(exchange) for turns in dialogues for exchange in turns]))
        read = [[next(outputs) for _ in turns] for turns in dialogues]
        beliefs: list[list[Belief]] = [[] for _ in states]
        for time in range(max(map(len, read))):
            active = [i for i, turns in enumerate(read) if time < len(turns)]
            results = self.runner.step(
                stack_padded([read[i][time] for i in active]),
                stack_padded([np.ones(len(read[i][time]), np.float32) for i in active]),
                np.stack([states[i].hidden for i in active]),
                np.array([states[i].is_first for i in active]),
            )
            for i, p, hidden in zip(active, *results, strict=True):
                state, top = states[i], p.argmax(1).tolist()
                state.pinned = {slot: column for slot, column in state.pinned.items() if top[slot] == state.top[slot]}
                state.hidden, state.is_first, state.top = hidden, False, top
                for slot, column in state.pinned.items():
                    p[slot] = np.arange(p.shape[1]) == column
                beliefs[i].append(Belief(p, self.columns, {}))
        return beliefs

    def assign(self, state: SumbtState, slot: int, value: str | None) -> None:
        if (column := self.columns.get(value_key(value or ""))) is not None:  # an ensemble's member may lack it
            state.pinned[slot] = column

    def dump(self, state: SumbtState) -> dict[str, Any]:
        pinned = {str(slot): column for slot, column in state.pinned.items()}
        return {"hidden": dump_array(state.hidden), "is_first": state.is_first, "top": state.top, "pinned": pinned}

    def restore(self, data: Any) -> SumbtState:
        saved = _SavedState.model_validate(data)
        slots, columns = range(self._shape[0]), range(len(self.columns))
        if len(saved.top) != len(slots) or any(s not in slots or c not in columns for s, c in saved.pinned.items()):
            raise ValueError("it refers to slots or values that this model lacks")
        return SumbtState(restore_array(saved.hidden, *self._shape), saved.is_first, saved.top, saved.pinned)
