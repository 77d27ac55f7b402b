"""Users' files: found in a folder or zip, and parsed with errors that name the place."""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from dialogkit import limits
from dialogkit.errors import DialogkitError, located

File = Path | zipfile.Path


class Source:
    """The files of a folder or zip, or one file alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: list[File]
        if path.is_dir():
            found = [file for depth in ("*", "*/*", "*/*/*") for file in sorted(path.glob(depth))]
            self.files = [file for file in found if file.is_file() and _visible(file.relative_to(path))]
        elif path.suffix.lower() != ".xlsx" and zipfile.is_zipfile(path):
            archive = zipfile.ZipFile(path)
            if sum(entry.file_size for entry in archive.infolist()) > limits.ARCHIVE_BYTES:
                raise DialogkitError(f"{path}: unpacks to over {limits.ARCHIVE_BYTES >> 30} GiB, the limit.")
            names = sorted(archive.namelist(), key=lambda name: (name.count("/"), name))
            self.files = [zipfile.Path(archive, n) for n in names if not n.endswith("/") and _visible(Path(n))]
        else:
            self.files = [path]

    def find_all(self, pattern: str) -> list[File]:
        """The files whose name matches a regular expression in any case, shallowest first."""
        return [file for file in self.files if re.fullmatch(pattern, file.name, re.IGNORECASE)]

    def find(self, pattern: str) -> File | None:
        return next(iter(self.find_all(pattern)), None)


def _visible(path: Path) -> bool:
    return not any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)


def read_lines(file: File) -> Iterator[str]:
    try:
        with file.open("r", encoding="utf-8-sig") as lines:
            yield from lines
    except UnicodeDecodeError as error:
        raise DialogkitError(f"{file}: not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, zipfile.BadZipFile) as error:
        raise DialogkitError(f"{file}: cannot be read ({getattr(error, 'strerror', error)}).") from error


def read_text(file: File) -> str:
    return "".join(read_lines(file))


def _parse_json(text: str, name: object, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{name}, line {line + error.lineno - 1}"
        raise DialogkitError(f"{place}: not valid JSON ({error.msg}, column {error.colno}).") from error
    except RecursionError as error:
        raise DialogkitError(f"{name}, line {line}: nested too deeply to read.") from error


def read_json(file: File) -> Any:
    return _parse_json(read_text(file), file)


def parse_jsonl(lines: Iterable[str], name: object) -> Iterator[tuple[str, Any]]:
    """(place, value) for each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"{name}, line {number}", _parse_json(line.rstrip(), name, number)


def read_records(file: File) -> Iterator[tuple[str, Any]]:
    """(place, value) for each line of a JSONL file, or each entry of a .json file's list."""
    if not file.name.lower().endswith(".json"):
        yield from parse_jsonl(read_lines(file), file)
        return
    data = read_json(file)
    for number, record in enumerate(data if isinstance(data, list) else [data], 1):
        yield f"{file}, entry {number}", record


def read_yaml(file: File) -> Any:
    """Every scalar stays text, so that a bare `yes` or `10:30` is what it looks like."""
    text = read_text(file)
    with located(file):
        try:
            return yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise ValueError(f"not valid YAML ({' '.join(str(error).split())})") from error
