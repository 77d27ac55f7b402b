"""A tracker's calibration: what turns its networks' beliefs into confidence and decisions."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from dialogkit.calibration.maps import ConfidenceMap, logit
from dialogkit.corpus.values import DONTCARE, NO_VALUE

Method = Literal["auto", "temperature", "dropout", "none"]

STATE_MAPS = {"identity": [], "shift": [1], "platt": [0, 1], "platt with context": [0, 1, 2, 3, 4]}
_LAST_COUNTED_TURN = 15
_SHARED_VALUE_FEATURES = 6


class Calibration(BaseModel):
    method: Method = "none"
    temperature: float = 1
    samples: int = 0  # dropout samples of each member
    state: ConfidenceMap = ConfidenceMap()  # the chance that the whole state is right
    value: ConfidenceMap = ConfidenceMap()  # the chance that one filled slot is right
    risk: float | None = None
    risk_was_asked: bool = False
    accept_from: float | None = None  # None: dev cannot support the risk, so nothing is accepted

    def accepts(self, chance: np.ndarray) -> np.ndarray:
        return chance >= (np.inf if self.accept_from is None else self.accept_from)


def state_features(top_p: np.ndarray, predicted: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """[turns, features] from each slot's top probability and key, both [turns, slots]."""
    product = logit(top_p.prod(1, dtype=np.float64))
    filled, age = np.log1p((predicted != NO_VALUE).sum(1)), np.log1p(np.minimum(turn, _LAST_COUNTED_TURN))
    return np.stack([product, np.ones(len(turn)), logit(top_p.min(1)) - product, filled - 1, age - 1], -1)


def value_features(top_p: np.ndarray, predicted: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """[filled slots, features], turn by turn."""
    filled = predicted != NO_VALUE
    turns, slots = np.nonzero(filled)
    own, state = logit(top_p[filled]), state_features(top_p, predicted, turn)[turns]
    shared = [own, state[:, 1], predicted[filled] == DONTCARE, state[:, 0], state[:, 3], state[:, 4]]
    return np.concatenate([np.stack(shared, -1), slots[:, None] == np.arange(top_p.shape[1])], -1)


def value_maps(slots: int) -> dict[str, list[int]]:
    sizes = {"identity": 0, "platt": 2, "platt with context": _SHARED_VALUE_FEATURES}
    return {name: list(range(size)) for name, size in (sizes | {"per slot": _SHARED_VALUE_FEATURES + slots}).items()}
