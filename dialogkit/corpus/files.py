"""Users' files: found in a folder or zip, and parsed with errors that name the place."""

import io
import json
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import yaml

from dialogkit import limits
from dialogkit.errors import DialogkitError, located

File = Path | zipfile.Path

_HEAD_BYTES = 2**16
_OTHER_PROGRAMS = re.compile(r"\.(xls|xlsm|xlsb|ods|numbers|parquet|docx?|odt|rtf|pdf)")
_JSON = json.JSONDecoder(parse_constant=lambda _: None)  # data frames write NaN for an empty cell
_NOT_SPACE = re.compile(r"\S")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class Source:
    """The files of a folder or zip, or one file alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: list[File]
        if path.is_dir():
            found = [file for depth in ("*", "*/*", "*/*/*") for file in sorted(path.glob(depth))]
            self.files = [file for file in found if file.is_file() and _visible(file.relative_to(path))]
        elif suffix(path) == ".zip" or (_readable_suffix(path) != ".xlsx" and zipfile.is_zipfile(path)):
            archive = open_zip(path, path)
            names = sorted(archive.namelist(), key=lambda name: (name.count("/"), name))
            self.files = [zipfile.Path(archive, n) for n in names if n[-1:] != "/" and _visible(Path(n))]
        else:
            self.files = [path]

    @property
    def is_lone(self) -> bool:
        return len(self.files) == 1

    def find_all(self, pattern: str) -> list[File]:
        """The files whose name matches a regular expression in any case, shallowest first."""
        return [file for file in self.files if re.fullmatch(pattern, file.name, re.IGNORECASE)]

    def find(self, pattern: str) -> File | None:
        return next(iter(self.find_all(pattern)), None)

    def find_json(self, pattern: str, *keys: str) -> list[File]:
        """The matching files, or a lone file of any name, that have all of `keys` near their start."""
        heads = ((file, head(file)) for file in (self.files if self.is_lone else self.find_all(pattern)))
        return [file for file, start in heads if all(re.search(rf'"{key}"\s*:', start) for key in keys)]


def _visible(path: Path) -> bool:
    return not any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)


def suffix(file: File) -> str:
    return Path(file.name).suffix.lower()


def _readable_suffix(file: File) -> str:
    if _OTHER_PROGRAMS.fullmatch(found := suffix(file)):
        raise DialogkitError(f"{file}: {found} files cannot be read. Save it as .xlsx, .csv or plain text.")
    return found


def folder_of(file: File) -> Path:
    return Path(str(file)).parent


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Report a failure to read as bad input."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise DialogkitError(f"{name}: not UTF-8 text. Save it as UTF-8 (in Excel, as CSV UTF-8).") from error
    except FileNotFoundError as error:
        raise DialogkitError(f"{name}: no such file or folder.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DialogkitError(f"{name}: damaged or cut short ({error}). Save or download it again.") from error
    except (OSError, RuntimeError) as error:  # zipfile raises the second for a password
        raise DialogkitError(f"{name}: cannot be read ({getattr(error, 'strerror', error)}).") from error


def open_zip(file: Path | IO[bytes], name: object) -> zipfile.ZipFile:
    with reading(name):
        archive = zipfile.ZipFile(file)
    if sum(entry.file_size for entry in archive.infolist()) > limits.ARCHIVE_BYTES:
        raise DialogkitError(f"{name}: unpacks to over {limits.ARCHIVE_BYTES >> 30} GiB, the limit. Split it.")
    return archive


def head(file: File) -> str:
    """The start of a file, for telling formats apart."""
    with reading(file), file.open("rb") as stream:
        return stream.read(_HEAD_BYTES).decode("utf-8-sig", "ignore").lstrip()


def read_lines(file: File) -> Iterator[str]:
    _readable_suffix(file)
    with reading(file), file.open("r", encoding="utf-8-sig") as lines:
        yield from lines


def read_stdin() -> Iterator[str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict", newline=None)
    with reading("standard input"):
        yield from iter(sys.stdin.readline, "")


def read_text(file: File) -> str:
    with reading(file):
        return file.read_text(encoding="utf-8-sig")


def _decode(text: str, start: int, name: object, line: int) -> tuple[Any, int]:
    """The JSON value at `start`, which is on `line` of its file, and where it ends."""
    try:
        value, end = _JSON.raw_decode(text, start)
        if _SURROGATE.search(text, start, end):  # half an emoji is valid JSON, but no tokenizer takes it
            json.dumps(value, ensure_ascii=False).encode()
        return value, end
    except UnicodeEncodeError as error:
        cause = f"{error.object[error.start]!r} is half of a Unicode character. Delete it"
    except json.JSONDecodeError as error:
        # An unfinished line fails only where the next one starts.
        end = len(text[: error.pos].rstrip()) if error.colno == 1 else error.pos
        line += text.count("\n", start, end)
        column = end - text.rfind("\n", 0, end)
        cause = f"not valid JSON ({error.msg}, column {column}). Check the quotes, commas and brackets"
    except (RecursionError, ValueError):
        cause = "nested too deeply, or has a number too long, to read. Simplify it"
    raise DialogkitError(f"{name}, line {line}: {cause}.")


def _parse_values(text: str, name: object, line: int = 1) -> Iterator[tuple[int, Any]]:
    """(line, value) for each of the JSON values that follow one another in `text`."""
    start = end = 0
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        value, end = _decode(text, start, name, line)
        yield line, value


def read_json(file: File) -> Any:
    values = [value for _, value in _parse_values(read_text(file), file)]
    if len(values) != 1:
        raise DialogkitError(f"{file}: should hold one JSON value, and holds {len(values):,}.")
    return values[0]


def _is_whole(line: str) -> bool:
    try:
        _JSON.decode(line)
    except (RecursionError, ValueError):
        return False
    return True


def parse_jsonl(lines: Iterable[str], name: object) -> Iterator[tuple[str, Any]]:
    """(place, value) for each line that is not blank. If the first value spans lines, any may."""
    lines, first = iter(lines), True
    for number, line in enumerate(lines, 1):
        if text := line.lstrip("\ufeff").strip():
            if first and not _is_whole(text):
                text = "".join([text, "\n", *lines])
            first = False
            for at, value in _parse_values(text, name, number):
                yield f"{name}, line {at}", value


def parse_records(lines: Iterable[str], name: object) -> Iterator[tuple[str, Any]]:
    """(place, value) for each line of JSONL, or each entry of a JSON list."""
    for place, value in parse_jsonl(lines, name):
        if isinstance(value, list):
            place = place.removesuffix(", line 1")
            yield from ((f"{place}, entry {number}", entry) for number, entry in enumerate(value, 1))
        else:
            yield place, value


def read_records(file: File) -> Iterator[tuple[str, Any]]:
    return parse_records(read_lines(file), file)


class _TextLoader(yaml.BaseLoader):
    def construct_scalar(self, node: Any) -> Any:
        return "" if node.style is None and node.value in ("null", "~") else super().construct_scalar(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise ValueError(f"line {key.start_mark.line + 1} has brackets around a name. Remove them.")
            if key.value in seen:
                raise ValueError(f"line {key.start_mark.line + 1} repeats {key.value!r}. Keep one.")
            seen.add(key.value)
        mapping = super().construct_mapping(node, deep)
        merged = mapping.pop("<<", {})
        return (merged if isinstance(merged, dict) else {"<<": merged}) | mapping


def read_yaml(file: File) -> Any:
    """Every scalar stays text, so that a bare `yes` or `10:30` is what it looks like. A null is empty."""
    text = read_text(file)
    with located(file):
        try:
            return yaml.load(text, _TextLoader)
        except yaml.YAMLError as error:
            cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
            raise ValueError(f"not valid YAML ({cause}). Check the indentation and quotes.") from error
