"""Temperature scaling (Guo et al. 2017) over distributions of any sizes."""

from collections.abc import Iterable

import numpy as np

_BOUNDS = (0.1, 10.0)


class Distributions:
    """Rows of probabilities, each with its right entries marked. Zeros are not kept."""

    def __init__(self, blocks: Iterable[tuple[np.ndarray, np.ndarray, int]]) -> None:
        """Each block is (probabilities, right, dialogue number). Rows whose right entries are all 0 are skipped."""
        logits, right, sizes, groups = [], [], [], []
        for p, gold, group in blocks:
            usable = (p * gold).any(1)
            p, gold = p[usable], gold[usable]
            logits.append(np.log((p / p.max(1, keepdims=True))[p > 0]))
            right.append(gold[p > 0])
            sizes.append(np.count_nonzero(p, axis=1))
            groups.append(np.full(len(p), group))
        self._logits, self._right, counts, self.groups = map(np.concatenate, (logits, right, sizes, groups))
        self._starts = np.cumsum(counts) - counts

    def losses(self, temperature: float) -> np.ndarray:
        """Each row's negative log-likelihood."""
        weights = np.exp(self._logits / np.float32(temperature))
        on_gold, total = (np.add.reduceat(w, self._starts, dtype=np.float64) for w in (weights * self._right, weights))
        return -np.log(np.maximum(on_gold / total, 1e-30))

    def best_temperature(self) -> float:
        from scipy.optimize import minimize_scalar

        def loss(log_temperature: float) -> float:
            # A weak prior at 1 keeps a dev split without errors from sharpening without end.
            return self.losses(np.exp(log_temperature)).sum() + 10 * log_temperature**2

        return float(np.exp(minimize_scalar(loss, bounds=np.log(_BOUNDS), options={"xatol": 2e-3}).x))

    def clearly_helps(self, temperature: float) -> bool:
        """Whether the gain in likelihood is over one standard error, with the dialogue as the unit."""
        gains = np.bincount(self.groups, self.losses(1) - self.losses(temperature))
        return bool(gains.mean() > gains.std() / np.sqrt(len(gains)))
