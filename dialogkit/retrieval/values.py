"""A catalogue's attribute values, and where a text mentions them."""

import itertools
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from dialogkit.corpus.corpus import Catalogue
from dialogkit.corpus.matcher import Matcher, said_in_full
from dialogkit.corpus.words import loose_key, split_words, word_keys

_MOST_ATTRIBUTES = 32  # that get features of their own; the others share one set
_MOST_VALUE_WORDS = 8  # longer values are descriptions, which a reply does not quote


class Parsed(NamedTuple):
    text: str
    masked: str  # with identifying values and figures replaced by what they are
    values: tuple[str, ...]  # the loose keys of the catalogue values and figures that it mentions
    words: tuple[str, ...]  # the loose keys of its words, and of its pairs of words as typed


def describe_attributes(catalogue: Catalogue) -> dict[str, bool]:
    """The commonest attributes, and for each whether its values only identify, as a price or a brand does.

    Those are masked in the encoder's text: what counts is whether they are this item's, not what they are.
    """
    values: dict[str, list[str]] = defaultdict(list)
    for item in catalogue.values():
        for name, held in item.items():
            values[name] += held
    common = sorted(values, key=lambda name: (-len(values[name]), name))[:_MOST_ATTRIBUTES]

    def identifies(held: list[str]) -> bool:
        return sum(not value.islower() for value in held) > len(held) / 2 and len(set(held)) > 8

    return {name: identifies(values[name]) for name in common}


class ValueFinder:
    def __init__(self, catalogue: Catalogue, attributes: dict[str, bool]) -> None:
        self._numbers = {name: number for number, name in enumerate(attributes)}
        self._masks = [name.replace("_", " ") if hide else "" for name, hide in attributes.items()]
        self.unlisted, self.figure, self.attributes = (len(attributes), len(attributes) + 1, len(attributes) + 2)
        self._masks += ["", "number" if any(attributes.values()) else ""]
        self._catalogue = catalogue
        counts = Counter((name, value) for item in catalogue.values() for name, held in item.items() for value in held)
        self._attribute_of: dict[str, int] = {}
        self._key_of: dict[str, str] = {}
        phrases = []
        for (name, value), _ in sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])):
            if 0 < len(word_keys(value)) <= _MOST_VALUE_WORDS:
                self._attribute_of.setdefault(loose_key(value), self._numbers.get(name, self.unlisted))
                for phrase in (value, *said_in_full(value)):
                    self._key_of.setdefault(loose_key(phrase), loose_key(value))
                    phrases.append(phrase)
        self._matcher = Matcher(phrases)
        self.parse = lru_cache(maxsize=2**15)(self._parse)
        self.held = lru_cache(maxsize=2**12)(self._held)

    @property
    def signature(self) -> object:
        """Everything that `parse` depends on."""
        return self._masks, self._attribute_of, self._key_of

    def attribute(self, key: str) -> int:
        return self._attribute_of.get(key, self.figure)

    def _held(self, item: str | None) -> frozenset[str]:
        """The keys of an item's values."""
        attributes = {} if item is None else self._catalogue[item]
        return frozenset(loose_key(value) for held in attributes.values() for value in held) & self._attribute_of.keys()

    def _parse(self, text: str) -> Parsed:
        words = split_words(text)
        spans = [(start, end, self._key_of[key]) for start, end, key in self._matcher.find_longest(words)]
        taken = {at for start, end, _ in spans for at in range(start, end)}
        spans += [word for word in words if text[word.start].isdigit() and word.start not in taken]
        masked = text
        for start, end, key in sorted(spans, reverse=True):
            masked = masked[:start] + (self._masks[self.attribute(key)] or text[start:end]) + masked[end:]
        typed = ["", *(text[word.start : word.end] for word in words), ""]
        pairs = (f"{first} {second}" for first, second in itertools.pairwise(typed))
        keys = (word.key for word in words if word.key)
        return Parsed(
            text, masked, tuple(dict.fromkeys(key for *_, key in spans)), tuple(dict.fromkeys([*keys, *pairs]))
        )
