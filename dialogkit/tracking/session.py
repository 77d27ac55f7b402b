"""One live dialogue."""

import json
import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field

from dialogkit.corpus.dialogue import Turn, as_values
from dialogkit.corpus.infer import label_style, parse_quantity
from dialogkit.corpus.times import parse_time
from dialogkit.corpus.validate import declared_values
from dialogkit.corpus.values import value_key
from dialogkit.errors import DialogkitError, located, suggest
from dialogkit.tracking.belief import average
from dialogkit.tracking.estimate import Estimate

if TYPE_CHECKING:
    from dialogkit.tracking.tracker import Tracker


class _Saved(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str
    turn: int = Field(ge=0, lt=2**31)
    assigned: dict[str, str]
    members: list[Any]


class Session:
    """Each turn costs the same however long the dialogue is, and the saved state stays of bounded size."""

    def __init__(self, tracker: "Tracker", state: str | Mapping[str, Any] | None = None) -> None:
        self._tracker, members = tracker, tracker.members
        self._slots = {name: index for index, name in enumerate(tracker.schema.slots)}
        self._model = f"{zlib.crc32(repr(tracker.folder.config.files).encode()):08x}"
        self._assigned: dict[str, str] = {}  # values that the application set, for as long as they stand
        self.turn = 0  # how many turns there have been
        if state is None:
            self._states = [member.start() for member in members]
            return
        with located("Invalid session state"):
            saved = _Saved.model_validate_json(state) if isinstance(state, str) else _Saved.model_validate(state)
            if saved.model != self._model or len(saved.members) != len(members):
                raise ValueError(f"it was saved by another model or version than {tracker.name}. Start a new session.")
            self.turn = saved.turn
            self._assigned = {slot: self._check(slot, value) for slot, value in saved.assigned.items()}
            self._states = [member.restore(data) for member, data in zip(members, saved.members, strict=True)]

    def update(self, user: str, previous_reply: str | None = None) -> Estimate:
        """Take in what the user said after the assistant's `previous_reply`."""
        with located("Turn"):
            turn = Turn(user=user, system=previous_reply)
        tracker, exchange = self._tracker, (turn.system or "", turn.user)
        pairs = zip(tracker.members, self._states, strict=True)
        belief = average([member.advance([state], [[exchange]])[0][0] for member, state in pairs])
        (estimate,) = tracker.describer.describe([belief.with_temperature(tracker.calibration.temperature)], self.turn)
        self.turn += 1
        for slot, value in list(self._assigned.items()):
            if value_key(estimate.state.get(slot, "")) == value_key(value):
                estimate.decision[slot] = "accept"
            else:
                del self._assigned[slot]
        return estimate

    def set(self, slot: str, value: str) -> None:
        """Make a slot certain, say after a confirmation. It is accepted until the user changes it."""
        self._assign(slot, self._check(slot, value))

    def clear(self, slot: str) -> None:
        """Make a slot certainly empty."""
        self._assign(slot, None)

    def to_dict(self) -> dict[str, Any]:
        members = [member.dump(state) for member, state in zip(self._tracker.members, self._states, strict=True)]
        return {"model": self._model, "turn": self.turn, "assigned": dict(self._assigned), "members": members}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def _index(self, slot: str) -> int:
        if slot not in self._slots:
            raise DialogkitError(f"Unknown slot {slot!r}. {suggest(slot, self._slots)}")
        return self._slots[slot]

    def _check(self, slot: str, label: str) -> str:
        self._index(slot)
        known = self._tracker.schema.slots[slot]
        with located(slot):
            values = as_values(label)
            if len(values) != 1:
                raise ValueError("give one value, or clear the slot.")
            if value := declared_values(known).get(value_key(values[0])):
                return value
            if known.kind == "choice" or self._tracker.folder.config.settings["arch"] == "sumbt":
                raise ValueError(f"{values[0]!r} is not one of its values. {suggest(values[0], known.values)}")
            if known.kind == "text" or known.spelling == "typed":
                return values[0]
            amount = parse_quantity(known.kind, values[0])
            if amount is None or (known.kind == "time" and len(parse_time(values[0])) > 1 and ":" not in values[0]):
                raise ValueError(f"{values[0]!r} is not one definite {known.kind}.")
            return label_style(known.kind, known.values)[0](amount)

    def _assign(self, slot: str, value: str | None) -> None:
        index = self._index(slot)
        for member, state in zip(self._tracker.members, self._states, strict=True):
            member.assign(state, index, value)
        self._assigned.pop(slot, None)
        if value is not None:
            self._assigned[slot] = value
