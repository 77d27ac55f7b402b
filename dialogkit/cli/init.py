"""`dialogkit init`."""

from pathlib import Path
from typing import Annotated

import typer

from dialogkit.cli.options import Json
from dialogkit.cli.output import note, print_written


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")], as_json: Json = False
) -> None:
    """Write a schema, a spreadsheet of dialogues and a pool to edit into your own."""
    from dialogkit.corpus.starter import write_starter

    print_written(write_starter(folder), folder, as_json)
    note(f"Edit them, or train as they stand: dialogkit train-bst {folder}")
