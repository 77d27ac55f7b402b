"""Which of the papers' claims the results bear out. Each claim is that one figure is above another."""

from collections.abc import Mapping

from dialogkit.reports.reproduce.published import SCORES
from dialogkit.reports.reproduce.run import Result
from dialogkit.reports.scores import brief_score

HEADERS = ["Claim", "Figures", "Verdict"]

_CE, _LS = "cross-entropy", "label-smoothing"
_CLAIMS = (  # the claim, the step and score that it is about, "<" or ">", and what that is set against
    ("Cross entropy is over-confident: its mean confidence is above its JGA", _CE, "confidence", ">", f"{_CE} jga"),
    ("Label smoothing lowers EJCE", _LS, "ejce", "<", _CE),
    ("Label smoothing raises top-3 JGA", _LS, "top3_jga", ">", _CE),
    ("Bayesian matching has a lower JGA", "bayesian-matching", "jga", "<", _CE),
    ("Temperature scaling makes EJCE worse", f"{_CE}-temperature", "ejce", ">", _CE),
    ("A dropout ensemble raises JGA", f"{_CE}-dropout", "jga", ">", _CE),
    ("A dropout ensemble raises top-3 JGA", f"{_CE}-dropout", "top3_jga", ">", _CE),
    ("CE-BST has a higher JGA than SUMBT", "ce-bst", "jga", ">", _CE),
    ("CE-BST has a higher top-3 JGA than SUMBT", "ce-bst", "top3_jga", ">", _CE),
    ("CE-BST has a lower EJCE than SUMBT", "ce-bst", "ejce", "<", _CE),
    ("CE-BST has a lower L2 than SUMBT", "ce-bst", "l2", "<", _CE),
    ("The multi-attentive model's MRR beats the published baseline's", "multi-attentive", "mrr", ">", "baseline"),
    ("The grounding score raises its MRR", "multi-attentive", "mrr", ">", "multi-attentive-ungrounded"),
)


def _figure(results: Mapping[str, Result | None], step: str, score: str) -> tuple[float, float, float] | None:
    """(the score, the ends of its interval)"""
    if step not in results:
        return (float(SCORES[step][score]),) * 3
    if (result := results[step]) is None:
        return None
    if score == "confidence":  # the paper's: the minimum over slots
        bins = result["reliability_of_minimum"]
        return (100 * sum(row["confidence"] * row["count"] for row in bins) / result["turns"],) * 3
    return result["scores"][score], *result["intervals"][score]


def judge_claims(results: Mapping[str, Result | None]) -> list[list[str]]:
    rows = []
    for claim, step, score, direction, against in _CLAIMS:
        other_step, other_score, *_ = [*against.split(), score]
        one, other = _figure(results, step, score), _figure(results, other_step, other_score)
        if one is None or other is None:
            rows.append([claim, "", "Not run"])
            continue
        held = one[0] > other[0] if direction == ">" else one[0] < other[0]
        overlap = one[1] <= other[2] and other[1] <= one[2]
        verdict = ("Held" if held else "Did not hold") + ", but the intervals overlap" * overlap
        rows.append([claim, f"{brief_score(score, one[0])} against {brief_score(score, other[0])}", verdict])
    return rows
