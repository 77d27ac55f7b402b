"""The one dialogue type that both tasks read."""

import reprlib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, field_validator, model_validator

from dialogkit import limits
from dialogkit.corpus.values import clean_value
from dialogkit.errors import located

State = dict[str, tuple[str, ...]]  # any of a slot's values is right; an absent slot has no value


def check_utterance(text: str) -> str:
    if len(text) > limits.UTTERANCE_CHARS:
        raise ValueError(
            f"{len(text):,} characters is over the limit of {limits.UTTERANCE_CHARS:,} for one utterance. "
            "Split or shorten it."
        )
    text.encode()  # half of a surrogate pair raises a ValueError here, and not a TypeError in the tokenizer
    return text


Utterance = Annotated[str, AfterValidator(check_utterance)]


def as_values(label: object, limit: int = limits.VALUE_CHARS) -> tuple[str, ...]:
    """A label of any JSON type as clean strings, without empty ones or repeats."""
    values = []
    for value in label if isinstance(label, list | tuple) else [label]:
        if not isinstance(value, str | int | float | None):
            raise ValueError(f"a value must be text, a number or a list of those, not {reprlib.Repr().repr1(value, 1)}")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
        if len(text) > limit:
            raise ValueError(f"a value is over the limit of {limit:,} characters. Shorten it.")
        values.append(clean_value(text))
    return tuple(dict.fromkeys(filter(None, values)))


class Record(BaseModel):
    """An object in a user's file. Fields may be in any case; others are ignored unless they look misspelt."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_fields(cls, data: Any) -> Any:
        fields = cls.model_fields.keys()
        if not isinstance(data, dict) or data.keys() <= fields:
            return data
        data = {str(key).strip().lower(): value for key, value in data.items()}
        for key in data.keys() - fields:
            if close := get_close_matches(key, fields - data.keys(), n=1, cutoff=0.8):
                raise ValueError(f"unknown field {key!r}. Did you mean {close[0]!r}?")
        return data


class Turn(Record):
    """What the user said, the whole state after it (None if unlabelled), and the reply to it."""

    user: Utterance
    state: State | None = None
    system: Utterance | None = None
    item: str | None = None
    candidates: list[Utterance] | None = None
    answer: int | None = None  # the right one of `candidates`; by default the one that equals `system`

    @field_validator("state", mode="before")
    @classmethod
    def _clean_state(cls, state: Any) -> Any:
        if not isinstance(state, dict):
            return state
        return {slot.strip(): values for slot, label in state.items() if (values := as_values(label))}

    @field_validator("item")
    @classmethod
    def _clean_item(cls, item: str | None) -> str | None:
        return (item or "").strip() or None

    @model_validator(mode="after")
    def _find_answer(self) -> Self:
        candidates = self.candidates or []
        if self.answer is None and self.system in candidates:
            self.answer = candidates.index(self.system)
        if self.answer is not None and not 0 <= self.answer < len(candidates):
            raise ValueError(f"answer {self.answer} is not the position of one of the candidates")
        return self


class Dialogue(Record):
    id: str = ""
    greeting: Utterance | None = None
    turns: list[Turn]

    @field_validator("id", mode="before")
    @classmethod
    def _allow_null(cls, id_: Any) -> Any:
        return "" if id_ is None else id_

    @field_validator("turns", mode="before")
    @classmethod
    def _count_turns(cls, turns: Any) -> Any:
        if isinstance(turns, list) and not 0 < len(turns) <= limits.TURNS:
            fix = "Split it" if turns else "Add a turn, or delete it"
            raise ValueError(f"a dialogue has from 1 to {limits.TURNS:,} turns, and this has {len(turns):,}. {fix}.")
        return turns

    def exchanges(self) -> list[tuple[str, str]]:
        """(previous reply, user turn) for each turn: all that a tracker may read."""
        replies = [self.greeting, *(turn.system for turn in self.turns)]
        return [(reply or "", turn.user) for reply, turn in zip(replies, self.turns, strict=False)]

    def changes(self) -> Iterator[tuple[int, str, tuple[str, ...], State]]:
        """(turn, slot, values, the state before) whenever a slot takes a new value."""
        before: State = {}
        for index, turn in enumerate(self.turns):
            if turn.state is not None:
                for slot, values in turn.state.items():
                    if set(values).isdisjoint(before.get(slot, ())):
                        yield index, slot, values, before
                before = turn.state


def as_dialogue(dialogue: Dialogue | Mapping[str, Any]) -> Dialogue:
    with located("Dialogue"):
        return Dialogue.model_validate(dialogue)
