"""Odd words and slips that are nobody's value. Without them, a tracker takes any odd word for a new name."""

import re

import numpy as np

from dialogkit.corpus.words import loose_key, word_keys
from dialogkit.tracking.augment.swapping import Swapper, pick
from dialogkit.tracking.lessons import Lesson


def add_strays(lesson: Lesson, swapper: Swapper, rate: float, random: np.random.Generator) -> Lesson:
    """In each turn of the user, with probability `rate`, misspell or replace a word that is in no value."""
    values = {key for value in lesson.holders() for key in word_keys(value)}
    exchanges = []
    for reply, user in lesson.exchanges:
        words = list(re.finditer(r"\b[a-z]{4,}\b", user)) if random.random() < rate else []
        if len(words) > 1 and (free := [word for word in words if loose_key(word[0]) not in values]):
            found = pick(random, free)
            word, at = found[0], random.integers(1, len(found[0]) - 1)
            slips = [word[:at] + word[at + 1] + word[at] + word[at + 2 :], word[:at] + word[at + 1 :]]
            stray = pick(random, slips) if random.random() < 0.4 else pick(random, swapper.words)
            user = user[: found.start()] + stray + user[found.end() :]
        exchanges.append((reply, user))
    return Lesson(exchanges, lesson.states, lesson.soft)
