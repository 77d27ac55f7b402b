"""Our own layout: a file per split, as JSONL or a spreadsheet, beside a schema and a catalogue."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from dialogkit.corpus.catalogue import read_catalogue
from dialogkit.corpus.corpus import SPLITS, Corpus
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.files import File, Source, folder_of, read_records
from dialogkit.corpus.formats import records, sheet
from dialogkit.corpus.schema import Schema, read_schema
from dialogkit.corpus.tables import is_table
from dialogkit.corpus.validate import Validator
from dialogkit.errors import DialogkitError, located

NAME = "a dialogkit corpus"
EXTRA_SPLITS = "extra"  # the folder for splits other than train, dev and test

_DATA = r"\.(jsonl|json|csv|tsv|xlsx)"
_SCHEMA = r"schema\.ya?ml"
_SPLIT_OF = {name: name for name in SPLITS} | dict.fromkeys(("val", "valid", "validation"), "dev")
_SPLIT_FILE = f"({'|'.join(_SPLIT_OF)}){_DATA}"
_MISSAVED = rf"(?!.*{_DATA}$|{_SCHEMA}$)({'|'.join(_SPLIT_OF)}|items|schema)\..*"  # dev.xls, schema.yaml.txt

_Located = Iterator[tuple[Dialogue, list[str]]]  # a dialogue and the place of each of its turns


def recognises(source: Source) -> bool:
    return not source.is_lone and source.find(_SPLIT_FILE) is not None


def read(source: Source) -> Corpus:
    corpus = Corpus({})
    files = split_files(source, corpus.notes)
    folder = folder_of(next(iter(files.values())))
    if schema := _companion(source, _SCHEMA, folder):
        corpus.schema = read_schema(schema)
    elif source.is_lone and (source.path.parent / "schema.yaml").is_file():
        corpus.notes.append(f"{source.path} is read alone. Give its folder to use the schema beside it.")
    if not source.is_lone and (items := _companion(source, f"items{_DATA}", folder)):
        corpus.catalogue = read_catalogue(items)
    validator = Validator(corpus.schema, corpus.catalogue)
    for split, file in files.items():
        by_id: dict[str, Dialogue] = {}
        renamed = []
        for dialogue, places in read_file(file, corpus.schema, True, corpus.notes):
            validator.conform(dialogue, places)
            while dialogue.id in by_id:
                dialogue.id += f"#{len(by_id) + 1}"
                renamed.append(dialogue.id)
            by_id[dialogue.id] = dialogue
        if renamed:
            corpus.notes.append(f"{file}: {len(renamed)} repeated ids are renamed, as in {renamed[0]!r}.")
        corpus.splits[split] = list(by_id.values())
    return corpus


def split_files(source: Source, notes: list[str]) -> dict[str, File]:
    """The file of each split. A single file of dialogues with any other name is the train split."""
    alone = source.files == [source.path]
    others = source.files if alone else source.find_all(rf"(?!items\.|pool\.).*{_DATA}")
    extra = {_stem(file): file for file in others if folder_of(file).name == EXTRA_SPLITS and not alone}
    named = source.find_all(_SPLIT_FILE)
    if not named:
        if others and len(extra) == len(others):
            return extra
        if len(others) != 1:
            fix = "A corpus folder holds train.jsonl or train.csv, and optionally dev and test files"
            raise DialogkitError(f"{source.path}: not a corpus in a known format. {fix}.")
        return {_SPLIT_OF.get(_stem(others[0]).lower(), "train"): others[0]}
    folder = folder_of(named[0])
    files: dict[str, File] = {}
    for file in named:
        if len(folder_of(file).parts) == len(folder.parts):
            split = _SPLIT_OF[_stem(file).lower()]
            if files.setdefault(split, file) is not file:
                raise DialogkitError(f"{files[split]} and {file} are both the {split} split. Keep one.")
    if unread := [f.name for f in [*others, *source.find_all(_MISSAVED)] if folder_of(f) == folder and f not in named]:
        known = "train, dev, test and items, as .jsonl, .json, .csv, .tsv or .xlsx, and schema.yaml"
        notes.append(f"{source.path}: not reading {', '.join(unread)}; a corpus has {known}.")
    extra = {split: file for split, file in extra.items() if folder_of(file).parent == folder}
    return {split: files[split] for split in SPLITS if split in files} | extra | files


def read_file(file: File, schema: Schema, labels: bool, notes: list[str]) -> _Located:
    if is_table(file):
        return _with_ids(sheet.read(file, schema, labels, notes))
    return parse(read_records(file), labels)


def parse(placed: Iterable[tuple[str, Any]], labels: bool) -> _Located:
    """Dialogues from JSON records, one at a time."""
    return _with_ids(_dialogue(place, record, labels) for place, record in placed)


def _dialogue(place: str, record: Any, labels: bool) -> tuple[Dialogue, list[str]]:
    with located(place):
        dialogue = records.as_dialogue(record, labels)
    return dialogue, [f"{place}: turns.{index}" for index in range(len(dialogue.turns))]


def _with_ids(dialogues: _Located) -> _Located:
    for position, (dialogue, places) in enumerate(dialogues, 1):
        dialogue.id = dialogue.id or f"#{position}"
        yield dialogue, places


def _stem(file: File) -> str:
    return Path(file.name).stem


def _companion(source: Source, pattern: str, folder: Path) -> File | None:
    """The schema or catalogue that lies beside the splits, or above them."""
    found = [file for file in source.find_all(pattern) if folder.is_relative_to(folder_of(file))]
    if len(found) > 1:
        raise DialogkitError(f"{found[0]} and {found[1]} have the same job. Keep one.")
    return found[0] if found else None
