"""Grounding features: how what a reply mentions relates to the item, the user's words and the dialogue."""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dialogkit.retrieval.context import Context
from dialogkit.retrieval.grounded.style import STYLES, style_of
from dialogkit.retrieval.values import Parsed, ValueFinder

# Whose a mentioned value is. OWN_SAID: the item's, and the assistant has said it before. UNKNOWN: no item is given.
OTHER, EARLIER, OWN, OWN_SAID, ASKED, OWN_ASKED, ASKED_BEFORE, OWN_ASKED_BEFORE, UNKNOWN, RELATIONS = range(10)
PRIOR = np.array([-1, -0.5, 1, 0.5, 0.5, 1, 0, 1, 0], np.float32)  # what a mention of each is worth before training
_PER_ATTRIBUTE = RELATIONS + 1  # and the share of the item's values of the attribute that the reply lists
_SOURCES = 4  # of shared words: the request, the last reply, the user's and the assistant's earlier turns
_OVERLAPS = 2 * 2 * _SOURCES + 2
_BUCKETS = 2**20


def feature_sizes(attributes: int) -> tuple[int, int]:
    """How many features a (context, reply) pair has, and a context alone."""
    return (attributes + 1) * _PER_ATTRIBUTE + _OVERLAPS + 2 * STYLES, 3 * attributes + 5 + STYLES


def _hash(terms: Iterable[str]) -> list[int]:
    """Words and pairs of words as numbers, the pairs' odd, so that a model stores none of its training text."""
    return [zlib.crc32(term.encode(errors="replace")) % _BUCKETS & ~1 | (" " in term) for term in terms]


def count_terms(replies: Sequence[Parsed]) -> dict[str, list[int]]:
    counts = Counter(term for reply in replies for term in set(_hash(reply.words)))
    common = {term: count for term, count in sorted(counts.items()) if count > 1}
    return {"replies": [len(replies)], "terms": list(common), "counts": list(common.values())}


