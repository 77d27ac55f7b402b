"""95% intervals by resampling whole dialogues, since the turns of one are far from independent."""

from collections.abc import Callable

import numpy as np

_RESAMPLES = 1000


def with_intervals(
    scores: Callable[[np.ndarray], dict[str, float]], groups: np.ndarray, resamples: int = _RESAMPLES
) -> tuple[dict[str, float], dict[str, list[float]]]:
    """`scores` of all rows, and an interval for each. It takes row numbers; `groups` is each row's dialogue."""
    point = {name: float(value) for name, value in scores(np.arange(len(groups))).items()}
    _, groups = np.unique(groups, return_inverse=True)
    count, random = groups.max() + 1, np.random.default_rng(0)
    samples = []
    for _ in range(resamples):
        repeats = np.bincount(random.integers(count, size=count), minlength=count)[groups]
        samples.append(list(scores(np.repeat(np.arange(len(groups)), repeats)).values()))
    bounds = np.percentile(samples, [2.5, 97.5], axis=0).T.tolist() if samples else []
    return point, dict(zip(point, bounds, strict=False))
