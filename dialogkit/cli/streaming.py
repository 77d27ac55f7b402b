"""Dialogues from a file or from standard input."""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dialogkit.corpus.dialogue import Dialogue


def batches(file: str) -> Iterator[Iterable["Dialogue"]]:
    """Everything at once, except from a pipe: its writer may wait for each answer before sending more."""
    from dialogkit.corpus.load import read_dialogues

    dialogues = read_dialogues(file)
    if file != "-" or sys.stdin.seekable():
        yield dialogues
        return
    for dialogue in dialogues:
        yield [dialogue]
        sys.stdout.flush()
