"""ConvLab-3's unified format."""

from typing import Any

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue, Turn
from dialogkit.corpus.files import File, Source, read_json
from dialogkit.corpus.schema import Schema, Slot

NAME = "ConvLab-3's unified format"


def _dialogue_files(source: Source) -> list[File]:
    return source.find_json(r"dialogues\.json", "data_split", "speaker", "utterance")


def recognises(source: Source) -> bool:
    return bool(_dialogue_files(source))


def read(source: Source) -> Corpus:
    corpus = Corpus({})
    for raw in read_json(_dialogue_files(source)[0]):
        split = "dev" if raw["data_split"] == "validation" else raw["data_split"]
        corpus.splits.setdefault(split, []).append(_dialogue(raw))
    used = {s for split in corpus.splits.values() for d in split for t in d.turns for s in t.state or {}}
    slots = {}
    ontology = source.find(r"ontology\.json")
    for domain, declared in read_json(ontology)["domains"].items() if ontology else ():
        for slot, about in declared["slots"].items():
            if (name := f"{domain}-{slot}") in used:
                closed = {"kind": "choice", "values": about["possible_values"]} if about["is_categorical"] else {}
                slots[name] = Slot.model_validate({"description": about["description"]} | closed)
    corpus.schema = Schema(slots=slots)
    return corpus


def _dialogue(raw: dict[str, Any]) -> Dialogue:
    turns: list[Turn] = []
    greeting = None
    for said in raw["turns"]:
        if said["speaker"] == "user":
            labels = said.get("state", {})
            state = {f"{d}-{s}": v.split("|") for d, slots in labels.items() for s, v in slots.items()}
            turns.append(Turn(user=said["utterance"], state=state if "state" in said else None))
        elif turns:
            turns[-1].system = said["utterance"]
        else:
            greeting = said["utterance"]
    return Dialogue(id=raw["dialogue_id"], greeting=greeting, turns=turns)
