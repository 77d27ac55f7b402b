"""Numbers as people type them: in digits, or in English words."""

import re
from collections.abc import Iterator

_ONES = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
SMALL_NUMBERS = {word: n for n, word in enumerate(_ONES)} | {w: 20 + 10 * n for n, w in enumerate(_TENS)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1_000_000}

BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_ONES[1:10])}))?|{'|'.join(_ONES[::-1])})\b"
_SCALED = rf"(?:{BELOW_100}|an?)(?: (?:{'|'.join(_SCALES)})\b)+"
_IN_WORDS = rf"{_SCALED}(?: {_SCALED}){{0,3}}(?: (?:and )?{BELOW_100})?|{BELOW_100}"
_IN_DIGITS = r"-?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,9})?(?![.,:]?\d)"
_NUMBER = re.compile(rf"(?<![a-z\d])(?<!\d[.,:])(?:{_IN_DIGITS}|{_IN_WORDS})", re.IGNORECASE | re.ASCII)


def ascii_digits(text: str) -> str:
    """The same text, as long as before, with the digits of any script as 0 to 9."""
    return text if text.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), text).replace("：", ":")


def find_numbers(text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _NUMBER.finditer(ascii_digits(text)))


def parse_number(text: str) -> float | None:
    """The number that the whole of `text` spells, if it does."""
    if not _NUMBER.fullmatch(text := ascii_digits(text)):
        return None
    if not text[0].isalpha():
        return float(text.replace(",", ""))
    total = group = 0
    for word in re.split("[ -]", text.casefold()):
        if word in _SCALES:
            group = max(group, 1) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total, group = total + group, 0
        else:
            group += SMALL_NUMBERS.get(word, 0)
    return float(total + group)


def in_digits(number: float) -> str:
    return f"{number:.15g}"


def in_words(number: float) -> str:
    """Words for the whole numbers below 100, and digits for the rest."""
    if number not in range(100):
        return in_digits(number)
    tens, ones = divmod(int(number), 10)
    if tens < 2:
        return _ONES[int(number)]
    return _TENS[tens - 2] + (f"-{_ONES[ones]}" if ones else "")


NUMBER_STYLES = (in_digits, in_words)
