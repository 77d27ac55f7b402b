"""Load a corpus in any supported format, recognised by content."""

from pathlib import Path

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.files import Source
from dialogkit.corpus.formats import multiwoz, schema_guided, simmc, unified
from dialogkit.errors import DialogkitError, explain
from dialogkit.progress import log

EXAMPLE = Path(__file__).parent / "example"


def load_corpus(data: str | Path | Corpus = "example") -> Corpus:
    """Read a folder, zip or file. `example` is the bundled corpus."""
    if isinstance(data, Corpus):
        return data
    path = EXAMPLE if data == "example" else Path(data).expanduser()
    if not path.exists():
        raise DialogkitError(f"{data}: no such file or folder.")
    source = Source(path)
    for reader in (multiwoz, simmc, schema_guided, unified):
        if reader.recognises(source):
            try:
                corpus = reader.read(source)
            except DialogkitError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else explain(error)
                raise DialogkitError(f"{data}: looks like {reader.NAME}, but is damaged: {cause}.") from error
            corpus.source = "example" if data == "example" else str(path.resolve())
            for note in corpus.notes:
                log.info(note)
            return corpus
    raise DialogkitError(f"{data}: not a corpus in a known format.")
