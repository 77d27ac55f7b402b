"""Write a corpus in our own format."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from dialogkit.corpus.corpus import SPLITS, Corpus
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.formats.native import EXTRA_SPLITS
from dialogkit.corpus.schema import Schema, Slot
from dialogkit.corpus.validate import declared_values, is_closed
from dialogkit.corpus.values import value_key
from dialogkit.errors import DialogkitError
from dialogkit.progress import log

_CORPUS_STEMS = (*SPLITS, "schema", "items", EXTRA_SPLITS)


def write_corpus(corpus: Corpus, out: str | Path) -> list[Path]:
    """Write a folder that `load_corpus` reads back, and return its files."""
    texts = {}
    for split, dialogues in corpus.splits.items():
        if not split.replace("-", "_").isidentifier():
            raise DialogkitError(f"{corpus.source}: the split {split!r} cannot name a file. Rename it.")
        name = split if split in SPLITS else f"{EXTRA_SPLITS}/{split}"
        texts[f"{name}.jsonl"] = _jsonl(map(_record, dialogues))
    if corpus.schema.slots:
        schema = _fitting_schema(corpus).model_dump(exclude_defaults=True)
        texts["schema.yaml"] = yaml.safe_dump(schema, sort_keys=False, allow_unicode=True)
    if corpus.catalogue:
        texts["items.jsonl"] = _jsonl({"id": id_} | _bare(item) for id_, item in corpus.catalogue.items())
    return write_new_files(out, texts)


def write_new_files(out: str | Path, texts: Mapping[str, str]) -> list[Path]:
    """Write a corpus's files, all or none, to a folder that holds none of them and no other corpus."""
    folder = Path(out).expanduser()
    written: list[Path] = []
    try:
        for file in sorted(folder.glob("*")):
            is_empty = file.is_dir() and all(f.suffix == ".partial" for f in file.iterdir())  # from a failed attempt
            if not is_empty and (file.name in texts or file.stem.lower() in _CORPUS_STEMS):
                raise DialogkitError(f"{file} exists already. Choose another folder, or move it away.")
        for name, text in texts.items():
            if (folder / name).exists():  # under another letter case, on a disk that ignores it
                raise DialogkitError(f"{folder / name} exists already. Choose another folder, or move it away.")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            written.append(folder / f"{name}.partial")  # so that a kill leaves no file that looks whole
            written[-1].write_text(text, "utf-8", newline="\n")
        for place, name in enumerate(texts):
            written[place] = written[place].rename(folder / name)
    except BaseException as error:
        for file in written:
            file.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise DialogkitError(f"{folder}: cannot be written ({error.strerror}). Try another folder.") from error
        raise
    return written


def _jsonl(records: Iterable[Any]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _bare(lists: Mapping[str, tuple[str, ...]]) -> dict[str, Any]:
    return {name: values[0] if len(values) == 1 else values for name, values in lists.items()}


def _record(dialogue: Dialogue) -> dict[str, Any]:
    record = dialogue.model_dump(exclude_none=True)
    for turn in record["turns"]:
        if "state" in turn:
            turn["state"] = _bare(turn["state"])
    return record


def _fitting_schema(corpus: Corpus) -> Schema:
    """Public data sets have labels that their own schema rules out, which our format refuses."""
    slots = dict(corpus.schema.slots)
    closed = {name: declared_values(slot) for name, slot in slots.items() if is_closed(slot)}
    turns = (turn for split in corpus.splits.values() for dialogue in split for turn in dialogue.turns)
    for name, values in dict.fromkeys(label for turn in turns for label in (turn.state or {}).items()):
        slots.setdefault(name, Slot())
        if name in closed and any(value_key(value) not in closed[name] for value in values):
            log.info(f"{name} has labels outside its choices, so its kind is left to be inferred.")
            slots[name] = slots[name].model_copy(update={"kind": None})
            del closed[name]
    return Schema(slots=slots)
