"""Describe a corpus, and find what will hold back a model trained on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.infer import Usage, complete_schema, measure_usage, parse_quantity
from dialogkit.corpus.matcher import said_in_full
from dialogkit.corpus.numbers import find_numbers, parse_number
from dialogkit.corpus.schema import Schema, Slot
from dialogkit.corpus.times import find_times, parse_time
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.corpus.words import loose_key, split_words

RARE_DIALOGUES = 5
_EXAMPLES = 3
_IMPLIED = {DONTCARE, "yes", "no", "true", "false"}  # meant without being said

Finding = dict[str, Any]


def check_corpus(corpus: Corpus) -> dict[str, Any]:
    """Counts, the completed schema and warnings, as plain data. Labels count once each time they are set."""
    train = corpus.splits.get("train", [])
    usage = measure_usage(train or (d for split in corpus.splits.values() for d in split))
    schema = complete_schema(corpus.schema, usage)
    used = Counter(slot for d in train for slot in {slot for _, slot, _, _ in d.changes()})
    return {
        "splits": {name: _counts(dialogues) for name, dialogues in corpus.splits.items()},
        "items": len(corpus.catalogue),
        "schema": schema.model_dump(),
        "notes": corpus.notes,
        "rare_slots": {slot: used[slot] for slot in schema.slots if train and used[slot] < RARE_DIALOGUES},
        "unmentioned": _by_slot(_unmentioned(corpus, schema)),
        "unseen": _by_slot(_unseen(corpus, usage)) if train else [],
        "duplicates": _duplicates(corpus),
    }


def _counts(dialogues: list[Dialogue]) -> dict[str, int]:
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    return {
        "dialogues": len(dialogues),
        "turns": len(turns),
        "states": sum(turn.state is not None for turn in turns),
        "replies": sum(bool(turn.system) for turn in turns),
        "items": sum(turn.item is not None for turn in turns),
        "candidates": sum(bool(turn.candidates) for turn in turns),
    }


def _by_slot(labels: Iterator[tuple[str, Finding | None]]) -> list[Finding]:
    """Sum up (slot, what is wrong with a label, or None), the most affected slot first."""
    totals: Counter[str] = Counter()
    found = defaultdict(list)
    for slot, finding in labels:
        totals[slot] += 1
        if finding:
            found[slot].append(finding)
    return [
        {"slot": slot, "count": len(cases), "of": totals[slot], "examples": cases[:_EXAMPLES]}
        for slot, cases in sorted(found.items(), key=lambda entry: -len(entry[1]))
    ]


def _finding(split: str, dialogue: Dialogue, turn: int, values: tuple[str, ...]) -> Finding:
    return {"split": split, "dialogue": dialogue.id, "turn": turn, "value": values[0]}


def _unmentioned(corpus: Corpus, schema: Schema) -> Iterator[tuple[str, Finding | None]]:
    for split, dialogues in corpus.splits.items():
        for dialogue in dialogues:
            changes = [change for change in dialogue.changes() if _IMPLIED.isdisjoint(map(value_key, change[2]))]
            text = " / ".join(" / ".join(exchange) for exchange in dialogue.exchanges()) if changes else ""
            loose = "".join(word.key for word in split_words(text))
            for turn, name, values, _ in changes:
                said = any(_is_said(schema.slots.get(name, Slot()), value, text, loose) for value in values)
                yield name, None if said else _finding(split, dialogue, turn, values)


def _is_said(slot: Slot, value: str, text: str, loose: str) -> bool:
    synonyms = [s for key, others in slot.synonyms.items() if value_key(key) == value_key(value) for s in others]
    if any(loose_key(phrase) in loose for phrase in [value, *synonyms, *said_in_full(value)]):
        return True
    if slot.kind not in ("number", "time") or (amount := parse_quantity(slot.kind, value)) is None:
        return False
    spans = [text[start:end] for start, end in [*find_numbers(text), *find_times(text)]]
    if slot.kind == "number":
        return amount in map(parse_number, spans)
    return any(amount in parse_time(span, bare=True) for span in spans)


def _unseen(corpus: Corpus, usage: dict[str, Usage]) -> Iterator[tuple[str, Finding | None]]:
    for split in ("dev", "test"):
        for dialogue in corpus.splits.get(split, []):
            for turn, slot, values, _ in dialogue.changes():
                counts = usage[slot].counts if slot in usage else {}
                seen = any(value == DONTCARE or value_key(value) in counts for value in values)
                yield slot, None if seen else _finding(split, dialogue, turn, values)


def _duplicates(corpus: Corpus) -> list[list[Finding]]:
    """Groups of dialogues in which the user says the same, and which lie in more than one split."""
    groups = defaultdict(list)
    for split, dialogues in corpus.splits.items():
        for dialogue in dialogues:
            said = tuple(" ".join(turn.user.casefold().split()) for turn in dialogue.turns)
            groups[said].append({"split": split, "dialogue": dialogue.id})
    return [group for group in groups.values() if len({entry["split"] for entry in group}) > 1]
