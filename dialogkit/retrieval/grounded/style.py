"""Habits of writing that an encoder hardly sees. Whoever wrote a dialogue's earlier replies keeps to theirs."""

import math
import re
from functools import lru_cache

_HABITS = [
    re.compile(pattern)
    for pattern in (
        r"^\W*[a-z]",
        r"\w\s*$",
        r"!",
        r"\?",
        r"\S  +\S",
        r"’",
        r"\w'\w",
        r",",
        r" -+ ",
        r"\s$",
        r"[A-Z]{2}\W",
    )
]
STYLES = len(_HABITS) + 1


@lru_cache(maxsize=2**12)
def style_of(text: str) -> tuple[float, ...]:
    return (*(float(bool(habit.search(text))) for habit in _HABITS), math.log1p(len(text)) - 3.5)
