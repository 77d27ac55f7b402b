"""Words and the loose key under which a phrase is looked for in text. It finds mentions and never scores."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

from dialogkit.corpus.numbers import SMALL_NUMBERS

_UNSPACED = r"\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+"
_POSSESSIVE = r"['’][sS]\b"
_WORD = regex.compile(
    rf"\d+(?:st|nd|rd|th)\b|\d+(?:[.,:]\d+)*|{_POSSESSIVE}|{_LETTERS}(?:(?!{_POSSESSIVE})['’]{_LETTERS})*[+#]*|\S\p{{M}}*",
    regex.V1,
)
_NOISE = regex.compile(r"['’\u0300-\u036f]")
_THOUSANDS_OR_ZERO_CENTS = regex.compile(r",(?=\d{3}\b)|\.0+$")
_SAME_WORD = {"the": "", "&": "and"} | {word: f"{number}|" for word, number in SMALL_NUMBERS.items()}


class Word(NamedTuple):
    start: int
    end: int
    key: str  # empty for punctuation, "'s" and "the"


@lru_cache(maxsize=2**16)
def _word_key(word: str) -> str:
    key = _NOISE.sub("", unicodedata.normalize("NFKD", word.casefold()))
    if key in _SAME_WORD:
        return _SAME_WORD[key]
    if not word[0].isalnum() or not key:
        return ""
    if key[0].isdigit():
        return _THOUSANDS_OR_ZERO_CENTS.sub("", key) + "|"  # the bar keeps "1 5" from joining into "15"
    if key.endswith(("sses", "xes", "ches", "shes")):
        return key[:-2]
    if len(key) > 5 and key.endswith(("ies", "ie")):
        return key.removesuffix("s")[:-2] + "y"
    return key[:-1] if len(key) > 3 and key.endswith("s") and not key.endswith("ss") else key


def split_words(text: str) -> list[Word]:
    """Words and punctuation marks. In scripts written without spaces, and in Korean, each character is a word."""
    return [Word(found.start(), found.end(), _word_key(found[0])) for found in _WORD.finditer(text)]


@lru_cache(maxsize=2**16)
def word_keys(phrase: str) -> tuple[str, ...]:
    return tuple(word.key for word in split_words(phrase) if word.key)


def loose_key(phrase: str) -> str:
    """Ignores case, accents, spacing, punctuation, "the", plurals, and digits against number words."""
    return "".join(word_keys(phrase))


def name_in_words(name: str) -> str:
    """`Banks_1-accountType` as "banks account type"."""
    return " ".join(regex.findall(r"[\p{L}\p{M}]+", regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", name))).lower() or name
