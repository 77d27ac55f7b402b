"""The schema-guided format: SGD and MultiWOZ 2.2."""

from typing import Any

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue, Turn
from dialogkit.corpus.files import File, Source, folder_of, read_json
from dialogkit.corpus.formats import multiwoz
from dialogkit.corpus.schema import Schema, Slot

NAME = "a schema-guided corpus"


def _dialogue_files(source: Source) -> list[File]:
    return source.find_json(r"dialogues_\d+\.json", "dialogue_id", "speaker", "frames")


def recognises(source: Source) -> bool:
    return bool(_dialogue_files(source))


def _name(service: str, slot: str) -> str:
    if slot.startswith(f"{service}-"):  # MultiWOZ 2.2
        return multiwoz.slot_name(service, slot.removeprefix(f"{service}-"))
    return f"{service}-{slot}"


def _values(name: str, labels: list[str]) -> list[str]:
    if name not in multiwoz.SLOTS:
        return labels
    return [value for label in labels for value in multiwoz.clean_label(name, label)]


def read(source: Source) -> Corpus:
    corpus = Corpus({})
    for file in _dialogue_files(source):
        folder = folder_of(file).name.lower()
        split = corpus.splits.setdefault(folder if folder in ("dev", "test") else "train", [])
        split.extend(_dialogue(raw) for raw in read_json(file))
    # Schemas also declare slots that only the system fills, such as a phone number.
    used = {s for split in corpus.splits.values() for d in split for t in d.turns for s in t.state or {}}
    slots = {}
    for file in source.find_all(r"schema\.json"):
        for service in read_json(file):
            for slot in service["slots"]:
                if (name := _name(service["service_name"], slot["name"])) in used:
                    slots[name] = Slot(description=slot["description"])
                    if slot["is_categorical"]:
                        values = _values(name, slot["possible_values"])
                        slots[name] = Slot(kind="choice", description=slot["description"], values=values)
    corpus.schema = Schema(slots=slots)
    return corpus


def _dialogue(raw: dict[str, Any]) -> Dialogue:
    turns: list[Turn] = []
    services: dict[str, dict[str, Any]] = {}  # a turn has frames only for the services that it concerns
    for said in raw["turns"]:
        if said["speaker"] != "USER":
            turns[-1].system = said["utterance"]
            continue
        services |= {frame["service"]: frame["state"]["slot_values"] for frame in said["frames"]}
        labels = {_name(service, s): v for service, slots in services.items() for s, v in slots.items()}
        state = {name: tuple(_values(name, values)) for name, values in labels.items()}
        turns.append(Turn(user=said["utterance"], state=state))
    return Dialogue(id=raw["dialogue_id"], turns=turns)
