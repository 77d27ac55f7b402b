"""Complete a schema from the training labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from dialogkit import limits
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.numbers import NUMBER_STYLES, parse_number
from dialogkit.corpus.schema import Kind, Schema, Slot, Spelling
from dialogkit.corpus.times import TIME_STYLES, parse_time
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.corpus.words import loose_key, split_words, word_keys
from dialogkit.errors import DialogkitError

_MOST_CHOICES = 8
_ANSWERS = {"yes", "no", "true", "false"}  # said all the time, and seldom as a slot's value


@dataclass
class Usage:
    """How the labels use one slot."""

    counts: Counter[str] = field(default_factory=Counter)  # dialogues that hold each value, by its key
    spellings: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    changes: int = 0
    quoted: int = 0  # changes to a value that has been said, by loose key
    verbatim: int = 0  # and spelt as it was said

    def values(self) -> list[str]:
        """The commonest spelling of each value, commonest value first."""
        return [self.spellings[key].most_common(1)[0][0] for key, _ in self.counts.most_common()]

    def share(self, test: Callable[[str], object]) -> float:
        return sum(self.counts[value_key(v)] for v in self.values() if test(v)) / max(self.counts.total(), 1)

    @property
    def novelty(self) -> float:
        """The Good-Turing chance that the next label is a new value."""
        return self.share(lambda value: self.counts[value_key(value)] == 1)

    @property
    def is_quoted(self) -> bool:
        """Whether values are usually said outright, unlike the `yes` of a slot for parking."""
        return self.quoted >= 0.75 * self.changes > 0


def _has_word(text: str, phrase: str) -> bool:
    """Whether `phrase` occurs without an ending such as a plural."""
    return any(not "a" <= rest[:1] <= "z" for rest in text.split(phrase)[1:])


def measure_usage(dialogues: Iterable[Dialogue]) -> dict[str, Usage]:
    usage: dict[str, Usage] = defaultdict(Usage)
    for dialogue in dialogues:
        held = [(s, v) for turn in dialogue.turns for s, values in (turn.state or {}).items() for v in values]
        for slot, value in dict.fromkeys(held):
            used = usage[slot]
            if value != DONTCARE:
                used.counts[value_key(value)] += 1
                used.spellings[value_key(value)][value] += 1
        texts = [" / ".join(exchange).casefold() for exchange in dialogue.exchanges()]
        loose = ["".join(word.key for word in split_words(text)) for text in texts]
        for index, slot, values, _ in dialogue.changes():
            if values != (DONTCARE,):
                keys = {loose_key(value) for value in values} - _ANSWERS
                quoted = any(key in text for key in keys for text in loose[: index + 1])
                spelt = any(_has_word(text, value.casefold()) for value in values for text in texts[: index + 1])
                usage[slot].changes += 1
                usage[slot].quoted += quoted
                usage[slot].verbatim += quoted and spelt
    return usage


def parse_quantity(kind: Kind | None, value: str) -> Any:
    """The number or literal time that a label of a number or time slot stands for, or None."""
    return parse_number(value) if kind == "number" else next(iter(parse_time(value)), None)


def label_style(kind: Kind | None, values: Sequence[str]) -> tuple[Callable[[Any], str], float]:
    """The way of writing numbers or times that reproduces most of `values`, and the share that it does."""
    parsed = [(value, amount) for value in values if (amount := parse_quantity(kind, value)) is not None]
    styles: Sequence[Callable[[Any], str]] = NUMBER_STYLES if kind == "number" else TIME_STYLES
    hits = [sum(value_key(style(amount)) == value_key(value) for value, amount in parsed) for style in styles]
    return styles[hits.index(max(hits))], max(hits) / len(parsed) if parsed else 1.0


def holds_names(name: str, slot: Slot) -> bool:
    """Whether a slot says that it holds names. New ones will come, however often the labels repeat theirs."""
    return "name" in word_keys(f"{name} {slot.description}")


def _infer_kind(name: str, slot: Slot, usage: Usage) -> Kind:
    if usage.share(lambda value: parse_number(value) is not None) >= 0.9:
        return "number"  # before times, as 12.50 is far more often a price
    if usage.share(parse_time) >= 0.8:
        return "time"
    if not usage.is_quoted:
        return "choice" if slot.values or (usage.counts and usage.novelty < 0.3) else "text"
    common = sum(count for _, count in usage.counts.most_common(_MOST_CHOICES)) / usage.counts.total()
    return "choice" if common >= 0.97 and usage.novelty < 0.05 and not holds_names(name, slot) else "text"


def _infer_spelling(kind: Kind, slot: Slot, usage: Usage) -> Spelling:
    if kind in ("number", "time"):
        return "canonical" if label_style(kind, usage.values())[1] >= 0.95 else "typed"
    return "typed" if kind == "text" and not slot.values and usage.verbatim >= 0.995 * usage.quoted else "canonical"


def complete_schema(declared: Schema, usage: dict[str, Usage]) -> Schema:
    """Give every slot its kind, spelling and known values, commonest first."""
    names = list(declared.slots or sorted(usage))
    if len(names) > limits.SLOTS:
        raise DialogkitError(f"The labels use {len(names):,} slots; the limit is {limits.SLOTS}.")
    slots = {}
    for name in names:
        slot, used = declared.slots.get(name, Slot()), usage.get(name, Usage())
        kind = slot.kind or _infer_kind(name, slot, used)
        listed = [value for value in [*slot.values, *slot.synonyms] if value != DONTCARE]
        values = {value_key(value): value for value in [*used.values(), *listed]}
        spelling = slot.spelling or _infer_spelling(kind, slot, used)
        slots[name] = slot.model_copy(update={"kind": kind, "spelling": spelling, "values": [*values.values()]})
    return Schema(slots=slots)
