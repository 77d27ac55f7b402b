"""What the filter's shape owes to its training data."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.infer import Usage
from dialogkit.corpus.matcher import Matcher
from dialogkit.corpus.schema import Schema
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.corpus.words import loose_key, split_words
from dialogkit.tracking.belief import Columns, base_columns, listed_columns

LAYOUT = "layout.json"
_MOST_NAMED_CHOICES = 256


class Layout(BaseModel):
    named: list[list[str]]  # per slot, the values that it can take without their being mentioned
    sources: list[list[int]]  # per slot, the slots that it can copy

    @classmethod
    def learn(cls, schema: Schema, dialogues: Sequence[Dialogue], named_values: int) -> "Layout":
        copies: Counter[tuple[str, str]] = Counter()
        for dialogue in dialogues:
            for _, slot, values, before in dialogue.changes():
                if values != (DONTCARE,):
                    copies.update((slot, other) for other, held in before.items() if set(held) & set(values))
        least = 1 + len(dialogues) // 2000
        return cls(
            named=[
                slot.values[: _MOST_NAMED_CHOICES if slot.kind == "choice" else named_values]
                for slot in schema.slots.values()
            ],
            sources=[
                [i for i, other in enumerate(schema.slots) if copies[name, other] >= least] for name in schema.slots
            ],
        )

    def columns(self) -> Columns:
        return base_columns(value for values in self.named for value in values)

    def named_columns(self) -> np.ndarray:
        return listed_columns(self.columns(), self.named)


def learn_synonyms(schema: Schema, dialogues: Sequence[Dialogue], usage: dict[str, Usage]) -> None:
    """Where saying one known value keeps getting another as its label, record it as a synonym of that one."""
    said = {name: {loose_key(value): value for value in slot.values} for name, slot in schema.slots.items()}
    matcher = Matcher(value for slot in schema.slots.values() for value in slot.values)
    pairs: Counter[tuple[str, str, str]] = Counter()
    heard: Counter[str] = Counter()
    for dialogue in dialogues:
        texts = map(" / ".join, dialogue.exchanges())
        keys = [{key for *_, key in matcher.find_longest(split_words(text))} for text in texts]
        heard.update(set().union(*keys))
        for turn, name, (label, *_), _ in dialogue.changes():
            is_named = schema.slots[name].kind == "text" and schema.slots[name].spelling == "canonical"
            if is_named and label != DONTCARE and loose_key(label) not in keys[turn]:
                pairs.update((name, said[name][key], label) for key in sorted(keys[turn] & said[name].keys()))
    for (name, phrase, label), count in pairs.most_common():
        slot = schema.slots[name]
        least = max(3, 2 * usage[name].counts[value_key(phrase)], heard[loose_key(phrase)] / 4)
        if count >= least and phrase in slot.values:
            slot.synonyms = slot.synonyms | {label: [*slot.synonyms.get(label, []), phrase]}
            slot.values = [value for value in slot.values if value != phrase]
