"""MultiWOZ 2.0, 2.1 and 2.4 as released."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue, State, Turn, as_values
from dialogkit.corpus.files import File, Source, read_json, read_text
from dialogkit.corpus.schema import Schema, Slot
from dialogkit.corpus.times import TIME_STYLES, parse_time

NAME = "MultiWOZ"

_DOMAINS = {
    "attraction": ["area", "name", "type"],
    "hotel": [
        *("area", "book day", "book people", "book stay", "internet"),
        *("name", "parking", "pricerange", "stars", "type"),
    ],
    "restaurant": ["area", "book day", "book people", "book time", "food", "name", "pricerange"],
    "taxi": ["arriveby", "departure", "destination", "leaveat"],
    "train": ["arriveby", "book people", "day", "departure", "destination", "leaveat"],
}
_IN_WORDS = {
    "book day": "day",
    "book people": "number of people",
    "book stay": "number of nights",
    "book time": "time",
    "pricerange": "price range",
    "arriveby": "arrival time",
    "leaveat": "departure time",
}
SLOTS = {
    f"{domain}-{slot}": f"{domain} {_IN_WORDS.get(slot, slot)}" for domain, slots in _DOMAINS.items() for slot in slots
}
_ALIASES = {"leave": "leaveat", "arrive": "arriveby", "price": "pricerange"}
_NO_VALUE = {"", "not mentioned", "none"}
_RESPELT = {"portugese": "portuguese", "city centre north b and b": "city centre north bed and breakfast"}


def slot_name(domain: str, slot: str) -> str:
    """The usual name for a slot as any MultiWOZ version or tool writes it: `bookday` is `hotel-book day`."""
    bare = slot.lower().replace(" ", "").removeprefix("book")
    bare = _ALIASES.get(bare, bare)
    return f"{domain}-book {bare}" if f"{domain}-book {bare}" in SLOTS else f"{domain}-{bare}"


def clean_label(slot: str, label: str) -> list[str]:
    """The values that a label of the release stands for."""
    values = []
    for value in (part.strip() for part in re.split("[|<>]", label.lower())):
        if value == "free" and slot in ("hotel-parking", "hotel-internet"):
            value = "yes"
        elif slot.endswith(("time", "leaveat", "arriveby")) and (times := parse_time(value)):
            value = TIME_STYLES[0](times[0])
        if value not in _NO_VALUE:
            values.append(_RESPELT.get(value, value))
    return values


def _data_files(source: Source) -> list[File]:
    return source.find_json(r"data\.json", "log", "metadata")


def recognises(source: Source) -> bool:
    return bool(_data_files(source))


def read(source: Source) -> Corpus:
    split_of: dict[str, str] = {}
    for split, pattern in (("dev", r"valListFile\.(txt|json)"), ("test", r"testListFile\.(txt|json)")):
        if file := source.find(pattern):
            split_of |= dict.fromkeys(read_text(file).split(), split)
    corpus = Corpus({}, _schema(source))
    dropped: Counter[str] = Counter()
    for name, raw in read_json(_data_files(source)[0]).items():
        log, others = raw["log"], set[str]()
        turns = []
        for user, system in zip(log[::2], log[1::2], strict=False):
            turns.append(Turn(user=user["text"], system=system["text"]))
            turns[-1].state = _state(system["metadata"], others)  # clean already, and slow to check again
        dropped.update(others)
        corpus.splits.setdefault(split_of.get(name, "train"), []).append(Dialogue(id=name, turns=turns))
    if dropped:
        listing = ", ".join(f"{slot} ({count})" for slot, count in dropped.most_common())
        corpus.notes.append(f"Dropped labels outside the usual 30 slots (dialogues): {listing}.")
    return corpus


@lru_cache(maxsize=2**14)
def _label(domain: str, key: str, label: str) -> tuple[str, tuple[str, ...]]:
    slot = slot_name(domain, key)
    return slot, as_values(clean_label(slot, label))


def _state(metadata: dict[str, Any], dropped: set[str]) -> State:
    state = {}
    for domain, parts in metadata.items():
        for key, label in (parts.get("semi", {}) | parts.get("book", {})).items():
            if key == "booked" or label in ("", "not mentioned"):
                continue
            slot, values = _label(domain, key, label)
            if values and slot in SLOTS:
                state[slot] = values
            elif values:
                dropped.add(slot)
    return state


def _schema(source: Source) -> Schema:
    """Names come from the databases. ontology.json holds test values, so it is never read."""
    slots = {name: Slot(description=description) for name, description in SLOTS.items()}
    for domain in ("attraction", "hotel", "restaurant"):
        if file := source.find(rf"{domain}_db\.json"):
            slots[f"{domain}-name"].values = [row["name"].lower() for row in read_json(file)]
    return Schema(slots=slots)


def ontology_entry(key: str, labels: list[str]) -> tuple[str, list[str]]:
    """An entry of the release's ontology.json, such as `hotel-semi-area`, as a slot and its values."""
    domain, _, slot = key.replace("-semi-", "-").replace("-book-", "-book ").partition("-")
    name = slot_name(domain, slot)
    return (name, [value for label in labels for value in clean_label(name, label)]) if name in SLOTS else (key, labels)


def predicted_state(domains: dict[str, dict[str, str]]) -> dict[str, str]:
    """A turn's state in MultiWOZ_Evaluation's format. Alternatives stay one value: a prediction may not hedge."""
    labels = {slot_name(domain, slot): label for domain, slots in domains.items() for slot, label in slots.items()}
    return {slot: "|".join(clean_label(slot, label)) for slot, label in labels.items()}
