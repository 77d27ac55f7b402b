"""Hold dialogues to a schema and a catalogue."""

from dialogkit.corpus.corpus import Catalogue
from dialogkit.corpus.dialogue import Dialogue, State
from dialogkit.corpus.schema import Schema, Slot, check_slot_count, slot_key
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.errors import located, suggest

_BOOLEANS = {"true": "yes", "false": "no", "yes": "true", "no": "false"}


def declared_values(slot: Slot) -> dict[str, str]:
    """The declared value that each key stands for: its own, a synonym's, or `true` for `yes`."""
    values = {value_key(value): value for value in [*slot.synonyms, *slot.values, DONTCARE]}
    synonyms = {value_key(s): values[value_key(v)] for v, others in slot.synonyms.items() for s in others}
    return {word: values[other] for word, other in _BOOLEANS.items() if other in values} | synonyms | values


def is_closed(slot: Slot) -> bool:
    return slot.kind == "choice" and bool(slot.values)


class Validator:
    """Spells labels as the schema does, and refuses those that it rules out."""

    def __init__(self, schema: Schema, catalogue: Catalogue) -> None:
        self._slots = schema.slots
        self._catalogue = catalogue
        self._names = {slot_key(name): name for name in schema.slots}  # with no schema, as first spelt
        self._values = {name: declared_values(slot) for name, slot in schema.slots.items()}

    def conform(self, dialogue: Dialogue, places: list[str]) -> None:
        """Change `dialogue` in place. `places` says where each turn was read."""
        for turn, place in zip(dialogue.turns, places, strict=True):
            with located(place):
                if turn.state:
                    turn.state = self._state(turn.state)
                if self._catalogue and turn.item and turn.item not in self._catalogue:
                    hint = suggest(turn.item, self._catalogue)
                    raise ValueError(f"the item {turn.item!r} is not in the catalogue. {hint} Fix or add it.")

    def _state(self, labels: State) -> State:
        state: State = {}
        for label, values in labels.items():
            name = self._names.setdefault(slot_key(label), label)
            if self._slots and name not in self._slots:
                hint = suggest(name, self._slots)
                raise ValueError(f"the slot {name!r} is not in the schema. {hint} Fix or declare it.")
            check_slot_count(len(self._names))
            if name in state:
                raise ValueError(f"the slot {name!r} is given twice. Keep one.")
            state[name] = tuple(dict.fromkeys(self._value(name, v) for v in values)) if self._slots else values
        return state

    def _value(self, name: str, value: str) -> str:
        declared = self._values[name].get(value_key(value))
        if declared is None and is_closed(self._slots[name]):
            hint = suggest(value, self._slots[name].values)
            fix = "Fix it, or add it to the slot's values or synonyms in the schema"
            raise ValueError(f"{value!r} is not one of the choices of {name!r}. {hint} {fix}.")
        return declared or value
