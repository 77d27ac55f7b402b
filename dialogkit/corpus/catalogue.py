"""Catalogues: the items that replies describe."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from dialogkit import limits
from dialogkit.corpus.corpus import Catalogue, Item
from dialogkit.corpus.dialogue import as_values
from dialogkit.corpus.files import File, read_records
from dialogkit.corpus.tables import is_table, read_table
from dialogkit.errors import DialogkitError, located
from dialogkit.progress import log

_ID = ("id", "item id", "product id", "sku")
_LIST_ENTRY = re.compile(r""""([^"]*)"|'([^']*)'|([^,\s][^,]*)""")
_LOOSE_SEPARATOR = re.compile(r"[;\n]|(?<!\d),|,(?!\d)")
_MOST_WORDS_IN_ENTRY = 4


def as_item(mapping: Mapping[str, Any]) -> Item:
    """A row's attributes, named in lower case and without its `id`. Nested ones become `size.width`."""
    item: Item = {}
    for key, value in mapping.items():
        name = " ".join(str(key).lower().split())
        if isinstance(value, Mapping):
            item |= as_item({f"{name}.{inner}": nested for inner, nested in value.items()})
        elif name != "id":
            with located(name):
                if values := as_values(value, limits.UTTERANCE_CHARS):
                    item[name] = tuple(dict.fromkeys(item.get(name, ()) + values))
    return item


def read_catalogue(path: str | File) -> Catalogue:
    """Items by id, from JSONL, JSON or a table."""
    file = Path(path).expanduser() if isinstance(path, str) else path
    catalogue: Catalogue = {}
    for place, row in _table_rows(file) if is_table(file) else _json_rows(file):
        with located(place):
            fields = row.items() if isinstance(row, dict) else ()
            ids = as_values([value for key, value in fields if key.strip().lower() == "id"])
            if len(ids) != 1:
                raise ValueError('this is not an item with an "id". Give it one, or delete it.')
            if ids[0] in catalogue:
                raise ValueError(f"the id {ids[0]!r} is used twice. Give each item its own.")
            catalogue[ids[0]] = as_item(row)
    if not catalogue:
        raise DialogkitError(f"{file}: the catalogue is empty. Add an item, or leave the file out.")
    return catalogue


def parse_list(text: str) -> list[str]:
    """The entries of `a|b`, or of a JSON or Python list that is written as text."""
    if text.startswith("[") and text.endswith("]"):
        return ["".join(groups) for groups in _LIST_ENTRY.findall(text[1:-1])]
    return text.split("|")


def _json_rows(file: File) -> Iterator[tuple[str, Any]]:
    for place, record in read_records(file):
        if isinstance(record, dict) and record and all(isinstance(row, dict) for row in record.values()):
            yield from ((f"{file}, item {id_}", row | {"id": id_}) for id_, row in record.items())
        else:
            yield place, record


def _table_rows(file: File) -> Iterator[tuple[str, Any]]:
    table, key = read_table(file, _ID)
    if table.rows and table.rows[-1][1][key].lower() in ("total", "sum"):
        log.info(f"{table.rows.pop()[0]}: leaving out the row of totals.")
    columns = {}
    for name in table.columns:
        if name != key:
            cells = [parse_list(row[name]) for _, row in table.rows]
            split = [_LOOSE_SEPARATOR.split(cell[0]) if len(cell) == 1 else cell for cell in cells]
            # Commas part a list, but not a column of sentences.
            is_list = all(len(entry.split()) <= _MOST_WORDS_IN_ENTRY for cell in split for entry in cell)
            columns[name] = split if is_list else cells
    for at, (place, row) in enumerate(table.rows):
        yield place, {name: cells[at] for name, cells in columns.items()} | {"id": row[key]}
