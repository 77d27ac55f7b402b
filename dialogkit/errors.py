"""The one exception that bad input raises."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class DialogkitError(ValueError):
    """Something the user can fix. The message gives the place, the cause and the fix."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence naming the closest of `known`, or else the first few."""
    names = list(known)
    if close := get_close_matches(word, names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Known: {', '.join(names[:12]) or 'none'}{', ...' if len(names) > 12 else ''}."


def explain(error: Exception) -> str:
    """An exception as one line, with the field's path if it is a validation error."""
    if not hasattr(error, "errors"):
        return str(error)
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    message = first["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message


@contextmanager
def located(place: object) -> Iterator[None]:
    """Report any ValueError raised inside as bad input at `place`."""
    try:
        yield
    except ValueError as error:
        raise DialogkitError(f"{place}: {explain(error)}") from error
    except RecursionError as error:
        raise DialogkitError(f"{place}: nested too deeply to read. Simplify it.") from error


@contextmanager
def writing(folder: object) -> Iterator[None]:
    """Report a failure to write under the dialogkit home, such as a full disk."""
    try:
        yield
    except OSError as error:
        fix = "Make room there and run the command again, or set DIALOGKIT_HOME to another folder"
        raise DialogkitError(f"{folder}: cannot be written ({error.strerror or error}). {fix}.") from error
