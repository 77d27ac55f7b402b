"""Times of day as people type them, as minutes after midnight."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from dialogkit.corpus.numbers import BELOW_100, ascii_digits, in_words, parse_number

_COUNT = rf"(?:\d{{1,2}}(?!\d)|{BELOW_100})"
_PART_OF_DAY = r"(?:morning|afternoon|evening|night)\b"
_TIME = re.compile(
    rf"""(?<![a-z\d$£€])(?<!\d[.,:])(?:(?:(?:12|twelve)\ )?(?P<named>noon|midday|midnight)\b|
    (?:(?P<before>{_PART_OF_DAY})\ )?
    (?:(?P<offset>half|quarter|{_COUNT})(?:\ minutes)?\ (?P<way>past|to)\ )?
    (?P<hour>{_COUNT})
    (?:[:.h](?P<minute>[0-5]\d)(?::00)?(?!\d)|\ (?P<said>(?=fif|twen|thir|forty){BELOW_100}))?
    (?P<oclock>\ ?o['’"\ ]?\ ?clock\b)?
    (?:\ ?(?P<half>[ap])(?:\.m\b\.?|m\b)|\ (?:in\ the\ |at\ |this\ |to)(?P<after>{_PART_OF_DAY}))?)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_NOON = 12 * 60


def _readings(found: re.Match[str]) -> tuple[int, ...]:
    if named := found["named"]:
        return (0,) if named.lower() == "midnight" else (_NOON,)
    hour = int(parse_number(found["hour"]) or 0)
    minute = int(parse_number(found["minute"] or found["said"] or "0") or 0)
    if hour > 24 or minute > 59:
        return ()
    if offset := found["offset"]:
        shift = {"half": 30, "quarter": 15}.get(offset.lower()) or int(parse_number(offset) or 0)
        if shift % 5 or not 0 < shift <= 30 or minute:
            return ()
        minute = shift if found["way"].lower() == "past" else -shift
    part = (found["half"] or found["before"] or found["after"] or "").lower()
    if hour > 12 or (not part and found["hour"].startswith("0")):
        return ((hour * 60 + minute) % (2 * _NOON),)
    early, late = ((hour % 12 * 60 + minute + half) % (2 * _NOON) for half in (0, _NOON))
    if part:
        return (early,) if part in ("a", "morning") or (part == "night" and hour % 12 < 4) else (late,)
    return (late, early) if hour == 12 else (early, late)


def _is_bare_number(found: re.Match[str]) -> bool:
    return found[0] == found["hour"]


def find_times(text: str) -> Iterator[tuple[int, int]]:
    """Spans that can only be times. A bare "7" is left to the number finder."""
    text, position = ascii_digits(text), 0
    while found := _TIME.search(text, position):
        valid = not _is_bare_number(found) and _readings(found)
        if valid:
            yield found.span()
        # "10 to 11 pm" may be a range, so the part after the offset is a time too.
        position = found.start("hour") if found["offset"] and (found["way"] == "to" or not valid) else found.end()


@lru_cache(maxsize=1024)
def parse_time(text: str, bare: bool = False) -> tuple[int, ...]:
    """What the whole of `text` may mean, the literal reading first: "5:30" is 05:30 or 17:30.

    With `bare`, a number alone counts as an hour.
    """
    found = _TIME.fullmatch(ascii_digits(text))
    return _readings(found) if found and (bare or not _is_bare_number(found)) else ()


def _twelve_hour(time: int, always_minutes: bool = False) -> str:
    minutes = f":{time % 60:02}" if time % 60 or always_minutes else ""
    return f"{time // 60 % 12 or 12}{minutes} {'pm' if time // 60 % 24 >= 12 else 'am'}"


def spoken(time: int) -> str:
    """As said aloud, which leaves morning or afternoon open: "half past five"."""
    hour, following = (in_words((time // 60 + step) % 12 or 12) for step in (0, 1))
    phrases = {0: f"{hour} o'clock", 15: f"quarter past {hour}", 30: f"half past {hour}"}
    return (phrases | {45: f"quarter to {following}"}).get(time % 60, _twelve_hour(time))


TIME_STYLES: tuple[Callable[[int], str], ...] = (
    lambda time: f"{time // 60:02}:{time % 60:02}",
    lambda time: f"{time // 60}:{time % 60:02}",
    _twelve_hour,
    lambda time: _twelve_hour(time, always_minutes=True),
    lambda time: f"{time // 60:02}:{time % 60:02}:00",
    lambda time: f"{time // 60:02}.{time % 60:02}",
)
