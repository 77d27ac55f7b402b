"""Scores as rows for people to read."""

from collections.abc import Mapping, Sequence
from typing import Any

SCORE_NAMES = {
    "jga": "JGA",
    **{f"top{n}_jga": f"Top-{n} JGA" for n in range(2, 6)},
    "top3_jga_strict": "Top-3 JGA, small slots at top 1",
    "slot_accuracy": "Slot accuracy",
    "slot_f1": "Slot F1",
    "unseen_accuracy": "Accuracy on unseen values",
    "unreachable": "Turns with unreachable gold",
    "l2": "L2",
    "ejce": "EJCE",
    "joint_ece": "Joint ECE",
    "accepted": "Filled slots accepted",
    "accepted_wrong": "Accepted and wrong",
    "mrr": "MRR",
    **{f"r@{k}": f"R@{k}" for k in (1, 5, 10)},
    "mean_rank": "Mean rank",
    "ece": "ECE of the top reply",
    "match_with_gold": "Match, right reply in pool",
    "match_without_gold": "Match, right reply removed",
    "match_auroc": "Match AUROC",
}
_NOT_PERCENT = {"l2": 3, "mrr": 3, "mean_rank": 2, "match_auroc": 3}  # and their decimals


def format_score(name: str, value: float) -> str:
    return f"{value:.{_NOT_PERCENT[name]}f}" if name in _NOT_PERCENT else f"{value:.2f}%"


def brief_score(name: str, value: float) -> str:
    return f"{value:.{_NOT_PERCENT.get(name, 1)}f}"


def score_rows(scores: Mapping[str, float], intervals: Mapping[str, Sequence[float]] | None = None) -> list[list[str]]:
    """[metric, score, 95% interval] for each score."""
    return [
        [
            title,
            format_score(name, scores[name]),
            " to ".join(format_score(name, end) for end in (intervals or {}).get(name, ())),
        ]
        for name, title in SCORE_NAMES.items()
        if name in scores
    ]


SLOT_HEADERS = ["Slot", "Accuracy", "F1", "Filled in gold", "Missed", "Spurious", "Wrong value"]


def slot_rows(slots: Mapping[str, Mapping[str, float]]) -> list[list[str]]:
    """The least accurate slot first."""
    return [
        [name, f"{row['accuracy']:.2f}%", f"{row['f1']:.2f}%"]
        + [f"{row[count]:,}" for count in ("support", "missed", "spurious", "wrong_value")]
        for name, row in sorted(slots.items(), key=lambda entry: entry[1]["accuracy"])
    ]


def headline(result: Mapping[str, Any]) -> str:
    return "{model} on {data}, {split}: {dialogues:,} dialogues, {turns:,} turns".format_map(result)
