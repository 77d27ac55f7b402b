"""Turns with a pool of candidates and a known right one: what retrievers are scored and calibrated on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dialogkit import progress
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.errors import DialogkitError
from dialogkit.retrieval.confidence import Contest, contest_among
from dialogkit.retrieval.context import Context, Scorer, contexts_of

POOL_SIZE = 100
_CONTEXTS_AT_ONCE = 512


@dataclass
class Trials:
    replies: list[str]  # distinct and sorted, so that nothing can depend on a pool's order
    turns: list[tuple[str, int]]  # dialogue id and turn
    groups: np.ndarray
    contexts: list[Context]
    pools: list[np.ndarray]  # rows of `replies`
    answers: list[int | None]  # positions in the pools
    drawn: bool

    @classmethod
    def of(cls, dialogues: Sequence[Dialogue], unanswered: bool = False, spare: Sequence[str] = ()) -> "Trials":
        """The turns that carry candidates with a known answer, or if `unanswered` any candidates.

        Where those are under a tenth of the turns with replies, each reply is put among 99 others of the split
        instead, made up from `spare` if the split has too few.
        """
        every = [
            (number, dialogue.id, index, turn, context)
            for number, dialogue in enumerate(dialogues)
            for index, (turn, context) in enumerate(zip(dialogue.turns, contexts_of(dialogue), strict=True))
        ]
        listed = [entry for entry in every if entry[3].candidates and (unanswered or entry[3].answer is not None)]
        replied = [entry for entry in every if entry[3].system]
        drawn = 10 * len(listed) < len(replied) and not (unanswered and listed)
        used = replied if drawn else listed
        if not used:
            raise DialogkitError("No turn in the split has a `system` reply, or `candidates` with an `answer`.")
        groups, ids, indices, turns, contexts = zip(*used, strict=True)
        own = {text for turn in turns for text in ([turn.system] if drawn else turn.candidates)}
        replies = sorted(own.union(spare[: 2 * POOL_SIZE] if drawn and len(own) < POOL_SIZE else ()))
        row_of = {text: row for row, text in enumerate(replies)}
        if drawn:
            random, size = np.random.default_rng(0), min(POOL_SIZE, len(replies))
            answers = random.integers(size, size=len(turns)).tolist()
            pools = []
            for turn, answer in zip(turns, answers, strict=True):
                gold, others = row_of[turn.system], random.choice(len(replies) - 1, size - 1, replace=False)
                pools.append(np.insert(others + (others >= gold), answer, gold))
        else:
            pools = [np.array([row_of[text] for text in turn.candidates]) for turn in turns]
            answers = [turn.answer for turn in turns]
        return cls(
            replies, list(zip(ids, indices, strict=True)), np.array(groups), list(contexts), pools, answers, drawn
        )

    def _only(self, kept: Sequence[int]) -> "Trials":
        fields = {name: [getattr(self, name)[i] for i in kept] for name in ("turns", "contexts", "pools", "answers")}
        return replace(self, groups=self.groups[list(kept)], **fields)  # type: ignore[arg-type]

    def answered(self) -> "Trials":
        """The turns whose right candidate is known."""
        return self._only([i for i, answer in enumerate(self.answers) if answer is not None])

    def sample(self, size: int, random: np.random.Generator, repeat: bool = False) -> "Trials":
        """At most `size` of the turns or, with `repeat`, exactly that many."""
        chosen = random.permutation(len(self.pools))[:size]
        return self._only(sorted(np.resize(chosen, size) if repeat else chosen))

    def score(self, scorer: Scorer, index: object = None) -> list[np.ndarray]:
        """Each pool's scores, in its own order."""
        for context in self.contexts:
            context.check_items(scorer.catalogue)
        index = scorer.index(self.replies) if index is None else index
        scores = []
        for start in range(0, len(self.pools), _CONTEXTS_AT_ONCE):
            pools = self.pools[start : start + _CONTEXTS_AT_ONCE]
            scored = scorer.score(self.contexts[start : start + len(pools)], index, [*map(np.unique, pools)])
            scores += [values[rows.searchsorted(pool)] for pool, (rows, values) in zip(pools, scored, strict=True)]
            progress.report("Ranking", len(scores), len(self.pools))
        return scores

    def ranks(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """The rank of each answer, from 1. Ties count against it, except with copies of itself."""
        turns = zip(scores, self.pools, self.answers, strict=True)
        return np.array([1 + np.sum(~(own < own[answer]) & (pool != pool[answer])) for own, pool, answer in turns])

    def contests(
        self, scorer: Scorer, index: object, scores: Sequence[np.ndarray], gold: bool = True, size: int | None = None
    ) -> tuple[list[Contest], np.ndarray]:
        """Each pool's contest, with or without the answer and cut at random to `size`, and whether the answer won."""
        contests, won, random = [], [], np.random.default_rng(0)
        for own, pool, answer in zip(scores, self.pools, self.answers, strict=True):
            rows, first = np.unique(pool, return_index=True)
            others = random.permutation(first[rows != pool[answer]])
            kept = np.append(np.array([answer] * gold, int), others)[:size]
            if len(kept):
                order, contest = contest_among(scorer, index, pool[kept], own[kept], len(kept))
                contests.append(contest)
                won.append(gold and order[0] == 0)
        return contests, np.array(won)
