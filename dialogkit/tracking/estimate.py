"""What a tracker says after a turn."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from dialogkit.corpus.schema import Schema
from dialogkit.corpus.values import DONTCARE, NO_VALUE, value_key
from dialogkit.tracking.belief import Belief
from dialogkit.tracking.confidence import Calibration, state_features, value_features

Decision = Literal["accept", "confirm", "ask"]
TOP_VALUES = 5


@dataclass
class Estimate:
    """`belief` holds the top five values of every slot as {"value", "p"}, where None is "no value"."""

    turn: int
    state: dict[str, str]
    confidence: float  # the probability that the whole state is right
    belief: dict[str, list[dict[str, Any]]]
    decision: dict[str, Decision]
    disagreement: dict[str, float] | None = None  # an ensemble's mutual information, in nats
    dialogue: str | None = None
    _full: tuple[Belief, "Describer"] | None = field(default=None, repr=False, compare=False)

    def to_dict(self, states: int = 0) -> dict[str, Any]:
        """A line of `track --json`, with the `states` likeliest whole states if asked."""
        names = ("dialogue", "turn", "state", "confidence", "belief", "decision", "disagreement")
        line = {name: value for name in names if (value := getattr(self, name)) is not None}
        return line | {"states": self.states(states)} if states else line

    def states(self, count: int) -> list[dict[str, Any]]:
        """The likeliest whole states as {"state", "p"}. The first has `confidence`; the rest share what is left."""
        assert self._full is not None
        belief, describer = self._full
        beam: list[tuple[float, dict[str, str]]] = [(1.0, {})]
        for name, options in describer.top_values(belief, *belief.top(min(count, belief.p.shape[1]))).items():
            grown = ((p * option["p"], state, option["value"]) for p, state in beam for option in options)
            best = heapq.nlargest(count, grown, key=lambda entry: entry[0])
            beam = [(p, state if value is None else state | {name: value}) for p, state, value in best]
        scale = (1 - self.confidence) / max(1 - beam[0][0], sum(p for p, _ in beam[1:]), 1e-12)
        chances = [self.confidence, *(min(p * scale, self.confidence) for p, _ in beam[1:])]
        return [{"state": state, "p": round(p, 6)} for p, (_, state) in zip(chances, beam, strict=True)]


class Describer:
    """Spells beliefs out as estimates."""

    def __init__(self, schema: Schema, calibration: Calibration) -> None:
        self._calibration, self._names = calibration, list(schema.slots)
        self._own = [{value_key(value): value for value in slot.values} for slot in schema.slots.values()]
        self._any = {key: value for own in reversed(self._own) for key, value in own.items()}
        self._any[DONTCARE] = DONTCARE

    def spell(self, slot: int, key: str, belief: Belief) -> str | None:
        if key == NO_VALUE:
            return None
        return self._own[slot].get(key) or belief.typed.get(key) or self._any.get(key, key)

    def top_values(self, belief: Belief, columns: np.ndarray, p: np.ndarray) -> dict[str, list[dict[str, Any]]]:
        keys, spell = belief.keys, self.spell
        rows = zip(self._names, columns.tolist(), p.astype(np.float64).round(6).tolist(), (p > 0).sum(1), strict=True)
        return {
            name: [{"value": spell(slot, keys[places[i]], belief), "p": chances[i]} for i in range(count)]
            for slot, (name, places, chances, count) in enumerate(rows)
        }

    def describe(self, beliefs: Sequence[Belief], first_turn: int = 0, dialogue: str | None = None) -> list[Estimate]:
        """Estimates for consecutive turns of one dialogue."""
        calibration, tops = self._calibration, [belief.top(TOP_VALUES) for belief in beliefs]
        top_p, turns = np.array([p[:, 0] for _, p in tops]), first_turn + np.arange(len(beliefs))
        keys = [[belief.keys[c] for c in columns[:, 0]] for belief, (columns, _) in zip(beliefs, tops, strict=True)]
        predicted = np.array(keys, object)
        confidences = calibration.state(state_features(top_p, predicted, turns)).round(6).tolist()
        chance = calibration.value(value_features(top_p, predicted, turns))
        decisions = iter(
            np.where(calibration.accepts(chance), "accept", np.where(chance >= 0.5, "confirm", "ask")).tolist()
        )
        estimates = []
        for turn, belief, top, confidence in zip(turns.tolist(), beliefs, tops, confidences, strict=True):
            values = self.top_values(belief, *top)
            state = {name: options[0]["value"] for name, options in values.items() if options[0]["value"] is not None}
            disagreement = None
            if belief.disagreement is not None:
                disagreement = dict(zip(self._names, belief.disagreement.astype(float).round(6).tolist(), strict=True))
            decision = {name: next(decisions) for name in state}
            estimates.append(
                Estimate(turn, state, confidence, values, decision, disagreement, dialogue, (belief, self))
            )
        return estimates
