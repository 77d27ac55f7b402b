"""What a dialogue has brought up so far: recent mentions, and a belief column for each value."""

from typing import NamedTuple

import numpy as np

from dialogkit.corpus.schema import Schema
from dialogkit.corpus.values import value_key
from dialogkit.tracking.belief import Columns
from dialogkit.tracking.filter.layout import Layout
from dialogkit.tracking.filter.lexicon import FITS
from dialogkit.tracking.filter.turns import Mention

REMEMBERED = 32  # mentions from earlier turns
AGES = 7
TRAITS = AGES + 3

_AGE_BUCKET = (0, 1, 2, 3, 4, 4, 5, 5, 6)


class Offer(NamedTuple):
    """The mentions that a turn can point to. The first is a blank, so that there is always one."""

    traits: np.ndarray  # [mentions, TRAITS]
    fits: np.ndarray  # [mentions, slots, FITS]
    targets: np.ndarray  # [mentions, slots]: the column that pointing gives mass to, or -1


class Vocabulary:
    """The columns that every dialogue starts with, and which slots may hold a value."""

    def __init__(self, schema: Schema, layout: Layout) -> None:
        self.columns = layout.columns()
        self._open = np.array([slot.kind != "choice" for slot in schema.slots.values()], np.float32)
        self._listed: dict[str, np.ndarray] = {key: np.ones_like(self._open) for key in list(self.columns)[:2]}
        for index, slot in enumerate(schema.slots.values()):
            for value in slot.values if slot.kind == "choice" else []:
                self._listed.setdefault(value_key(value), self._open.copy())[index] = 1
        self.allowed = self.allow(list(self.columns))

    def allow(self, keys: list[str]) -> np.ndarray:
        """[slots, keys]: 1 where the slot may hold the value."""
        rows = np.array([self._listed.get(key, self._open) for key in keys], np.float32)
        return rows.reshape(len(keys), len(self._open)).T


class Memory:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.columns: Columns = vocabulary.columns  # replaced and never changed, as beliefs refer to it
        self.typed: dict[str, str] = {}  # the spelling of each column past the vocabulary's
        self.allowed = vocabulary.allowed
        self.mentions: list[Mention] = []
        self.turn = 0

    def admit(self, values: list[str]) -> None:
        """Give each value a column if it has none."""
        new = {key: value for value in reversed(values) if (key := value_key(value)) not in self.columns}
        if new:
            new = dict(reversed(new.items()))
            self.columns = self.columns | {key: column for column, key in enumerate(new, len(self.columns))}
            self.typed = self.typed | new
            self.allowed = np.concatenate([self.allowed, self._vocabulary.allow(list(new))], axis=1)

    def keep_only(self, values: list[str]) -> None:
        self.columns, self.typed, self.allowed = self._vocabulary.columns, {}, self._vocabulary.allowed
        self.admit(values)

    def offer(self, new: list[Mention]) -> Offer:
        """Take in a turn's mentions, offer them after the remembered ones, and move on to the next turn."""
        mentions = self.mentions + new
        values = [value for mention in mentions for value in mention.reading.values]
        self.admit(values)
        slots = len(self.allowed)
        traits = np.zeros((1 + len(mentions), TRAITS), np.float32)
        fits = np.zeros((1 + len(mentions), slots, FITS), np.float32)
        targets = np.full((1 + len(mentions), slots), -1)
        if mentions:
            ages = [_AGE_BUCKET[min(self.turn - mention.turn, len(_AGE_BUCKET) - 1)] for mention in mentions]
            traits[np.arange(1, len(traits)), ages] = 1
            traits[1:, AGES:] = [(mention.by_user, mention.nested, mention.tagged) for mention in mentions]
            fits[1:] = [mention.reading.fits for mention in mentions]
            columns = np.array([self.columns[value_key(value)] for value in values])
            firsts = np.cumsum([0, *(len(mention.reading.values) for mention in mentions[:-1])])
            picks = np.array([mention.reading.picks for mention in mentions])
            targets[1:] = np.where(picks < 0, -1, columns[firsts[:, None] + picks])
        self.mentions = mentions[-REMEMBERED:]
        self.turn += 1
        return Offer(traits, fits, targets)
