"""Score any tracker's output: lines of `track --json`, or a file in MultiWOZ_Evaluation's format."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue, as_values
from dialogkit.corpus.files import Source, parse_jsonl, read_text
from dialogkit.corpus.formats import multiwoz
from dialogkit.corpus.infer import complete_schema, measure_usage
from dialogkit.corpus.schema import Schema, Slot
from dialogkit.corpus.values import NO_VALUE, value_key
from dialogkit.errors import DialogkitError, located
from dialogkit.tracking.belief import Belief
from dialogkit.tracking.metrics import full_result
from dialogkit.tracking.outcomes import Outcomes

_Probability = Annotated[float, Field(ge=0, le=1)]
_Value = str | bool | float | None
_MISSING = " missing"  # no real value has this key, so a missing prediction is wrong for every slot
_LISTED = 5


class _Option(BaseModel):
    value: _Value
    p: _Probability


class _Prediction(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    dialogue: str
    turn: int = Field(ge=0)
    state: dict[str, _Value]
    confidence: _Probability | None = None
    belief: dict[str, list[_Option]] = {}


def _text(value: _Value) -> str:
    return next(iter(as_values(value)), NO_VALUE)


def _bare_id(id_: str) -> str:
    return id_.lower().removesuffix(".json")


def _records(path: Path) -> Iterator[tuple[str, Any]]:
    files = Source(path).files
    if len(files) != 1:
        raise DialogkitError(f"{path}: expected one file of predictions, and found {len(files)}.")
    text = read_text(files[0])
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        yield from parse_jsonl(text.split("\n"), path)
        return
    if not isinstance(whole, dict) or "state" in whole:
        yield from ((f"{path}, entry {n}", r) for n, r in enumerate(whole if isinstance(whole, list) else [whole], 1))
        return
    for id_, turns in whole.items():
        try:
            states = [multiwoz.predicted_state(turn["state"]) for turn in turns]
        except (KeyError, TypeError, AttributeError) as error:
            raise DialogkitError(f"{path}, dialogue {id_}: expected turns, each with a `state` of domains.") from error
        yield from ((f"{path}, {id_}", {"dialogue": id_, "turn": n, "state": s}) for n, s in enumerate(states))


def _as_belief(prediction: _Prediction | None, slots: Sequence[str]) -> Belief:
    if prediction is None:
        return Belief(np.tile(np.array([0, 1], np.float32), (len(slots), 1)), {NO_VALUE: 0, _MISSING: 1}, {})
    rows = []
    for slot in slots:
        chosen, row = _text(prediction.state.get(slot)), dict[str, float]()
        for option in prediction.belief.get(slot, []):
            row[_text(option.value)] = row.get(_text(option.value), 0) + option.p
        if not row or row.get(chosen, 0) < max(row.values()):  # `state` has the last word
            row = {chosen: 1}
        rows.append(row | {chosen: row[chosen] * (1 + 1e-6) + 1e-9})
    typed = {NO_VALUE: NO_VALUE} | {value_key(value): value for row in rows for value in row}
    columns = {key: column for column, key in enumerate(typed)}
    p = np.zeros((len(slots), len(columns)))
    for own, row in zip(p, rows, strict=True):
        np.add.at(own, [columns[value_key(value)] for value in row], list(row.values()))
    return Belief(p, columns, typed)


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:_LISTED]) + (", ..." if len(items) > _LISTED else "")


def evaluate_predictions(path: Path, corpus: Corpus, dialogues: Sequence[Dialogue]) -> dict[str, Any]:
    """A turn with no prediction is wrong. Slots and turns that the corpus lacks are listed, and not scored."""
    exact = {dialogue.id for dialogue in dialogues}
    by_bare_id = {_bare_id(id_): id_ for id_ in exact}
    predictions: dict[tuple[str, int], _Prediction] = {}
    for place, record in _records(path):
        with located(place):
            prediction = _Prediction.model_validate(record)
            id_ = prediction.dialogue
            key = (id_ if id_ in exact else by_bare_id.get(_bare_id(id_), id_), prediction.turn)
            if predictions.setdefault(key, prediction) is not prediction:
                raise ValueError(f"turn {prediction.turn} of {id_} is predicted twice.")
    slots = dict.fromkeys([*corpus.schema.slots, *measure_usage(dialogues)], Slot()) | corpus.schema.slots
    usage = measure_usage(corpus.splits.get("train", []))
    schema = complete_schema(Schema(slots=dict.fromkeys(usage, Slot()) | slots), usage)
    tracked = (
        (d, [_as_belief(predictions.get((d.id, t)), list(schema.slots)) for t in range(len(d.turns))])
        for d in dialogues
    )
    outcomes = Outcomes.collect(schema, tracked)
    used = [predictions.get((dialogue.id, turn)) for dialogue, turn in outcomes.turns]
    if not any(used):
        raise DialogkitError(f"{path}: no prediction is for a dialogue of this split, such as {dialogues[0].id!r}.")

    products = outcomes.top_p.prod(1).clip(0, 1)
    confidence = [
        0 if p is None else own if p.confidence is None else p.confidence for p, own in zip(used, products, strict=True)
    ]
    result = full_result(outcomes, np.array(confidence), outcomes.top_p[outcomes.filled], None)
    missing = [{"dialogue": d.id, "turn": turn} for (d, turn), p in zip(outcomes.turns, used, strict=True) if p is None]
    unknown = Counter(slot for p in used if p for slot, value in p.state.items() if slot not in schema.slots and value)
    notes = []
    if missing:
        listing = _some([f"{turn['dialogue']} turn {turn['turn']}" for turn in missing[: _LISTED + 1]])
        notes.append(f"{len(missing):,} turns have no prediction and count as wrong: {listing}")
    if unknown:
        notes.append(
            f"Slots that the corpus lacks were not scored: {_some([f'{s} ({n})' for s, n in unknown.most_common()])}"
        )
    if extra := len(predictions) - len(used) + len(missing):
        notes.append(f"{extra:,} predictions are for turns that the split does not label.")
    return result | {"missing": missing, "unknown_slots": dict(unknown), "notes": notes}
