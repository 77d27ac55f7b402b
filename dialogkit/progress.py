"""How the library reports without printing: notes are logged, and progress goes to a listener."""

import logging
from collections.abc import Callable

log = logging.getLogger("dialogkit")

listeners: list[Callable[[str, int, int], None]] = []


def report(task: str, done: int, total: int) -> None:
    """Tell every listener that `done` of a task's `total` steps are finished."""
    for listener in listeners:
        listener(task, done, total)
