"""When two slot values are the same value. Every score uses this, and nothing looser."""

import re
import unicodedata
from functools import lru_cache

DONTCARE = "dontcare"
NO_VALUE = ""  # the key of "no value"; no real value has it

_APOSTROPHES = re.compile(r"['’‘ʼ`]")
_JOINING_HYPHEN = re.compile(r"(?<=[^\W\d])[-‐‑](?=\w)|(?<=\w)[-‐‑](?=[^\W\d])")
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")


@lru_cache(maxsize=2**16)
def value_key(value: str) -> str:
    """Fold case, spaces, hyphens between words and apostrophes: `1.5` stays apart from `15` and `1 5`."""
    text = " ".join(unicodedata.normalize("NFC", value).casefold().split())
    folded = _JOINING_HYPHEN.sub("", _APOSTROPHES.sub("", text))
    return _SPACE_NOT_BETWEEN_DIGITS.sub("", " ".join(folded.split())) or text


def clean_value(value: str) -> str:
    """A label without stray white space, and with `dontcare` in its one spelling."""
    return DONTCARE if value_key(value) in (DONTCARE, "donotcare") else " ".join(value.split())
