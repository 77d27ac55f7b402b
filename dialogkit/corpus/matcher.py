"""Find known phrases in text."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from dialogkit.corpus.words import Word, word_keys

_SHORTEST_CORRECTED = 5
_LONGEST_CORRECTED = 30
_SAID_IN_FULL = {"XS": ["extra small"], "S": ["small"], "M": ["medium"], "L": ["large"], "XL": ["extra large"]}
_SAID_IN_FULL |= {"XXL": ["extra extra large", "2XL"]}


def said_in_full(value: str) -> list[str]:
    """What people say for a value that is a common abbreviation."""
    return _SAID_IN_FULL.get(value, [])


def _without_a_letter(key: str) -> list[str]:
    if not _SHORTEST_CORRECTED <= len(key) <= _LONGEST_CORRECTED or not key.isalpha():
        return []
    return [key, *(key[:i] + key[i + 1 :] for i in range(1, len(key)))]


class Matcher:
    """Finds every occurrence of a set of phrases by loose key, and with `typos` also one letter off."""

    def __init__(self, phrases: Iterable[str], typos: bool = False) -> None:
        split = [keys for phrase in phrases if (keys := word_keys(phrase))]
        self._keys = sorted({"".join(keys) for keys in split})
        self._words = dict.fromkeys(word for keys in split for word in keys) if typos else {}
        self._near = {near: word for word in reversed(self._words) for near in _without_a_letter(word)}
        self.correct = lru_cache(maxsize=2**14)(self._correct)

    def _correct(self, key: str) -> str:
        """The known word that a word's key is a slip for, or the key itself."""
        if key in self._words:
            return key
        return next((self._near[near] for near in _without_a_letter(key) if near in self._near), key)

    def find(self, words: Sequence[Word]) -> dict[tuple[int, int], str]:
        """The key of the phrase at each (first word, last word). Matches may overlap."""
        keys = [word.key for word in words]
        corrected = [self.correct(key) for key in keys] if self._near else keys
        return (dict(self._scan(corrected)) if corrected != keys else {}) | dict(self._scan(keys))

    def find_longest(self, words: Sequence[Word]) -> list[tuple[int, int, str]]:
        """(start, end, key) of matches that do not overlap, in characters from left to right."""
        spans: list[tuple[int, int, str]] = []
        for (first, last), key in sorted(self.find(words).items(), key=lambda m: (m[0][0], -m[0][1])):
            if not spans or words[first].start >= spans[-1][1]:
                spans.append((words[first].start, words[last].end, key))
        return spans

    def _scan(self, keys: list[str]) -> Iterator[tuple[tuple[int, int], str]]:
        for first, opening in enumerate(keys):
            joined = ""
            for last in range(first, len(keys) if opening else 0):
                if not keys[last]:
                    continue
                joined += keys[last]
                at = bisect_left(self._keys, joined)
                if at == len(self._keys) or not self._keys[at].startswith(joined):
                    break
                if self._keys[at] == joined:
                    yield (first, last), joined


def whole_value(text: str, start: int, end: int, value: str) -> tuple[int, int]:
    """Widen a match to take in a "The" or "$", if the text has `value` there to the letter."""
    for at in range(max(end - len(value), 0), start + 1):
        if text[at : at + len(value)].lower() == value.lower():
            return at, at + len(value)
    return start, end
