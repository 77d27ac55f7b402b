"""Beliefs set against gold, reduced to the few numbers per slot and turn that metrics and calibration need."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dialogkit.corpus.dialogue import Dialogue, State
from dialogkit.corpus.schema import Schema
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.errors import DialogkitError, suggest
from dialogkit.tracking.belief import Belief

UNREACHED = 10**6  # the rank of a gold value that has no probability


def gold_mask(belief: Belief, state: State, slots: dict[str, int]) -> np.ndarray:
    """[slots, columns]: which values are right. A row is empty where the belief lacks the gold value."""
    gold = np.zeros(belief.p.shape, bool)
    gold[:, 0] = True
    for slot, values in state.items():
        if slot not in slots:
            raise DialogkitError(f"The labels use the slot {slot!r}, which the model lacks. {suggest(slot, slots)}")
        gold[slots[slot], 0] = False
        gold[slots[slot], [belief.columns[key] for key in map(value_key, values) if key in belief.columns]] = True
    return gold


@dataclass
class Outcomes:
    """Labelled turns only. Arrays are [turns, slots] unless noted."""

    slots: list[str]
    turns: list[tuple[Dialogue, int]]
    spellings: dict[str, str]  # by key
    groups: np.ndarray  # [turns]: the dialogue's number
    predicted: np.ndarray  # the key of the likeliest value
    top_p: np.ndarray
    gold_p: np.ndarray  # summed over alternatives
    rank: np.ndarray  # of the best-placed right value, from 0
    candidates: np.ndarray
    squared_error: np.ndarray
    gold_filled: np.ndarray
    unseen: np.ndarray  # gold is a value that the schema does not list

    @classmethod
    def collect(cls, schema: Schema, tracked: Iterable[tuple[Dialogue, list[Belief]]]) -> "Outcomes":
        slots = {name: index for index, name in enumerate(schema.slots)}
        known = {name: {DONTCARE, *map(value_key, slot.values)} for name, slot in schema.slots.items()}
        listed = np.array([len(values) + 1 for values in known.values()])
        turns, groups, rows = [], [], []
        spellings = {value_key(value): value for slot in schema.slots.values() for value in slot.values}
        for number, (dialogue, beliefs) in enumerate(tracked):
            for index, (turn, belief) in enumerate(zip(dialogue.turns, beliefs, strict=True)):
                if (state := turn.state) is None:
                    continue
                p, gold = belief.p, gold_mask(belief, state, slots)
                columns, top = belief.top(1)
                on_gold = p * gold
                best, gold_p = on_gold.max(1), on_gold.sum(1)
                # The top value is the one that is output. Further down, ties count against gold.
                rank = np.where(gold[np.arange(len(p)), columns[:, 0]], 0, ((p >= best[:, None]) & ~gold).sum(1))
                turns.append((dialogue, index))
                groups.append(number)
                spellings.update(belief.typed)
                rows.append(
                    (
                        np.array([belief.keys[column] for column in columns[:, 0]], object),
                        top[:, 0],
                        gold_p,
                        np.where(best > 0, rank, UNREACHED),
                        np.maximum(listed, np.count_nonzero(p, axis=1)),
                        (1 - gold_p) ** 2 + np.square(p - on_gold).sum(1),
                        [name in state for name in slots],
                        [name in state and known[name].isdisjoint(map(value_key, state[name])) for name in slots],
                    )
                )
        if not rows:
            raise DialogkitError("No turn in the split has a `state`, so there is nothing to score a tracker on.")
        return cls(list(slots), turns, spellings, np.array(groups), *map(np.array, zip(*rows, strict=True)))

    def spelt(self, turn: int, slot: int) -> str | None:
        key = self.predicted[turn, slot]
        return self.spellings.get(key, key) or None

    @property
    def evidence(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What confidence may be computed from: top probabilities, top values and turn numbers."""
        return self.top_p, self.predicted, np.array([turn for _, turn in self.turns])

    @property
    def right(self) -> np.ndarray:
        return self.rank == 0

    @property
    def joint_right(self) -> np.ndarray:
        return np.asarray(self.right.all(1))

    @property
    def filled(self) -> np.ndarray:
        return self.predicted != ""

    @property
    def log_likelihood(self) -> np.ndarray:
        return np.log(np.maximum(self.gold_p, 1e-7)).sum(1)
