"""A response retriever with its catalogue and calibration."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from dialogkit import limits
from dialogkit.corpus.catalogue import as_item, read_catalogue
from dialogkit.corpus.dialogue import Dialogue, as_dialogue, check_utterance
from dialogkit.corpus.pools import Replies, read_pool
from dialogkit.errors import DialogkitError, located
from dialogkit.registry.folder import CALIBRATION, ModelFolder
from dialogkit.retrieval.confidence import Calibration, contest_among
from dialogkit.retrieval.context import MOST_EARLIER_ITEMS, MOST_HISTORY, Context, Scorer, contexts_of
from dialogkit.retrieval.pool import Places, Pool
from dialogkit.retrieval.scorers import load_scorer, pretrained_scorer
from dialogkit.training.settings import DEFAULT_ENCODER

_TURNS_AT_ONCE = 128
_MOST_SHORTLISTED = 100  # when more replies than this are asked for, a large pool is scored in full


@dataclass
class Ranking:
    """`ranking` is best first: {"index", "text", "score", "p"}, and "id" if the pool has ids."""

    match: bool  # false when no reply is likely to fit
    ranking: list[dict[str, Any]]
    dialogue: str | None = None
    turn: int | None = None

    def to_dict(self) -> dict[str, Any]:
        names = ("dialogue", "turn", "match", "ranking")
        return {name: value for name in names if (value := getattr(self, name)) is not None}


PoolSource = Pool | Replies | str | Path | Sequence[str]


class Retriever:
    """Get one from `dialogkit.load` or `dialogkit.train_retriever`. Threads may share it."""

    def __init__(self, scorer: Scorer, calibration: Calibration, name: str, folder: ModelFolder | None = None) -> None:
        self.scorer, self.calibration, self.name, self.folder = scorer, calibration, name, folder

    @classmethod
    def open(cls, folder: ModelFolder, grounding: bool | None = None) -> "Retriever":
        if grounding is not None and folder.config.settings["arch"] != "multi-attentive":
            raise DialogkitError(
                f"Only a multi-attentive model has a grounding score to switch, and {folder.name} is not one."
            )
        return cls(
            load_scorer(folder, grounding), Calibration.model_validate(folder.data(CALIBRATION)), folder.name, folder
        )

    @classmethod
    def pretrained(cls, encoder: str = DEFAULT_ENCODER) -> "Retriever":
        """An encoder that has had no training here. Its `p` and `match` are rough."""
        return cls(pretrained_scorer(encoder), Calibration(), f"{encoder} (untrained)")

    def with_items(self, items: str | Path | Mapping[str, Mapping[str, Any]]) -> "Retriever":
        """This retriever with catalogue rows added or replaced: a file, or attributes by id."""
        if isinstance(items, str | Path):
            added = read_catalogue(Path(items))
        else:
            with located("Items"):
                added = {str(id_): as_item(item) for id_, item in items.items()}
        changed = copy.copy(self)
        changed.scorer = self.scorer.with_catalogue(self.scorer.catalogue | added)
        return changed

    def pool(self, replies: PoolSource, cache: bool = True) -> Pool:
        """Encode a pool file or a list of replies. With `cache`, replies met before are read from disk."""
        if isinstance(replies, Pool):
            return replies if replies.scorer is self.scorer else self.pool(replies.replies, cache)
        if isinstance(replies, str | Path):
            replies = read_pool(Path(replies))
        if isinstance(replies, Replies):
            return Pool(self.scorer, replies, cache)
        with located("Pool"):
            if not 0 < len(replies) <= limits.POOL_REPLIES:
                raise ValueError(f"it must have from 1 to {limits.POOL_REPLIES:,} replies, not {len(replies):,}.")
            return Pool(self.scorer, Replies([check_utterance(text) for text in replies], None), cache)

    def rank(
        self,
        request: str,
        pool: PoolSource,
        *,
        history: Sequence[str] = (),
        item: str | int | None = None,
        earlier_items: Sequence[str | int] = (),
        top: int = 5,
    ) -> Ranking:
        """The `top` replies to a request. `history` is oldest first, by turns, and ends with the assistant."""
        with located("Request"):
            if isinstance(history, str):
                raise ValueError("`history` is a list of utterances, not one string.")
            said = tuple(map(check_utterance, history[-MOST_HISTORY:]))
            earlier = tuple(map(str, earlier_items[-MOST_EARLIER_ITEMS:]))
            context = Context(check_utterance(request), said, None if item is None else str(item), earlier)
        context.check_items(self.scorer.catalogue)
        return self._rank([context], self.pool(pool), top)[0]

    def rank_dialogues(
        self, dialogues: Iterable[Dialogue | Mapping[str, Any]], pool: PoolSource | None = None, top: int = 5
    ) -> Iterator[Ranking]:
        """Every turn against `pool` or, without one, each turn that has `candidates` against those."""
        shared = None if pool is None else self.pool(pool)
        turns = self._turns(dialogues, need_candidates=shared is None)
        while batch := list(islice(turns, _TURNS_AT_ONCE)):
            contexts = [context for *_, context in batch]
            if shared:
                rankings = self._rank(contexts, shared, top)
            else:
                rankings = self._rank_candidates(
                    contexts, [d.turns[turn].candidates or [] for d, turn, _ in batch], top
                )
            for (dialogue, turn, _), ranking in zip(batch, rankings, strict=True):
                ranking.dialogue, ranking.turn = dialogue.id, turn
                yield ranking

    def _turns(
        self, dialogues: Iterable[Dialogue | Mapping[str, Any]], need_candidates: bool
    ) -> Iterator[tuple[Dialogue, int, Context]]:
        for dialogue in map(as_dialogue, dialogues):
            # With no catalogue, there is nothing to know about an item.
            for turn, context in enumerate(contexts_of(dialogue, with_items=bool(self.scorer.catalogue))):
                with located(f"Dialogue {dialogue.id}, turn {turn}"):
                    context.check_items(self.scorer.catalogue)
                if dialogue.turns[turn].candidates or not need_candidates:
                    yield dialogue, turn, context

    def _rank(self, contexts: list[Context], pool: Pool, top: int) -> list[Ranking]:
        return self._rank_each(
            contexts, [pool.places] * len(contexts), pool.index, top, exhaustive=top > _MOST_SHORTLISTED
        )

    def _rank_candidates(self, contexts: list[Context], candidates: list[list[str]], top: int) -> list[Ranking]:
        distinct = sorted({text for texts in candidates for text in texts})
        row_of = {text: row for row, text in enumerate(distinct)}
        places = [Places(Replies(texts, None), row_of) for texts in candidates]
        return self._rank_each(contexts, places, self.scorer.index(distinct), top, exhaustive=True)

    def _rank_each(
        self, contexts: list[Context], pools: list[Places], index: Any, top: int, exhaustive: bool
    ) -> list[Ranking]:
        if top < 1:
            raise DialogkitError(f"The number of replies to return must be at least 1, not {top}.")
        rankings = []
        scored = self.scorer.score(contexts, index, [places.rows for places in pools] if exhaustive else None)
        for places, (rows, scores) in zip(pools, scored, strict=True):
            order, contest = contest_among(self.scorer, index, rows, scores, len(places.rows))
            best = zip(rows[order], contest.scores, self.calibration.probabilities(contest), strict=True)
            entries = (
                entry | {"score": round(float(score), 4), "p": round(float(p), 6)}
                for row, score, p in best
                for entry in places.entries(row)
            )
            rankings.append(Ranking(self.calibration.match(contest) >= 0.5, list(islice(entries, top))))
        return rankings
