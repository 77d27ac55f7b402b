"""Choose a threshold above which at most a given share of values is wrong.

This is Learn-then-Test (Angelopoulos et al. 2021) with fixed-sequence testing: thresholds are tried from strict
to lax, and the search stops at the first whose upper confidence bound on the risk is too high. The bound is
Clopper-Pearson's on an effective sample size (Korn and Graubard 1998), which makes the dialogue the unit.
It assumes that dialogues in use are independent and drawn like dev's.
"""

import math

import numpy as np

CONFIDENCE = 0.9
_COVERAGES = np.arange(0.3, 1.0001, 0.0025)
_WORST_CASE_WEIGHT = 2  # in dialogues with errors


def dialogues_needed(risk: float) -> int:
    """The fewest dialogues that can support `risk`, when no accepted value in them is wrong."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log(1 - risk))


def upper_bound(wrong: np.ndarray, accepted: np.ndarray) -> float:
    """A bound on sum(wrong) / sum(accepted) in the population, from those counts in each dialogue."""
    from scipy.special import betaincinv

    total, dialogues = accepted.sum(), np.count_nonzero(accepted)
    if wrong.sum() == total:
        return 1.0
    rate = wrong.sum() / total
    # At worst a dialogue's values are all right or all wrong. The variance seen can raise the effective
    # size above that, the more so the more dialogues with errors it is estimated from.
    erring = np.count_nonzero(wrong)
    variance = np.square(wrong - rate * accepted).sum() / total**2
    seen = variance / (rate * (1 - rate)) if erring else 0
    size = min((erring + _WORST_CASE_WEIGHT) / (erring * seen + _WORST_CASE_WEIGHT / dialogues), total)
    return float(betaincinv(rate * size + 1, (1 - rate) * size, CONFIDENCE))


def risk_threshold(score: np.ndarray, right: np.ndarray, groups: np.ndarray, risk: float) -> float | None:
    """The lowest score to accept, or None if the dialogues cannot support `risk` at any threshold."""
    thresholds = np.quantile(score, (1 - _COVERAGES).clip(0)) if len(score) else np.zeros(0)
    # A strict threshold may reach too few dialogues to pass even with no errors, and would end the search at once.
    # Where to start is decided without the labels, so the test stays valid.
    reached = np.array([len(np.unique(groups[score >= threshold])) for threshold in thresholds], int)
    enough = np.clip(0.9 * reached.max(initial=0), dialogues_needed(risk), dialogues_needed(risk / 3))
    chosen = None
    for threshold in thresholds[reached >= enough]:
        accepted = score >= threshold
        if upper_bound(np.bincount(groups, accepted & ~right), np.bincount(groups, accepted)) > risk:
            break
        chosen = float(threshold)
    return chosen
