"""SIMMC Fashion, with or without the API-call files."""

from typing import Any

from dialogkit.corpus.catalogue import as_item, parse_list
from dialogkit.corpus.corpus import Catalogue, Corpus
from dialogkit.corpus.dialogue import Dialogue, Turn, as_values
from dialogkit.corpus.files import Source, read_json

NAME = "SIMMC Fashion"
_SPLITS = {"train": "train", "dev": "dev", "devtest": "test", "teststd": "teststd"}
_SAME_ATTRIBUTE = {"embellishment": "embellishments"}


def recognises(source: Source) -> bool:
    return source.find(rf"fashion_({'|'.join(_SPLITS)})_dials(_public)?\.json") is not None


def read(source: Source) -> Corpus:
    metadata = source.find(r"fashion_metadata\.json")
    corpus = Corpus({}, catalogue=_catalogue(read_json(metadata)) if metadata else {})
    for name, split in _SPLITS.items():
        if dialogues := source.find(rf"fashion_{name}_dials(_public)?\.json"):
            calls = source.find(rf"fashion_{name}_dials_api_calls\.json")
            pools = source.find(rf"fashion_{name}_dials_retrieval_candidates(_public)?\.json")
            corpus.splits[split] = _dialogues(
                read_json(dialogues),
                {call["dialog_id"]: call for call in read_json(calls)} if calls else {},
                _pools(read_json(pools)) if pools else {},
                corpus.catalogue,
            )
    if not metadata:
        corpus.notes.append("fashion_metadata.json is missing, so no turn has an item.")
    return corpus


def _catalogue(raw: dict[str, Any]) -> Catalogue:
    catalogue = {}
    for id_, entry in raw.items():
        row: dict[str, list[str]] = {}
        for name, value in entry["metadata"].items():
            values = parse_list(value) if isinstance(value, str) else as_values(value)
            row.setdefault(_SAME_ATTRIBUTE.get(name, name), []).extend(values)
        catalogue[id_] = as_item(row)
    return catalogue


def _pools(raw: dict[str, Any]) -> dict[tuple[int, int], dict[str, Any]]:
    replies = raw["system_transcript_pool"]
    return {
        (dialogue["dialogue_idx"], turn["turn_idx"]): {
            "candidates": [replies[index] for index in turn["retrieval_candidates"]],
            "answer": turn.get("gt_index"),
        }
        for dialogue in raw["retrieval_candidates"]
        for turn in dialogue["retrieval_candidates"]
    }


def _focus_from_calls(calls: dict[str, Any]) -> list[Any]:
    """The item after each turn, which is the one that its reply describes."""
    steps = zip(calls["actions"], calls["focus_images"], strict=True)
    return [(action["action_supervision"] or {}).get("focus", before) for action, before in steps]


def _focus_from_keystrokes(turns: list[dict[str, Any]], focus: Any) -> list[Any]:
    items = []
    for turn in turns:
        if keystrokes := turn.get("raw_assistant_keystrokes"):
            focus = keystrokes[0]["image_id"]
        items.append(focus)
    return items


def _dialogues(
    raw: dict[str, Any], calls: dict[int, Any], pools: dict[tuple[int, int], Any], catalogue: Catalogue
) -> list[Dialogue]:
    first_focus = {task["task_id"]: task["focus_image"] for task in raw.get("task_mapping", [])}
    dialogues = []
    for entry in raw["dialogue_data"]:
        id_, said = entry["dialogue_idx"], entry["dialogue"]
        if id_ in calls:
            items = _focus_from_calls(calls[id_])
        else:
            items = _focus_from_keystrokes(said, first_focus.get(entry.get("dialogue_task_id")))
        turns = [
            Turn(
                user=turn["transcript"],
                system=turn["system_transcript"] or None,
                item=str(item) if str(item) in catalogue else None,
                **pools.get((id_, turn["turn_idx"]), {}),
            )
            for turn, item in zip(said, items, strict=True)
        ]
        dialogues.append(Dialogue(id=str(id_), turns=turns))
    return dialogues
