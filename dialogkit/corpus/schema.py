"""Slots: what kind each is, and the values known for it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from dialogkit import limits
from dialogkit.corpus.dialogue import as_values
from dialogkit.corpus.values import DONTCARE

Kind = Literal["choice", "text", "number", "time"]
Spelling = Literal["canonical", "typed"]


def _listed(values: object) -> list[str]:
    return [value for value in as_values(values) if value != DONTCARE]


class Slot(BaseModel):
    """A `choice` takes only its listed values; the other kinds are open. What is None is inferred."""

    model_config = ConfigDict(extra="forbid")

    kind: Kind | None = None
    description: str = ""
    spelling: Spelling | None = None
    values: list[str] = []
    synonyms: dict[str, list[str]] = {}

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


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid")

    slots: dict[str, Slot] = Field(default={}, max_length=limits.SLOTS)

    @field_validator("slots", mode="before")
    @classmethod
    def _allow_bare_names(cls, slots: Any) -> Any:
        return {name: slot or {} for name, slot in slots.items()} if isinstance(slots, dict) else slots
