"""`dialogkit init`."""

from pathlib import Path
from typing import Annotated

import typer

from dialogkit.cli.output import say


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")]) -> None:
    """Write a schema, a spreadsheet of dialogues and a pool to edit into your own."""
    from dialogkit.corpus.starter import write_starter

    names = ", ".join(file.name for file in write_starter(folder))
    say(f"Wrote {names} to {folder}. Edit them, or train as they stand: dialogkit train-bst {folder}")
