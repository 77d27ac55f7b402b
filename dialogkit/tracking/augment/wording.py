"""How users refer to slots."""

from collections.abc import Iterable

import numpy as np

from dialogkit.corpus.words import name_in_words
from dialogkit.tracking.augment.swapping import Swapper


def could_hold(swapper: Swapper, name: str, like: str) -> bool:
    """Whether a value of the slot `like` might be meant for the slot `name`."""
    one, other = swapper.slots[name], swapper.slots[like]
    return one.kind == other.kind and (one.kind in ("number", "time") or not set(one.values).isdisjoint(other.values))


def words_for(name: str, swapper: Swapper, among: Iterable[str], random: np.random.Generator) -> str:
    """What a user might call a slot, leaving out its domain only where that is unambiguous `among` some slots."""
    words = name_in_words(name).split()
    described = swapper.slots[name].description.lower().removeprefix("the ").split()
    words = described if 0 < len(described) <= 5 and random.random() < 0.6 else words
    short = words[random.integers(len(words)) :]
    others = (f"{other} {swapper.slots[other].description}".lower() for other in among if other != name)
    return " ".join(words if any(all(word in text for word in short) for text in others) else short)
