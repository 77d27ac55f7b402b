"""Printing. Users' text is never read as markup, and cannot send control codes to the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: object) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object = "") -> None:
    print(plain(text))


def note(text: object) -> None:
    print(plain(text), file=sys.stderr)


def print_json(data: Any) -> None:
    print(json.dumps(data))


def print_written(files: Sequence[Path], folder: Path, as_json: bool) -> None:
    if as_json:
        return print_json({"files": list(map(str, files))})
    say(f"Wrote {', '.join(file.name for file in files)} to {folder}.")


def print_table(title: str, headers: list[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(Text(plain(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    if title:
        say(title)
    Console(width=None if sys.stdout.isatty() else 200).print(table)
    say()
