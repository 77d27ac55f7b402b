"""Write one service of a schema-guided corpus as a corpus of its own, with only its first training dialogues.

    python benchmarks/one_service.py DATA SERVICE DIALOGUES OUT

Dev is left out, so training holds its own out of those dialogues, as it would for a user who has no more.
"""

import sys
from dataclasses import replace
from pathlib import Path

from dialogkit import load_corpus
from dialogkit.corpus.schema import Schema
from dialogkit.corpus.write import write_corpus

if __name__ == "__main__":
    data, service, count, out = sys.argv[1:]
    corpus = load_corpus(data)
    slots = {name: slot for name, slot in corpus.schema.slots.items() if name.startswith(f"{service}-")}
    train, test = (
        [d for d in corpus.split(name) if (used := {slot for _, slot, *_ in d.changes()}) and used <= slots.keys()]
        for name in ("train", "test")
    )
    write_corpus(
        replace(corpus, splits={"train": train[: int(count)], "test": test}, schema=Schema(slots=slots)), Path(out)
    )
