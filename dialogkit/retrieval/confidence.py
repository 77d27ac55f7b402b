"""From a pool's scores to each reply's probability, and to whether any reply fits."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from dialogkit.calibration.maps import ConfidenceMap, logit
from dialogkit.retrieval.context import Alike, Scorer

_MOST_GROUPS = 24
_BEYOND_FITTED = 0.3  # the bar for a match rises with the pool, but more slowly past the sizes that were fitted


@dataclass
class Contest:
    """A pool's scores, best first, in which near-duplicates count once and so do not dilute each other."""

    scores: np.ndarray
    counted: np.ndarray  # false for a near-duplicate of a better reply
    size: int  # of the whole pool

    @classmethod
    def of(cls, scores: np.ndarray, alike: Alike, size: int) -> "Contest":
        counted, open_ = np.ones(len(scores), bool), np.ones(len(scores), bool)
        for _ in range(_MOST_GROUPS):
            if not open_[leader := int(open_.argmax())]:
                break
            open_[leader] = False
            same = alike(leader) & open_
            counted[same] = open_[same] = False
        return cls(scores.astype(np.float64), counted, size)

    @property
    def rivals(self) -> np.ndarray:
        return self.scores[self.counted]


class Calibration(BaseModel):
    """The defaults suit the untrained encoder's scores, and are not fitted."""

    temperature: float = 1.5
    nothing: float = -6  # the score of "no reply fits"
    top: ConfidenceMap = ConfidenceMap()
    fitting: ConfidenceMap = ConfidenceMap(weights=[0, 5, 0, 0])
    largest_pool: int = 1  # that was fitted on

    def shares(self, contest: Contest) -> np.ndarray:
        rivals = np.append(contest.rivals, self.nothing)
        return np.exp(contest.scores / self.temperature - np.logaddexp.reduce(rivals / self.temperature))

    def probabilities(self, contest: Contest) -> np.ndarray:
        """That each reply, or a near-duplicate of it, is the right one."""
        shares = self.shares(contest)
        top = self.top(top_features(shares[:1]))[0]
        others = shares * min((1 - top) / max(1 - shares[0], 1e-9), top / max(shares[0], 1e-300))
        leading = ~contest.counted & (np.cumsum(contest.counted) == 1)  # copies of the best, ahead of any rival
        leading[0] = True
        return np.where(leading, shares * top / max(shares[0], 1e-300), others)

    def match_features(self, contest: Contest) -> list[float]:
        best = contest.scores[0]
        spread = np.logaddexp.reduce(contest.rivals[:_MOST_GROUPS] - best)
        beyond = np.log(max(contest.size / self.largest_pool, 1))
        return [best, 1, spread, np.log(min(contest.size, self.largest_pool)) + _BEYOND_FITTED * beyond]

    def match(self, contest: Contest) -> float:
        """The probability that the pool holds a reply that fits."""
        return float(self.fitting(np.array(self.match_features(contest))))


def top_features(shares: np.ndarray) -> np.ndarray:
    return np.stack([logit(shares), np.ones(len(shares))], -1)


def contest_among(
    scorer: Scorer, index: object, rows: np.ndarray, scores: np.ndarray, size: int
) -> tuple[np.ndarray, Contest]:
    """The order of `rows`, best first, and their contest. Ties go to the lower row, whatever the pool's order."""
    order = np.lexsort((rows, -scores))
    return order, Contest.of(scores[order], scorer.alike(index, rows[order]), size)
