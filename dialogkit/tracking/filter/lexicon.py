"""What a span of text would mean as the value of each slot."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dialogkit.corpus.infer import label_style, parse_quantity
from dialogkit.corpus.matcher import Matcher, said_in_full
from dialogkit.corpus.numbers import find_numbers, parse_number
from dialogkit.corpus.schema import Schema, Slot
from dialogkit.corpus.times import find_times, parse_time
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.corpus.words import Word, loose_key, name_in_words, word_keys

# How a reading fits a slot. ODDS is the log share that the slot's labels give this reading of a time.
KNOWN, NEARLY_KNOWN, KNOWN_ELSEWHERE, NUMBER, TIME, SECOND_READING, ODDS, FITS = range(8)

_NOT_CUES = frozenset(word_keys("a an and are at be by for has if in is it of on or that to user which whether with"))

Span = tuple[int, int]  # characters


class Reading(NamedTuple):
    values: tuple[str, ...]
    picks: np.ndarray  # [slots]: which of `values` it is for each slot, or -1
    fits: np.ndarray  # [slots, FITS]


def _shortened(values: Sequence[str]) -> Iterator[tuple[str, str]]:
    """(short form, value) without the words that many values share: "acorn" for "acorn guest house"."""
    counts = Counter(word for value in values for word in set(word_keys(value)))
    for value in values:
        words = word_keys(value)
        rare = [i for i, word in enumerate(words) if counts[word] < 3]
        for start, end in [(rare[0], rare[-1] + 1), (0, rare[-1] + 1), (0, 2)] if rare else []:
            if end - start < len(words) and len("".join(words[start:end])) >= 4:
                yield " ".join(words[start:end]), value


def _cues(schema: Schema) -> dict[str, np.ndarray]:
    """For each word of a slot's name or description, how strongly it points to each slot."""
    cues: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(schema.slots), np.float32))
    for index, (name, slot) in enumerate(schema.slots.items()):
        for phrase, weight in ((slot.description, 0.6), (name_in_words(name), 1)):
            for word in set(word_keys(phrase)) - _NOT_CUES:
                cues[word][index] = weight
    return {word: weights / np.count_nonzero(weights) ** 0.5 for word, weights in cues.items()}


class _Quantities:
    """Spells numbers or times as one slot's labels do."""

    def __init__(self, slot: Slot) -> None:
        parsed = ((parse_quantity(slot.kind, value), value) for value in reversed(slot.values))
        self.labels = {amount: value for amount, value in parsed if amount is not None}
        self._sorted = sorted(self.labels)
        self.style = label_style(slot.kind, slot.values)[0]

    def spell(self, amount: float) -> str:
        return self.labels.get(amount) or self.style(amount)

    def shares(self, times: Sequence[int]) -> list[float]:
        """How likely each reading of a time is, from the labels near it and a mild preference for daytime."""
        labels = (bisect_right(self._sorted, time + 90) - bisect_left(self._sorted, time - 90) for time in times)
        near = [count + (1 if 420 < time < 1320 else 0.2) for count, time in zip(labels, times, strict=True)]
        return [count / sum(near) for count in near]


