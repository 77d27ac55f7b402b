"""A dialogue as a tracker learns from it."""

from dataclasses import dataclass

import numpy as np

from dialogkit.corpus.dialogue import Dialogue, State
from dialogkit.corpus.values import value_key
from dialogkit.tracking.belief import Columns, Exchange

Soft = dict[str, dict[str, float]]  # slot -> value ("" for none) -> a teacher's probability


@dataclass(frozen=True)
class Lesson:
    exchanges: list[Exchange]
    states: list[State | None]
    soft: list[Soft | None]

    @classmethod
    def of(cls, dialogue: Dialogue) -> "Lesson":
        return cls(dialogue.exchanges(), [turn.state for turn in dialogue.turns], [None] * len(dialogue.turns))

    def holders(self) -> dict[str, list[str]]:
        """Each labelled value, and the slots that hold it at some turn."""
        found: dict[str, list[str]] = {}
        for slot, values in dict.fromkeys(item for state in self.states if state for item in state.items()):
            for value in values:
                found.setdefault(value, []).append(slot)
        return found

    def targets(self, turn: int, slots: dict[str, int], columns: Columns, out: np.ndarray) -> None:
        """Fill `out`, [2, slots, columns], with 1 for each right value, and with the teacher's probabilities."""
        gold, taught = out
        if (state := self.states[turn]) is not None:
            gold[:, 0] = 1
            for slot, values in state.items():
                gold[slots[slot], 0] = 0
                gold[slots[slot], [columns[key] for key in map(value_key, values) if key in columns]] = 1
        for slot, belief in (self.soft[turn] or {}).items():
            for value, p in belief.items():
                if (column := columns.get(value_key(value))) is not None:
                    taught[slots[slot], column] += p
