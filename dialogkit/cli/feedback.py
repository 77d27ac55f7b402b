"""The library's notes and progress, on standard error."""

import logging
import sys
import time
from datetime import timedelta
from typing import Any

from dialogkit import progress
from dialogkit.cli.output import note

_QUIET_SECONDS = 1.0  # a task that is over sooner shows nothing
_LINE_EVERY_SECONDS = 30


class Feedback(logging.Handler):
    """A progress bar on a terminal; elsewhere, a line now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._task, self._first, self._began, self._shown = "", 0, 0.0, 0.0
        self._bar: Any = None

    def __enter__(self) -> None:
        progress.log.setLevel(logging.INFO)
        progress.log.propagate = False
        progress.log.addHandler(self)
        progress.listeners.append(self._advance)

    def __exit__(self, *_: object) -> None:
        self._finish()
        progress.log.propagate = True
        progress.log.removeHandler(self)
        progress.listeners.remove(self._advance)

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())

    def _advance(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        if task != self._task or done >= total:
            self._finish()
            self._task, self._first, self._began, self._shown = task if done < total else "", done, now, now
        if now - self._began < _QUIET_SECONDS or done <= self._first:
            return
        left = timedelta(seconds=round((now - self._began) * (total - done) / (done - self._first)))
        status = f"{done:,}/{total:,}, {left} left"
        if sys.stderr.isatty():
            self._draw(done, total, status)
        elif now - self._shown > _LINE_EVERY_SECONDS:
            note(f"{task}: {status}")
            self._shown = now

    def _draw(self, done: int, total: int, status: str) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            columns = (TextColumn(self._task, markup=False), BarColumn(), TextColumn("{task.description}"))
            self._bar = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=2
            )
            self._bar.add_task(status, total=total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, description=status)

    def _finish(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