@dataclass
class Ragged:
    """Lists of numbers, end to end."""

    entries: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Ragged":
        entries = np.fromiter((entry for entries in lists for entry in entries), np.int32)
        return cls(entries, np.cumsum([0, *map(len, lists)]))

    def take(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The entries of some lists, and for each the position in `rows` of its list."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        owners = np.repeat(np.arange(len(rows)), sizes)
        return self.entries[np.arange(len(owners)) + (self.starts[rows] - np.cumsum(sizes) + sizes)[owners]], owners


@dataclass
class Mentions:
    """What each of some replies mentions."""

    keys: dict[str, int]  # a number for each value that any of them mentions
    attributes: np.ndarray  # by that number
    values: Ragged
    terms: Ragged
    styles: np.ndarray


class Grounding:
    def __init__(self, finder: ValueFinder, counts: dict[str, list[int]]) -> None:
        self.finder = finder
        (replies,) = counts["replies"]
        self._rarity = np.ones(_BUCKETS, np.float32)
        self._rarity[counts["terms"]] = 1 - np.log(counts["counts"]) / math.log(replies + 2)

    def mentions(self, replies: Sequence[Parsed]) -> Mentions:
        keys: dict[str, int] = {}
        values = Ragged.of([[keys.setdefault(key, len(keys)) for key in reply.values] for reply in replies])
        attributes = np.array([self.finder.attribute(key) for key in keys], np.int64)
        terms = Ragged.of([_hash(reply.words) for reply in replies])
        return Mentions(keys, attributes, values, terms, np.array([style_of(r.text) for r in replies], np.float32))

    def of_context(self, context: Context) -> np.ndarray:
        """Per attribute: how many values the item has, and whether the request names one that it has or lacks."""
        finder, held = self.finder, self.finder.held(context.item)
        table = np.zeros((3, finder.attributes), np.float32)
        table[0] = np.sqrt(self._held_counts(context)) / 2
        for key in finder.parse(context.request).values:
            table[1 + (key in held), finder.attribute(key)] = 1
        changed, earlier = item_changed(context), context.earlier_items
        flags = [context.item is not None, changed, changed and context.item in earlier, not context.history]
        return np.concatenate([table.ravel(), [*flags, len(context.history) / 8], _habits(context)], dtype=np.float32)

    def _held_counts(self, context: Context) -> np.ndarray:
        attributes = [self.finder.attribute(key) for key in self.finder.held(context.item)]
        return np.bincount(np.array(attributes, int), minlength=self.finder.attributes)

    def relations(self, context: Context, mentions: Mentions) -> np.ndarray:
        """For each value in `mentions`, whose it is."""
        finder, history = self.finder, context.history

        def marked(groups: Iterable[Iterable[str]]) -> np.ndarray:
            mask = np.zeros(len(mentions.keys), bool)
            mask[[mentions.keys[key] for keys in groups for key in keys if key in mentions.keys]] = True
            return mask

        own, earlier = marked([finder.held(context.item)]), marked(map(finder.held, context.earlier_items))
        asked, before, said = (
            marked(finder.parse(text).values for text in texts)
            for texts in ([context.request], history[-2::-2], history[::-2])
        )
        unasked = np.where(own, OWN + said, np.where(earlier | said, EARLIER, OTHER if context.item else UNKNOWN))
        return np.where(asked, ASKED + own, np.where(before, ASKED_BEFORE + own, unasked))

    def of_pairs(self, context: Context, mentions: Mentions, rows: np.ndarray) -> np.ndarray:
        """[rows, pair features]"""
        finder, size = self.finder, len(rows)
        values, owners = mentions.values.take(rows)
        cells = (owners * finder.attributes + mentions.attributes[values]) * _PER_ATTRIBUTE
        cells += self.relations(context, mentions)[values]
        table = np.bincount(cells, minlength=size * finder.attributes * _PER_ATTRIBUTE).astype(np.float32)
        table = table.reshape(size, finder.attributes, _PER_ATTRIBUTE)
        listed = table[..., OWN] + table[..., OWN_SAID] + table[..., OWN_ASKED] + table[..., OWN_ASKED_BEFORE]
        table[..., RELATIONS] = listed / np.maximum(self._held_counts(context), 1)
        counts = np.sqrt(np.concatenate([table.sum(1), table.reshape(size, -1)], 1))
        styles = mentions.styles[rows]
        return np.concatenate(
            [counts, self._overlaps(context, mentions.terms, rows), styles, styles * _habits(context)], 1
        )

    def _overlaps(self, context: Context, terms: Ragged, rows: np.ndarray) -> np.ndarray:
        """Rare words, and pairs of words, that a reply shares with each source: in all, and as a share of its own."""
        entries, owners = terms.take(rows)
        rarity, cells, history = self._rarity[entries], 2 * owners + (entries & 1), context.history
        sums = [np.bincount(cells, rarity, 2 * len(rows))]
        seen = np.zeros(_BUCKETS, np.uint8)
        for bit, texts in enumerate(([context.request], history[-1:], history[-2::-2], history[::-2])):
            seen[_hash(term for text in texts for term in self.finder.parse(text).words)] |= 1 << bit
        hits = np.flatnonzero(seen[entries])
        found, cells, rarity = seen[entries[hits]], cells[hits], rarity[hits]
        sums += [np.bincount(cells, rarity * (found >> bit & 1), 2 * len(rows)) for bit in range(_SOURCES)]
        whole, *shared = (total.reshape(-1, 2) for total in sums)
        shares = [part / (whole + 0.1) for part in shared]
        return np.concatenate([np.log1p(whole) / 2, *map(np.log1p, shared), *shares], 1, dtype=np.float32)


def _habits(context: Context) -> np.ndarray:
    """The style of the assistant's earlier replies."""
    styles = np.array([style_of(text) for text in context.history[::-2] if text], np.float32).reshape(-1, STYLES)
    return styles.sum(0) / (len(styles) + 0.5)


def item_changed(context: Context) -> bool:
    return bool(context.earlier_items) and context.earlier_items[-1] != context.item
