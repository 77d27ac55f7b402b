"""One turn as the filter reads it: marked tokens, and the mentions in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding

from dialogkit import limits
from dialogkit.corpus.words import Word, loose_key, split_words
from dialogkit.runtime.sequences import as_tokens
from dialogkit.tracking.belief import Exchange
from dialogkit.tracking.filter.lexicon import Lexicon, Reading, Span

BY_USER, CAPITALISED, OPENS_KNOWN, IN_KNOWN, IN_QUANTITY, MARKS = range(6)
TAGS = 3  # the tagger's logits that a token is a value's first, its last, or any part of it
MOST_MENTIONS = 256  # in one turn; past that, those that the tagger rates lowest are not offered as values

_PROPOSALS = 6
_LONGEST_PROPOSAL = 16  # words
_LEAST_TAG = np.log(0.01)
_LEAST_PROPOSAL = np.log(0.002)


class Mention(NamedTuple):
    phrase: str
    rank: int  # which of the phrase's readings this is
    reading: Reading
    by_user: bool
    nested: bool  # inside a longer known phrase or time
    tagged: float  # the tagger's probability that it is a value
    turn: int


@dataclass
class _Utterance:
    text: str
    words: list[Word]
    token_at: np.ndarray  # the token that holds each character
    spans: set[Span]

    def ends(self, span: Span) -> tuple[int, int]:
        return self.token_at[span[0]], self.token_at[span[1] - 1]


class MarkedTurn:
    def __init__(
        self, exchange: Exchange, encoding: Encoding, lexicon: Lexicon, hidden: frozenset[str] = frozenset()
    ) -> None:
        self.tokens = as_tokens(encoding, MARKS)
        self.cues = np.zeros((len(encoding), len(lexicon.slots)), np.float32)  # where a token names a slot
        self.utterances = []
        self._lexicon, self._hidden = lexicon, hidden
        marks, starts = self.tokens[:, 2:], np.array(encoding.offsets)[:, 0]
        speakers = np.array([-1 if speaker is None else speaker for speaker in encoding.sequence_ids])
        marks[:, BY_USER] = speakers == 1
        self.speakers = 1 + marks[:, BY_USER].astype(np.float32)
        for speaker, text in enumerate(exchange):
            own = np.flatnonzero(speakers == speaker)
            if not len(own):
                self.utterances.append(_Utterance("", [], own, set()))
                continue
            words = split_words(text)
            phrases, quantities = lexicon.find(text, words, hidden)
            token_at = own[(starts[own].searchsorted(np.arange(len(text)), "right") - 1).clip(0)]
            utterance = _Utterance(text, words, token_at, phrases | quantities)
            marks[token_at[[word.start for word in words if text[word.start].isupper()]], CAPITALISED] = 1
            for word in words:
                if word.key in lexicon.cues:
                    self.cues[token_at[word.start]] = lexicon.cues[word.key]
            for spans, mark in ((phrases, IN_KNOWN), (quantities, IN_QUANTITY)):
                for first, last in map(utterance.ends, spans):
                    marks[first : last + 1, mark] = 1
                    marks[first, OPENS_KNOWN] |= mark == IN_KNOWN
            self.utterances.append(utterance)

    def mentions(
        self, tags: np.ndarray, turn: int, extra: Sequence[set[Span]] = (set(), set())
    ) -> tuple[list[Mention], np.ndarray]:
        """Known phrases, numbers, times, the tagger's proposals and `extra`, with their first and last tokens."""
        log_p = -np.logaddexp(0, -tags)
        opens, closes, inside = log_p.T.tolist()

        def score(first: int, last: int) -> float:
            return (opens[first] + closes[last] + min(inside[first : last + 1] or [-99])) / 2

        found = []
        for speaker, utterance in enumerate(self.utterances):
            proposed = [(score(*utterance.ends(span)), span) for span in _candidates(utterance, opens, closes)]
            best = sorted(proposed, reverse=True)[:_PROPOSALS]
            spans = utterance.spans | extra[speaker] | {span for rating, span in best if rating > _LEAST_PROPOSAL}
            covering = _covering(utterance.spans)
            for span in sorted(spans):
                phrase = " ".join(utterance.text[slice(*span)].split())
                ends = utterance.ends(span)
                nested = any(a <= span[0] and span[1] <= b and (a, b) != span for a, b in covering)
                readings = self._lexicon.readings(phrase, bool(self._hidden) and loose_key(phrase) in self._hidden)
                tagged = float(np.exp(score(*ends)))
                for rank, reading in enumerate(readings):
                    found.append((Mention(phrase, rank, reading, bool(speaker), nested, tagged, turn), ends))
        if len(found) > MOST_MENTIONS:
            ranked = sorted(range(len(found)), key=lambda i: (found[i][0].by_user, found[i][0].tagged))
            found = [found[i] for i in sorted(ranked[-MOST_MENTIONS:])]
        return [mention for mention, _ in found], np.array([ends for _, ends in found], np.int64).reshape(-1, 2)


def _covering(spans: set[Span]) -> list[Span]:
    """The spans that no other contains."""
    outer: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not outer or span[1] > outer[-1][1]:
            outer.append(span)
    return outer


def _candidates(utterance: _Utterance, opens: list[float], closes: list[float]) -> list[Span]:
    words, token_at = utterance.words, utterance.token_at.tolist()
    firsts = [i for i, word in enumerate(words) if opens[token_at[word.start]] > _LEAST_TAG]
    return [
        (words[first].start, word.end)
        for first in firsts
        for word in words[first : first + _LONGEST_PROPOSAL]
        if closes[token_at[word.end - 1]] > _LEAST_TAG and word.end - words[first].start <= limits.VALUE_CHARS
    ]
