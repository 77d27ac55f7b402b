"""Maps from a model's raw confidence to the chance that it is right, chosen by cross-validation."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel

_FOLDS = 5
_PRIOR = 1.0  # precision of a normal prior at the identity, against a loss that counts each dialogue once
_EDGE = 1e-5


def logit(p: np.ndarray) -> np.ndarray:
    p = np.clip(p.astype(np.float64), _EDGE, 1 - _EDGE)
    return np.log(p / (1 - p))


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(x / 2)


class ConfidenceMap(BaseModel):
    """sigmoid(raw logit + weights · features). Feature 0 is the raw logit, and with no weights it is the identity."""

    name: str = "identity"
    weights: list[float] = []

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return sigmoid(features[..., 0] + (features @ self.weights if self.weights else 0))


def _log_losses(p: np.ndarray, right: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(np.where(right, p, 1 - p), 1e-12))


def fit_map(
    name: str,
    columns: Sequence[int],
    features: np.ndarray,
    right: np.ndarray,
    units: int,
    counts: np.ndarray | None = None,
) -> ConfidenceMap:
    """Logistic regression on some `columns`, shrunk to the identity as befits `units` independent dialogues."""
    if not columns:
        return ConfidenceMap(name=name)
    from scipy.optimize import minimize

    counts = np.ones(len(right)) if counts is None else counts
    offset, used, share = features[:, 0], features[:, list(columns)], units * counts / counts.sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offset + used @ weights
        value = share @ (np.logaddexp(0, logits) - logits * right) + _PRIOR / 2 * weights @ weights
        return value, share * (sigmoid(logits) - right) @ used + _PRIOR * weights

    weights = np.zeros(features.shape[1])
    weights[list(columns)] = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    return ConfidenceMap(name=name, weights=weights.tolist())


def choose_map(
    candidates: Mapping[str, Sequence[int]], features: np.ndarray, right: np.ndarray, groups: np.ndarray
) -> tuple[ConfidenceMap, np.ndarray]:
    """The simplest candidate within a standard error of the best by held-out log loss, and its held-out outputs.

    `candidates` names sets of feature columns, simplest first. Folds never split a dialogue.
    """
    _, groups = np.unique(groups, return_inverse=True)
    units = len(np.unique(groups))
    if units < _FOLDS:
        return ConfidenceMap(), ConfidenceMap()(features)
    folds = np.random.default_rng(0).permutation(units)[groups] % _FOLDS
    held_out, losses = {}, {}
    for name, columns in candidates.items():
        p = held_out[name] = np.empty(len(right))
        for out in (folds == fold for fold in range(_FOLDS)):
            p[out] = fit_map(name, columns, features[~out], right[~out], units)(features[out])
        losses[name] = np.bincount(groups, _log_losses(p, right))
    best = min(losses.values(), key=np.sum)
    name = next(name for name, own in losses.items() if (own - best).mean() <= (own - best).std() / np.sqrt(units))
    return fit_map(name, candidates[name], features, right, units), held_out[name]
