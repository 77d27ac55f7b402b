"""Pools of replies to choose from."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dialogkit import limits
from dialogkit.corpus.dialogue import check_utterance
from dialogkit.corpus.files import read_lines, read_records, suffix
from dialogkit.corpus.tables import TABLE_SUFFIXES, read_table
from dialogkit.errors import DialogkitError, located

_TEXT = ("text", "reply", "response", "answer")

_Entries = Iterator[tuple[str, Any, Any]]  # (place, text, id)


@dataclass
class Replies:
    texts: list[str]
    ids: list[str] | None = None


def read_pool(path: str | Path) -> Replies:
    """Replies in file order, without blank ones, from JSON, JSONL, a table, or else one a line."""
    file = Path(path).expanduser()
    if suffix(file) in (".yaml", ".yml"):
        raise DialogkitError(f"{file}: a pool cannot be YAML. Save it as .txt, with one reply a line.")
    read = _rows if suffix(file) in TABLE_SUFFIXES else _records if "json" in suffix(file) else _lines
    texts: list[str] = []
    ids: dict[str, None] = {}
    for place, text, id_ in read(file):
        text, id_ = (str("" if cell is None else cell).strip() for cell in (text, id_))
        if not text:
            if id_:
                raise DialogkitError(f"{place}: the reply {id_!r} has no text. Add it, or delete the row.")
            continue
        if len(text) > limits.UTTERANCE_CHARS:
            with located(place):
                check_utterance(text)
        if id_ in ids:
            raise DialogkitError(f"{place}: the id {id_!r} is used twice. Give each reply its own.")
        if texts and bool(id_) != bool(ids):
            raise DialogkitError(f"{place}: only some replies have an id. Give one to all or to none.")
        if len(texts) == limits.POOL_REPLIES:
            raise DialogkitError(f"{file}: over the limit of {limits.POOL_REPLIES:,} replies. Split the pool.")
        texts.append(text)
        if id_:
            ids[id_] = None
    if not texts:
        raise DialogkitError(f"{file}: the pool is empty. Add at least one reply.")
    return Replies(texts, list(ids) or None)


def _lines(file: Path) -> _Entries:
    name = str(file)
    return ((f"{name}, line {number}", line, None) for number, line in enumerate(read_lines(file), 1))


def _rows(file: Path) -> _Entries:
    table, text = read_table(file, _TEXT, limits.POOL_REPLIES)
    id_ = table.column(["id", f"{text} id"])
    return ((place, row[text], id_ and row[id_]) for place, row in table.rows)


def _records(file: Path) -> _Entries:
    for place, record in read_records(file):
        id_ = None
        if isinstance(record, dict):
            fields = {key.strip().lower(): value for key, value in record.items()}
            record, id_ = next((fields[name] for name in _TEXT if name in fields), fields), fields.get("id")
        if isinstance(record, dict | list):
            raise DialogkitError(f'{place}: a reply is a string, or an object like {{"text": "Hello"}}.')
        yield place, record, id_
