"""Slots: what kind each is, and the values known for it."""

from typing import Any, Literal

from pydantic import ConfigDict, Field, field_validator

from dialogkit import limits
from dialogkit.corpus.dialogue import Record, as_values
from dialogkit.corpus.files import File, read_yaml
from dialogkit.corpus.values import DONTCARE
from dialogkit.errors import located

Kind = Literal["choice", "text", "number", "time"]
Spelling = Literal["canonical", "typed"]


def slot_key(name: str) -> str:
    """Names that differ only in case or surrounding space are the same slot."""
    return name.strip().casefold()


def check_slot_count(count: int) -> None:
    if count > limits.SLOTS:
        raise ValueError(f"{count:,} slots is over the limit of {limits.SLOTS}. Merge some, or split the corpus.")


def _listed(values: object) -> list[str]:
    if isinstance(values, str) and "," in values:
        raise ValueError(f"a list needs brackets, as in [{values[:60]}]. Add them.")
    return [value for value in as_values(values) if value != DONTCARE]


class Slot(Record):
    """A `choice` takes only its listed values; the other kinds are open. What is None is inferred."""

    model_config = ConfigDict(extra="forbid")

    kind: Kind | None = None
    description: str = ""
    spelling: Spelling | None = None
    values: list[str] = Field(default=[])
    synonyms: dict[str, list[str]] = Field(default={})

    @field_validator("kind", "spelling", mode="before")
    @classmethod
    def _any_case(cls, word: Any) -> Any:
        return word.strip().lower() or None if isinstance(word, str) else word

    @field_validator("values", mode="before")
    @classmethod
    def _clean_values(cls, values: Any) -> list[str]:
        return _listed(values)

    @field_validator("synonyms", mode="before")
    @classmethod
    def _clean_synonyms(cls, synonyms: Any) -> Any:
        if not isinstance(synonyms, dict):
            return synonyms or {}
        return {value: _listed(others) for key, others in synonyms.items() for value in as_values(key)}


class Schema(Record):
    model_config = ConfigDict(extra="forbid")

    slots: dict[str, Slot] = Field(default={})

    @field_validator("slots", mode="before")
    @classmethod
    def _allow_bare_names(cls, slots: Any) -> Any:
        if isinstance(slots, list) and all(isinstance(name, str) for name in slots):
            slots = dict.fromkeys(slots)
        if not isinstance(slots, dict):
            raise ValueError("give each slot as its name and settings, as in `area: {kind: text}`.")
        check_slot_count(len(slots))
        names: dict[str, str] = {}
        for name in slots:
            if names.setdefault(slot_key(name), name) != name:
                raise ValueError(f"{names[slot_key(name)]!r} and {name!r} are the same slot. Keep one.")
        return {name.strip(): _in_full(slot) for name, slot in slots.items()}


def _in_full(slot: Any) -> Any:
    """A slot may be given as just its values or its kind."""
    return {"values": slot} if isinstance(slot, list) else {"kind": slot} if isinstance(slot, str) else slot or {}


def read_schema(file: File) -> Schema:
    content = read_yaml(file)
    with located(file):
        if not (isinstance(content, dict) and "slots" in map(slot_key, content)):
            raise ValueError("a schema starts with the line `slots:`, with the slots indented below it.")
        return Schema.model_validate(content)