class Lexicon:
    def __init__(self, schema: Schema) -> None:
        self.slots = list(schema.slots.values())
        self._known: dict[str, dict[int, str]] = defaultdict(dict)  # loose key -> slot -> value
        self._short: dict[str, dict[int, str]] = defaultdict(dict)
        self._synonyms = set()
        self._spelt = {value_key(value) for slot in self.slots for value in slot.values}
        self._quantities = {i: _Quantities(s) for i, s in enumerate(self.slots) if s.kind in ("number", "time")}
        phrases = []
        for index, slot in enumerate(self.slots):
            own = [] if index in self._quantities else [(value, value) for value in slot.values]
            synonyms = [(phrase, value) for value, others in slot.synonyms.items() for phrase in others]
            synonyms += [(phrase, value) for value in slot.values for phrase in said_in_full(value)]
            short = _shortened(slot.values) if slot.kind == "text" and slot.spelling == "canonical" else []
            self._synonyms |= {(loose_key(phrase), index) for phrase, _ in synonyms}
            for table, pairs in ((self._known, own + synonyms), (self._short, short)):
                for phrase, value in pairs:
                    table[loose_key(phrase)].setdefault(index, value)
                    phrases.append(phrase)
        self._known.pop("", None)
        self._matcher = Matcher(phrases, typos=True)
        self.cues = _cues(schema)
        self.readings = lru_cache(maxsize=8192)(self._readings)

    def find(self, text: str, words: Sequence[Word], hidden: frozenset[str]) -> tuple[set[Span], set[Span]]:
        """The spans of known phrases, and of numbers and times. Phrases whose key is `hidden` count as unknown."""
        phrases = set()
        for (first, last), key in self._matcher.find(words).items():
            if key not in hidden:
                phrases.add(self._widest_spelling(text, words, first, last))
        return phrases, {*find_numbers(text), *find_times(text)} if self._quantities else set()

    def _widest_spelling(self, text: str, words: Sequence[Word], first: int, last: int) -> Span:
        """Take in a "The" or "$" beside a match if that spells a known value."""
        starts = [words[i].start for i in (first - 1, first) if i == first or (i >= 0 and not words[i].key)]
        ends = [words[i].end for i in (last + 1, last) if i == last or (i < len(words) and not words[i].key)]
        spelt = ((start, end) for start in starts for end in ends if value_key(text[start:end]) in self._spelt)
        return next(spelt, (starts[-1], ends[-1]))

    def _readings(self, phrase: str, hidden: bool = False) -> tuple[Reading, ...]:
        """One reading, or two: morning or afternoon; a slip for a known name, or a new name."""
        exact = "" if hidden else loose_key(phrase)
        corrected = "" if hidden else "".join(map(self._matcher.correct, word_keys(phrase)))
        known = self._known.get(exact, {})
        near = self._short.get(corrected, {}) | self._short.get(exact, {}) | self._known.get(corrected, {})
        elsewhere = next((value for i, value in (known or near).items() if self.slots[i].kind == "text"), None)
        options = [
            self._quantity_options(index, phrase)
            if index in self._quantities and index not in known
            else self._phrase_options(index, phrase, known.get(index), near.get(index), elsewhere)
            for index in range(len(self.slots))
        ]
        readings = []
        for rank in range(max(map(len, options))):
            values: dict[str, int] = {}
            picks, fits = np.full(len(options), -1), np.zeros((len(options), FITS), np.float32)
            fits[:, SECOND_READING] = rank
            for index, option in enumerate(options):
                for value, fit in option[rank : rank + 1]:
                    picks[index] = values.setdefault(value, len(values))
                    for feature, amount in fit.items():
                        fits[index, feature] = amount
            readings.append(Reading(tuple(values), picks, fits))
        return tuple(readings)

    def _phrase_options(
        self, index: int, phrase: str, known: str | None, near: str | None, elsewhere: str | None
    ) -> list[tuple[str, dict[int, float]]]:
        slot = self.slots[index]
        canonical = slot.kind == "choice" or slot.spelling == "canonical"
        if known:
            is_synonym = known == DONTCARE or (loose_key(phrase), index) in self._synonyms
            if is_synonym or value_key(known) == value_key(phrase):
                return [(known, {KNOWN: 1})]
            if slot.kind == "choice":  # "glass" and "glasses", or "5%" and "$5", share a loose key
                return [(phrase if value_key(phrase) in map(value_key, slot.values) else known, {KNOWN: 1})]
            return [(value, {KNOWN: 1}) for value in ((known, phrase) if canonical else (phrase, known))]
        if slot.kind == "choice":
            return [(near, {NEARLY_KNOWN: 1})] if near else []
        if near:
            options: list[tuple[str, dict[int, float]]] = [(near, {NEARLY_KNOWN: 1}), (phrase, {})]
            return options if canonical else options[::-1]
        if elsewhere and canonical and loose_key(elsewhere) != loose_key(phrase):
            return [(elsewhere, {KNOWN_ELSEWHERE: 1}), (phrase, {})]
        return [(phrase, {KNOWN_ELSEWHERE: bool(elsewhere)})]

    def _quantity_options(self, index: int, phrase: str) -> list[tuple[str, dict[int, float]]]:
        slot, quantities = self.slots[index], self._quantities[index]
        number = parse_number(phrase)
        times = parse_time(phrase, bare=True) if slot.kind == "time" else ()
        fit: dict[int, float] = {NUMBER: number is not None, TIME: bool(parse_time(phrase))}
        if slot.spelling == "typed":
            return [(phrase, fit)]
        if slot.kind == "number":
            return [] if number is None else [(quantities.spell(number), fit | {KNOWN: number in quantities.labels})]
        shares = zip(times, quantities.shares(times), strict=True)
        return [(quantities.spell(time), fit | {ODDS: math.log(share)}) for time, share in shares]
