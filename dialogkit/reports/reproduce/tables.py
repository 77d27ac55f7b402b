"""The papers' tables, with our rows beside theirs."""

from collections.abc import Mapping

from dialogkit.reports.reproduce.published import RETRIEVAL_PAPER, SCORES, TRACKING_PAPER
from dialogkit.reports.reproduce.run import Result
from dialogkit.reports.table import Row, ScoreTable

TITLES = {
    "cross-entropy": "SUMBT, cross entropy",
    "label-smoothing": "SUMBT, label smoothing",
    "bayesian-matching": "SUMBT, Bayesian matching",
    "cross-entropy-temperature": "Temperature scaling, cross entropy",
    "label-smoothing-temperature": "Temperature scaling, label smoothing",
    "cross-entropy-dropout": "Dropout ensemble, cross entropy",
    "label-smoothing-dropout": "Dropout ensemble, label smoothing",
    "ce-bst": "CE-BST: bootstrap ensemble, label smoothing",
    "state-trackers": "The best state trackers of 2020",
    "star": "STAR (Ye et al. 2021)",
    "default-tracker": "Default tracker",
    "best-tracker": "Our most accurate tracker",
    "baseline": "DSTC9 baseline",
    **{f"team-{n}": f"DSTC9 team {n}" for n in (1, 2, 3)},
    "team-4": "DSTC9 team 4, the winner",
    "multi-attentive-ungrounded": "Multi-attentive, without grounding",
    "multi-attentive": "Multi-attentive, with grounding",
    "default-retriever-no-item": "Default retriever, not told the item",
    "default-retriever": "Default retriever",
}
_NAMES = list(TITLES)
_OUR_TRACKERS = ["default-tracker", "best-tracker"]
_TABLES = {  # by file name: title, scores, rows and a note
    "tracking-1": (
        f"Calibration strategies ({TRACKING_PAPER}, Table 1)",
        ["jga", "top3_jga", "ejce", "joint_ece"],
        [*_NAMES[: _NAMES.index("ce-bst") + 1], *_OUR_TRACKERS],
        "The published EJCE has no stated unit and is not comparable with ours, which is in percent. Joint ECE is "
        "the same error for the confidence that dialogkit emits, which is fitted on dev for every model.",
    ),
    "tracking-2": (
        f"Accuracy and L2 norm ({TRACKING_PAPER}, Table 2)",
        ["jga", "l2"],
        ["cross-entropy", "ce-bst", "state-trackers", "star", *_OUR_TRACKERS],
        "STAR is not in the paper. It takes its candidate values from all labels, those of test included.",
    ),
    "tracking-3": (
        f"Top-n JGA ({TRACKING_PAPER}, Table 3)",
        ["jga", *(f"top{n}_jga" for n in range(2, 6))],
        ["cross-entropy", "ce-bst", *_OUR_TRACKERS],
        "",
    ),
    "retrieval-1": (
        f"Response retrieval ({RETRIEVAL_PAPER}, Table 1)",
        ["mrr", "r@1", "r@5", "r@10", "mean_rank", "ece"],
        _NAMES[_NAMES.index("baseline") :],
        "The winner did not use the item. Ties count against the right reply in our rows.",
    ),
}


def make_tables(results: Mapping[str, Result | None]) -> dict[str, ScoreTable]:
    """By file name. `results` has None for a step that has not run."""
    tables = {}
    for file, (title, scores, names, note) in _TABLES.items():
        rows = []
        for name in names:
            if name in results:
                result = results[name] or {"scores": {}, "intervals": {}}
                rows.append(
                    Row(TITLES[name], "ours" if results[name] else "not run", result["scores"], result["intervals"])
                )
            if name in SCORES:
                rows.append(Row(TITLES[name], "published", SCORES[name], {}))
        tables[file] = ScoreTable(title, scores, rows, note)
    return tables
