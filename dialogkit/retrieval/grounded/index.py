"""What is worked out once about a pool, and the disk cache that keeps it."""

import hashlib
import json
import os
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dialogkit.home import home
from dialogkit.progress import log
from dialogkit.retrieval.grounded.features import Mentions, Ragged

_MOST_FILES = 16
_MOST_BYTES = 2 * 2**30
_UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)


@dataclass
class Index:
    digests: np.ndarray  # of each distinct text that the encoder read
    vectors: np.ndarray  # [those texts, width]
    vector_of: np.ndarray  # [replies]
    mentions: Mentions


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:24]


class IndexCache:
    """Files are named by the model and by everything else that an index depends on, so none is ever stale."""

    def __init__(self, model: str) -> None:
        self._folder, self._model = home() / "cache", model

    def _file(self, key: str) -> Path:
        return self._folder / f"{self._model}-{key}.npz"

    def load(self, key: str) -> Index | None:
        try:
            with np.load(self._file(key)) as saved:
                keys = {key: number for number, key in enumerate(json.loads(saved["keys"].tobytes()))}
                values, terms = (Ragged(saved[name], saved[f"{name}_starts"]) for name in ("values", "terms"))
                mentions = Mentions(keys, saved["attributes"], values, terms, saved["styles"])
                index = Index(saved["digests"], saved["vectors"], saved["vector_of"], mentions)
            self._file(key).touch()
        except _UNREADABLE:
            return None
        return index

    def vectors(self, digests: Iterable[str]) -> dict[str, np.ndarray]:
        """Those of the wanted vectors that this model's other pools hold."""
        wanted, found = set(digests), dict[str, np.ndarray]()
        for file in self._folder.glob(f"{self._model}-*.npz"):
            try:
                with np.load(file) as saved:
                    held = {d: row for row, d in enumerate(saved["digests"].astype(str).tolist()) if d in wanted}
                    if held:
                        found |= dict(zip(held, saved["vectors"][list(held.values())], strict=True))
                        wanted -= held.keys()
            except _UNREADABLE:
                continue
        return found

    def save(self, key: str, index: Index) -> None:
        mentions = index.mentions
        arrays = {"digests": index.digests, "vectors": index.vectors, "vector_of": index.vector_of}
        arrays |= {"keys": np.frombuffer(json.dumps(list(mentions.keys)).encode(), np.uint8)}
        arrays |= {"attributes": mentions.attributes, "styles": mentions.styles}
        for name, lists in (("values", mentions.values), ("terms", mentions.terms)):
            arrays |= {name: lists.entries, f"{name}_starts": lists.starts}
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, suffix=".partial", delete=False) as file:
                np.savez(file, allow_pickle=False, **arrays)
            os.replace(file.name, self._file(key))
            self._trim()
        except OSError as error:
            log.info(f"The pool's encodings could not be cached ({error.strerror}).")

    def _trim(self) -> None:
        files = sorted(self._folder.iterdir(), key=lambda file: -file.stat().st_mtime)
        totals = np.cumsum([file.stat().st_size for file in files])
        for place, (file, total) in enumerate(zip(files, totals, strict=True)):
            if place >= _MOST_FILES or (place and total > _MOST_BYTES):
                file.unlink(missing_ok=True)
