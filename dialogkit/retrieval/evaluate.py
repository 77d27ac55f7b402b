"""Score a retriever. docs/metrics.md defines each metric."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dialogkit.calibration.error import calibration_error, reliability, risk_coverage
from dialogkit.calibration.intervals import with_intervals
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.errors import DialogkitError
from dialogkit.retrieval.retriever import Retriever
from dialogkit.retrieval.trials import Trials


def rank_scores(ranks: np.ndarray) -> dict[str, float]:
    recalls = {f"r@{k}": 100 * np.mean(ranks <= k) for k in (1, 5, 10)}
    return {"mrr": np.mean(1 / ranks), **recalls, "mean_rank": np.mean(ranks)}


def area_under_roc(positive: np.ndarray, negative: np.ndarray) -> float:
    negative = np.sort(negative)
    below = negative.searchsorted(positive, "left") + negative.searchsorted(positive, "right")
    return float(below.mean() / 2 / len(negative))


def _write_submission(trials: Trials, scores: Sequence[np.ndarray], path: Path) -> None:
    """DSTC9's format: each turn's scores in the order of its pool."""
    dialogues: dict[str, list[dict[str, Any]]] = {}
    for (id_, turn), own in zip(trials.turns, scores, strict=True):
        dialogues.setdefault(id_, []).append({"turn_id": turn, "scores": own.tolist()})
    entries = [
        {"dialog_id": int(id_) if id_.isdecimal() else id_, "candidate_scores": turns}
        for id_, turns in dialogues.items()
    ]
    path.write_text(json.dumps(entries), "utf-8")


def without_items(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    return [
        d.model_copy(update={"turns": [turn.model_copy(update={"item": None}) for turn in d.turns]}) for d in dialogues
    ]


def evaluate_retriever(
    retriever: Retriever, dialogues: Sequence[Dialogue], submission: Path | None = None
) -> dict[str, Any]:
    scorer, calibration, trials = retriever.scorer, retriever.calibration, Trials.of(dialogues, bool(submission))
    if submission and trials.drawn:
        raise DialogkitError("A submission scores the split's own candidates, and this split has none.")
    index = scorer.index(trials.replies)
    scores = trials.score(scorer, index)
    result: dict[str, Any] = {"task": "retriever", "dialogues": len(np.unique(trials.groups)), "turns": len(scores)}
    result["notes"] = [
        f"The split has no candidates: pools of {len(trials.pools[0])} were drawn from its replies."
    ] * trials.drawn
    if submission:
        _write_submission(trials, scores, submission)
        scores = [own for own, answer in zip(scores, trials.answers, strict=True) if answer is not None]
        if not scores:
            return result | {"scores": {}, "intervals": {}, "notes": ["The split has no answers to score against."]}
        trials = trials.answered()
    ranks = trials.ranks(scores)
    contests, _ = trials.contests(scorer, index, scores)
    p = np.array([calibration.probabilities(contest)[0] for contest in contests])
    present = np.array([calibration.match(contest) for contest in contests])
    absent = np.array([calibration.match(contest) for contest in trials.contests(scorer, index, scores, gold=False)[0]])

    def measure(rows: np.ndarray) -> dict[str, float]:
        measured = rank_scores(ranks[rows]) | {"ece": calibration_error(p[rows], ranks[rows] == 1)}
        measured["match_with_gold"] = 100 * np.mean(present[rows] >= 0.5)
        if len(absent) == len(present):  # no pool was its answer alone
            measured["match_without_gold"] = 100 * np.mean(absent[rows] >= 0.5)
            measured["match_auroc"] = area_under_roc(present[rows], absent[rows])
        return measured

    result["scores"], result["intervals"] = with_intervals(measure, trials.groups)
    return result | {
        "turns": len(ranks),
        "reliability": reliability(p, ranks == 1),
        "risk_coverage": risk_coverage(p, ranks == 1),
    }
