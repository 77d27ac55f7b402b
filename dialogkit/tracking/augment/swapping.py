"""The same dialogue about other values, so that a tracker learns contexts and not names."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from dialogkit.corpus.infer import Usage, holds_names, parse_quantity
from dialogkit.corpus.matcher import Matcher, whole_value
from dialogkit.corpus.numbers import NUMBER_STYLES
from dialogkit.corpus.schema import Schema, Slot
from dialogkit.corpus.times import TIME_STYLES, spoken
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.corpus.words import loose_key, split_words
from dialogkit.tracking.lessons import Lesson

T = TypeVar("T")
_MOST_INVENTED = 0.6
_JOINING = ("the", "and", "for")
_TIMES_AS_SAID = (TIME_STYLES[0], TIME_STYLES[2], spoken, lambda time: TIME_STYLES[2](time).replace(" ", ""))


def pick(random: np.random.Generator, options: Sequence[T]) -> T:
    return options[int(random.integers(len(options)))]


def _openness(name: str, slot: Slot, usage: Usage) -> float:
    """From 0 to 1, how much a slot should be trained to expect values that it has never seen."""
    is_name = holds_names(name, slot) or usage.share(lambda value: not value.islower()) > 0.5
    return min(max(4 * usage.novelty, 0.5 if is_name or slot.kind != "text" else 0.1), 1)


class Swapper:
    """`words` is a vocabulary to invent names from."""

    def __init__(self, schema: Schema, usage: dict[str, Usage], words: Sequence[str]) -> None:
        self.slots, self.words = schema.slots, words
        self.quoted = {name for name, used in usage.items() if used.is_quoted and schema.slots[name].values}
        self.openness = {name: _openness(name, schema.slots[name], usage[name]) for name in self.quoted}
        self._shared = {
            name: {word for word, count in Counter(" ".join(slot.values).lower().split()).items() if count >= 4}
            for name, slot in schema.slots.items()
        }
        # Other than names, values are drawn as often as the labels use them, which leaves out label noise.
        self._frequent = {
            name: [value for value in usage[name].values() for _ in range(usage[name].counts[value_key(value)])]
            for name in self.quoted
        }

    def draw(self, name: str, random: np.random.Generator) -> tuple[str, str]:
        """A value for a slot: (its label, a way to say it)."""
        slot = self.slots[name]
        label = pick(random, slot.values if random.random() < 0.5 and slot.kind == "text" else self._frequent[name])
        if slot.kind == "text" and random.random() < _MOST_INVENTED * self.openness[name]:
            label = self._invent(label, self._shared[name], random)
        if slot.kind in ("number", "time") and (amount := parse_quantity(slot.kind, label)) is not None:
            said = (
                pick(random, NUMBER_STYLES)(amount) if slot.kind == "number" else pick(random, _TIMES_AS_SAID)(amount)
            )
            return (label, said) if slot.spelling == "canonical" else (pick(random, [label, said]),) * 2
        return label, self.say(name, label, random)

    def say(self, name: str, label: str, random: np.random.Generator) -> str:
        return pick(random, [label, label, *self.slots[name].synonyms.get(label, [])])

    def _invent(self, model: str, shared: set[str], random: np.random.Generator) -> str:
        """A new name in the shape of `model`, keeping the words that many names share."""

        def new_word(found: re.Match[str]) -> str:
            if found[0].isdigit():
                return str(random.integers(10 ** (len(found[0]) - 1), 10 ** len(found[0])))
            if found[0].lower() in shared or found[0].lower() in _JOINING:
                return found[0]
            word = pick(random, self.words)
            if random.random() < 0.4:
                word = word[: random.integers(2, 6)] + pick(random, self.words)[-random.integers(2, 6) :]
            if random.random() < 0.2:
                word += " " + pick(random, self.words)
            return word.title() if found[0][0].isupper() else word

        return re.sub(r"[^\W\d_]{3,}|\b[1-9]\d{0,8}\b", new_word, model)

    def swap(self, lesson: Lesson, rate: float, random: np.random.Generator) -> Lesson:
        """Replace each value that is said outright, with probability `rate`, in the text and in the labels."""
        holders = lesson.holders()
        spelling = {loose_key(value): value for value in holders if value != DONTCARE}
        # "One" is mostly a pronoun.
        chosen = [key for key in spelling if key not in ("", "1|") and random.random() < rate]
        if not chosen:
            return lesson
        matcher = Matcher(spelling.values())
        found = [[matcher.find_longest(split_words(text)) for text in pair] for pair in lesson.exchanges]
        first_said: dict[str, int] = {}
        first_held: dict[str, int] = {}
        for turn, (pair, state) in enumerate(zip(found, lesson.states, strict=True)):
            for *_, key in pair[0] + pair[1]:
                first_said.setdefault(key, turn)
            for values in (state or {}).values():
                for value in values:
                    first_held.setdefault(loose_key(value), turn)
        new: dict[str, tuple[str, str]] = {}
        taken = set(spelling)
        for key in chosen:
            names = holders[spelling[key]]
            if first_said.get(key, len(found)) > first_held[key] or not self.quoted.issuperset(names):
                continue
            label, said = self.draw(names[0], random)
            fits = all(self.slots[n].kind != "choice" or label in self.slots[n].values for n in names)
            if fits and loose_key(label) not in taken:
                taken.add(loose_key(label))
                new[key] = label, said

        def rewrite(text: str, spans: list[tuple[int, int, str]]) -> str:
            for start, end, key in reversed(spans):
                if key in new:
                    said, (start, end) = new[key][1], whole_value(text, start, end, spelling[key])
                    said = said.title() if text[start].isupper() and said.islower() and said[0].isalpha() else said
                    text = text[:start] + said + text[end:]
            return text

        def relabel(value: str) -> str:
            return new.get(loose_key(value), (value,))[0]

        return Lesson(
            [
                (rewrite(reply, a), rewrite(user, b))
                for (reply, user), (a, b) in zip(lesson.exchanges, found, strict=True)
            ],
            [
                state and {slot: tuple(map(relabel, values)) for slot, values in state.items()}
                for state in lesson.states
            ],
            [
                soft and {s: {relabel(v): p for v, p in belief.items()} for s, belief in soft.items()}
                for soft in lesson.soft
            ],
        )
