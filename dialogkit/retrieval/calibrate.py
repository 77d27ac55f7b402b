"""Fit a retriever's `p` and `match` on dev."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from dialogkit.calibration.maps import choose_map, fit_map
from dialogkit.retrieval.confidence import Calibration, Contest, top_features
from dialogkit.retrieval.context import Scorer
from dialogkit.retrieval.off_topic import off_topic
from dialogkit.retrieval.trials import Trials
from dialogkit.runtime.sequences import stack_padded

_TOP_MAPS = {"identity": [], "shift": [1], "platt": [0, 1]}
_POOL_SIZES = (5, 20, None)
_OFF_TOPIC_TURNS = 200
_LEAST_UNITS = 50  # however small dev is, the off-topic requests are evidence
_WITHOUT_GOLD = 0.25  # the weight of pools that lack the right reply, against 1 for those that have it
_OFF_TOPIC = 0.25
_STRAY_SHARE = 0.05  # the weight of off-topic requests in fitting `p`


def fit_calibration(scorer: Scorer, trials: Trials) -> Calibration:
    """On pools of several sizes with the right reply, the same without it, and off-topic requests."""
    random = np.random.default_rng(0)
    index = scorer.index(trials.replies)
    scores = trials.score(scorer, index)
    strays = trials.sample(_OFF_TOPIC_TURNS, random, repeat=True)
    strays = replace(strays, contexts=off_topic(strays.contexts, random, held_out=True))
    stray_scores = strays.score(scorer, index)

    whole, won = trials.contests(scorer, index, scores)
    present, absent, stray = [], [], []
    for size in _POOL_SIZES:
        present += trials.contests(scorer, index, scores, size=size)[0]
        absent += trials.contests(scorer, index, scores, gold=False, size=size)[0]
        stray += strays.contests(scorer, index, stray_scores, size=size)[0]

    calibration = Calibration(largest_pool=max(contest.size for contest in whole))
    gold_scores = np.array([own[answer] for own, answer in zip(scores, trials.answers, strict=True)])
    calibration.temperature, calibration.nothing = _fit_softmax(whole, gold_scores, stray)
    shares = np.array([calibration.shares(contest)[0] for contest in whole])
    calibration.top, _ = choose_map(_TOP_MAPS, top_features(shares), won, trials.groups)

    kinds = [
        (contests, weight)
        for contests, weight in ((present, 1), (absent, _WITHOUT_GOLD), (stray, _OFF_TOPIC))
        if contests
    ]
    features = [calibration.match_features(contest) for contests, _ in kinds for contest in contests]
    weights = np.array([weight / len(contests) for contests, weight in kinds for _ in contests])
    fits = np.arange(len(features)) < len(present)
    calibration.fitting = fit_map("match", range(4), np.array(features), fits, max(len(whole), _LEAST_UNITS), weights)
    return calibration


def _fit_softmax(real: list[Contest], gold_scores: np.ndarray, stray: list[Contest]) -> tuple[float, float]:
    """The temperature, and the score of "no reply fits", that make the right answers likeliest."""
    table = stack_padded([contest.rivals for contest in real + stray], fill=-np.inf)
    weights = np.where(np.arange(len(table)) < len(real), 1, _STRAY_SHARE * len(real) / len(stray))
    centre = np.median(gold_scores)

    def loss(parameters: np.ndarray) -> float:
        temperature, nothing = np.exp(parameters[0]), centre + parameters[1]
        totals = np.logaddexp(np.logaddexp.reduce(table / temperature, axis=1), nothing / temperature)
        right = np.append(gold_scores, np.full(len(stray), nothing)) / temperature
        return weights @ (totals - right) + 2 * parameters[0] ** 2  # a weak prior, for a dev split without errors

    log_temperature, offset = minimize(loss, [0, -3], method="L-BFGS-B", bounds=[(-4, 3), (-100, 100)]).x
    return float(np.exp(log_temperature)), float(centre + offset)
