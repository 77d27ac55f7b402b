"""Load a corpus in any supported format, recognised by content."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.download import RELEASES, release_path
from dialogkit.corpus.files import Source, parse_records, read_records, read_stdin, reading
from dialogkit.corpus.formats import multiwoz, native, schema_guided, simmc, unified
from dialogkit.corpus.schema import Schema
from dialogkit.errors import DialogkitError, explain
from dialogkit.progress import log

EXAMPLE = Path(__file__).parent / "example"


def load_corpus(data: str | Path | Corpus = "example") -> Corpus:
    """Read a folder, zip or file, the bundled `example`, or a data set that `data get` has fetched."""
    if isinstance(data, Corpus):
        return data
    source = Source(_locate(data))
    reader = _reader(source)
    try:
        with _collector_paused():
            corpus: Corpus = reader.read(source)
    except DialogkitError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else explain(error)
        raise DialogkitError(f"{data}: looks like {reader.NAME}, but is damaged: {cause}.") from error
    if not any(corpus.splits.values()):
        raise DialogkitError(f"{data}: holds no dialogues. Add at least one.")
    corpus.source = "example" if data == "example" else str(source.path.resolve())
    for note in corpus.notes:
        log.info(note)
    return corpus


def read_dialogues(file: str, labels: bool = False) -> Iterator[Dialogue]:
    """The dialogues of a file or of standard input (`-`); of a corpus, its test split if it has one.

    JSONL is read a line at a time. Without `labels`, states are dropped unread.
    """
    empty = True
    for dialogue in _standard_input(labels) if file == "-" else _dialogues(file, labels):
        empty = False
        yield dialogue
    if empty:
        raise DialogkitError(f"{'standard input' if file == '-' else file}: holds no dialogues.")


def _standard_input(labels: bool) -> Iterator[Dialogue]:
    return (dialogue for dialogue, _ in native.parse(parse_records(read_stdin(), "standard input"), labels))


def _dialogues(data: str, labels: bool) -> Iterator[Dialogue]:
    path = _locate(data)
    if path.is_fifo():  # it can be read only once, so there is no looking at it first
        yield from (dialogue for dialogue, _ in native.parse(read_records(path), labels))
        return
    source = Source(path)
    if _reader(source) is native and (source.is_lone or not labels):
        files = native.split_files(source, [])
        for file in [files["test"]] if "test" in files else files.values():
            notes: list[str] = []
            yield from (dialogue for dialogue, _ in native.read_file(file, Schema(), labels, notes))
            for note in notes:
                log.info(note)
        return
    splits = load_corpus(data).splits
    for dialogue in splits.get("test") or (d for split in splits.values() for d in split):
        for turn in dialogue.turns:
            turn.state = turn.state if labels else None
        yield dialogue


def _locate(data: str | Path) -> Path:
    path = EXAMPLE if data == "example" else Path(data).expanduser()
    with reading(data):
        if path.exists():
            return path
    if str(data) not in RELEASES:
        raise DialogkitError(f"{data}: no such file or folder.")
    if not release_path(str(data)).exists():
        raise DialogkitError(f"{data} is not downloaded yet. Run: dialogkit data get {data}")
    return release_path(str(data))


def _reader(source: Source) -> ModuleType:
    readers = (native, multiwoz, simmc, schema_guided, unified)
    return next((reader for reader in readers if reader.recognises(source)), native)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Readers make millions of objects and no cycles, so looking for garbage only costs time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
