"""Calibration error, and the curves that show it."""

import numpy as np

BINS = 10


def _bin_of(confidence: np.ndarray) -> np.ndarray:
    return np.minimum((confidence * BINS).astype(int), BINS - 1)


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """Expected calibration error over ten bins of equal width, in percent."""
    return 100 * np.abs(np.bincount(_bin_of(confidence), right - confidence)).sum() / len(right)


def reliability(confidence: np.ndarray, right: np.ndarray) -> list[dict[str, float]]:
    """For each bin that is not empty: its lower edge, size, mean confidence and accuracy."""
    bins = _bin_of(confidence)
    return [
        {
            "from": int(index) / BINS,
            "count": int((bins == index).sum()),
            "confidence": float(confidence[bins == index].mean()),
            "accuracy": float(right[bins == index].mean()),
        }
        for index in np.unique(bins)
    ]


def risk_coverage(score: np.ndarray, right: np.ndarray, points: int = 50) -> list[dict[str, float]]:
    """The share that is wrong among the best-scored, as more and more are taken."""
    wrong = np.cumsum(~right[np.argsort(-score, kind="stable")])
    sizes = np.unique(np.ceil(np.linspace(0, len(score), points + 1)).astype(int))[1:]
    return [{"coverage": float(size / len(score)), "risk": float(wrong[size - 1] / size)} for size in sizes]
