"""A small project to edit into one's own."""

from pathlib import Path

from dialogkit.corpus.files import read_text
from dialogkit.corpus.write import write_new_files

_TEMPLATE = Path(__file__).parent / "starter_project"


def write_starter(folder: str | Path) -> list[Path]:
    """Write a schema, a spreadsheet of dialogues, a pool and a README, and return their paths."""
    return write_new_files(folder, {file.name: read_text(file) for file in sorted(_TEMPLATE.glob("[!.]*"))})
