"""Belief-tracking metrics. docs/metrics.md defines each. Shares are in percent."""

from typing import Any

import numpy as np

from dialogkit.calibration.error import calibration_error, reliability, risk_coverage
from dialogkit.calibration.intervals import with_intervals
from dialogkit.tracking.outcomes import UNREACHED, Outcomes

_SMALL_SLOT = 5  # candidates; the paper ranks only slots with at least this many
_DISAGREEMENTS = 50


def _percent(part: float, whole: float) -> float:
    return 100 * float(part) / max(float(whole), 1)


def top_n_right(outcomes: Outcomes, n: int, strict: bool = False) -> np.ndarray:
    """Turns where every slot has gold in its top n, with n capped so that a small slot can still be wrong."""
    allowed = np.clip(outcomes.candidates - 1, 1, n)
    if strict:
        allowed = np.where(outcomes.candidates < _SMALL_SLOT, 1, allowed)
    return (outcomes.rank < allowed).all(1)


def score(
    outcomes: Outcomes, confidence: np.ndarray, accepted: np.ndarray | None = None, resamples: int = 1000
) -> tuple[dict[str, float], dict[str, list[float]]]:
    """Scores and their intervals. `confidence` is [turns]; `accepted` is [turns, slots]."""
    right, joint, filled = outcomes.right, outcomes.joint_right, outcomes.filled
    everything, minimum = np.ones(len(joint)), outcomes.top_p.min(1)
    hits, offered, wanted = (right & filled).sum(1), filled.sum(1), outcomes.gold_filled.sum(1)
    shares = {"jga": (joint, everything)}
    shares |= {f"top{n}_jga": (top_n_right(outcomes, n), everything) for n in range(1, 6)}
    shares |= {
        "top3_jga_strict": (top_n_right(outcomes, 3, strict=True), everything),
        "slot_accuracy": (right.mean(1), everything),
        "slot_f1": (2 * hits, offered + wanted),
        "unreachable": ((outcomes.rank == UNREACHED).any(1), everything),
    }
    if outcomes.unseen.any():
        shares["unseen_accuracy"] = ((right & outcomes.unseen).sum(1), outcomes.unseen.sum(1))
    if accepted is not None:
        shares["accepted"] = (accepted.sum(1), offered)
        shares["accepted_wrong"] = ((accepted & ~right).sum(1), accepted.sum(1))
    counts = np.array(list(shares.values()), float).reshape(-1, len(joint))
    norms = np.sqrt(outcomes.squared_error.sum(1))

    def scores(rows: np.ndarray) -> dict[str, float]:
        totals = (counts @ np.bincount(rows, minlength=len(joint))).reshape(-1, 2)
        return {name: _percent(*total) for name, total in zip(shares, totals, strict=True)} | {
            "l2": norms[rows].mean(),
            "ejce": calibration_error(minimum[rows], joint[rows]),
            "joint_ece": calibration_error(confidence[rows], joint[rows]),
        }

    return with_intervals(scores, outcomes.groups, resamples)


def per_slot(outcomes: Outcomes) -> dict[str, dict[str, float]]:
    """Accuracy and F1, and errors counted by kind."""
    table = {}
    for slot, right, filled, wanted in zip(
        outcomes.slots, outcomes.right.T, outcomes.filled.T, outcomes.gold_filled.T, strict=True
    ):
        table[slot] = {
            "accuracy": _percent(right.sum(), len(right)),
            "f1": _percent(2 * (right & filled).sum(), filled.sum() + wanted.sum()),
            "support": int(wanted.sum()),
            "missed": int((wanted & ~filled).sum()),
            "spurious": int((filled & ~wanted).sum()),
            "wrong_value": int((filled & wanted & ~right).sum()),
        }
    return table


def confident_disagreements(outcomes: Outcomes) -> list[dict[str, Any]]:
    """The surest errors, each at the turn where it began. They are often errors in the labels."""
    wrong = ~outcomes.right
    continued = wrong[:-1] & (outcomes.predicted[1:] == outcomes.predicted[:-1])
    wrong[1:] &= ~(continued & (outcomes.groups[1:] == outcomes.groups[:-1])[:, None])
    rows = []
    for at, slot in np.argwhere(wrong)[np.argsort(-outcomes.top_p[wrong], kind="stable")[:_DISAGREEMENTS]]:
        (dialogue, turn), name = outcomes.turns[at], outcomes.slots[slot]
        reply, user = dialogue.exchanges()[turn]
        rows.append(
            {"dialogue": dialogue.id, "turn": turn, "previous_reply": reply, "user": user, "slot": name}
            | {"gold": list((dialogue.turns[turn].state or {}).get(name, ())), "predicted": outcomes.spelt(at, slot)}
            | {"p": float(outcomes.top_p[at, slot])}
        )
    return rows


def full_result(
    outcomes: Outcomes, confidence: np.ndarray, chance: np.ndarray, accepted: np.ndarray | None
) -> dict[str, Any]:
    """Everything that `evaluate` reports. `chance` scores each filled slot."""
    scores, intervals = score(outcomes, confidence, accepted)
    return {
        "task": "tracker",
        "dialogues": len(np.unique(outcomes.groups)),
        "turns": len(confidence),
        "scores": scores,
        "intervals": intervals,
        "slots": per_slot(outcomes),
        "reliability": reliability(confidence, outcomes.joint_right),
        "reliability_of_minimum": reliability(outcomes.top_p.min(1), outcomes.joint_right),
        "risk_coverage": risk_coverage(chance, outcomes.right[outcomes.filled]),
        "disagreements": confident_disagreements(outcomes),
    }
