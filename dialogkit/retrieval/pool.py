"""A pool of replies. Scorers see each distinct text once and in sorted order, so the pool's own order is moot."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dialogkit.corpus.pools import Replies
from dialogkit.retrieval.context import Scorer


class Places:
    """Where in a list of replies each row of a scorer's index stands."""

    def __init__(self, replies: Replies, row_of: dict[str, int]) -> None:
        self.replies = replies
        rows = np.array([row_of[text] for text in replies.texts])
        self._positions = np.argsort(rows, kind="stable")
        self._sorted = rows[self._positions]
        self.rows = self._sorted[np.diff(self._sorted, prepend=-1) > 0]

    def entries(self, row: int) -> Iterator[dict[str, Any]]:
        for position in map(int, self._positions[slice(*self._sorted.searchsorted([row, row + 1]))]):
            id_ = {} if self.replies.ids is None else {"id": self.replies.ids[position]}
            yield {"index": position, **id_, "text": self.replies.texts[position]}


class Pool:
    """Replies that one retriever has encoded, ready for many requests."""

    def __init__(self, scorer: Scorer, replies: Replies, cache: bool) -> None:
        distinct = sorted(set(replies.texts))
        self.scorer, self.replies = scorer, replies
        self.places = Places(replies, {text: row for row, text in enumerate(distinct)})
        self.index = scorer.index(distinct, cache)
