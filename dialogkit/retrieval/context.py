"""A request with what came before it, and the interface of whatever scores replies to one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from dialogkit.corpus.corpus import Catalogue
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.errors import DialogkitError

MOST_HISTORY = 12  # utterances
MOST_EARLIER_ITEMS = 12

Alike = Callable[[int], np.ndarray]  # for a position among some replies, a mask of those that say the same


@dataclass(frozen=True)
class Context:
    request: str
    history: tuple[str, ...] = ()  # oldest first, by turns, ending with the assistant's
    item: str | None = None
    earlier_items: tuple[str, ...] = ()  # the item at each earlier turn that had one

    def check_items(self, catalogue: Catalogue) -> None:
        for item in (self.item, *self.earlier_items):
            if item is not None and item not in catalogue:
                raise DialogkitError(f"The item {item!r} is not in the catalogue. Add it with --items.")


def contexts_of(dialogue: Dialogue, with_items: bool = True) -> list[Context]:
    """For each turn: `user` and `item` up to it, and `system` before it. An item stays in focus until the next."""
    contexts = []
    history, items = [dialogue.greeting] if dialogue.greeting else [], list[str]()
    for turn in dialogue.turns:
        item = turn.item if with_items and turn.item else (items[-1] if items else None)
        contexts.append(Context(turn.user, tuple(history[-MOST_HISTORY:]), item, tuple(items[-MOST_EARLIER_ITEMS:])))
        history += [turn.user, turn.system or ""]
        items += [item] if item else []
    return contexts


class Scorer(Protocol):
    catalogue: Catalogue

    def with_catalogue(self, catalogue: Catalogue) -> "Scorer": ...

    def index(self, replies: Sequence[str], cache: bool = False) -> Any:
        """Whatever can be worked out about some distinct replies once."""

    def score(
        self, contexts: Sequence[Context], index: Any, rows: Sequence[np.ndarray] | None = None
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each context, (rows of the index, their scores): those asked for, or else at least the best."""

    def alike(self, index: Any, rows: np.ndarray) -> Alike:
        """Near-duplicates among `rows`. Replies that state different facts are never alike."""
