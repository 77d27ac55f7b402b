"""A profile: the data, settings and sizes with which to reproduce the papers."""

import os
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.download import RELEASES, download
from dialogkit.corpus.load import load_corpus
from dialogkit.errors import DialogkitError, located
from dialogkit.training.settings import SHIPPED_CONFIGS, read_settings, refuse_unknown


class Profile(BaseModel):
    """Each mapping holds training settings, and may name a `config` that they override."""

    model_config = ConfigDict(extra="forbid")

    name: str
    tracking_data: str = "multiwoz21"
    retrieval_data: str = "simmc-fashion"
    sumbt: dict[str, Any] = {}
    closed_ontology: bool = False
    members: int = Field(10, ge=2, le=100)
    sample: int | None = Field(None, ge=1)  # dialogues for each of those members
    samples: int = Field(35, ge=2, le=1000)  # of dropout
    default_tracker: dict[str, Any] = {}
    best_tracker: list[dict[str, Any]] = Field([{}, {"arch": "sumbt", "loss": "label-smoothing"}], min_length=2)
    multi_attentive: dict[str, Any] = {}
    default_retriever: dict[str, Any] = {}

    @classmethod
    def read(cls, profile: str) -> Self:
        """A shipped profile by its name, or a YAML file."""
        given = read_settings(profile, SHIPPED_CONFIGS / "profiles")
        with located(profile):
            refuse_unknown(given, cls.model_fields)
            return cls.model_validate({"name": Path(profile).stem} | given)


def fetch(data: str) -> Corpus:
    """A corpus. A public one is taken from $DIALOGKIT_DATA if that is set, and is otherwise downloaded."""
    if data not in RELEASES:
        return load_corpus(data)
    if not (folder := os.environ.get("DIALOGKIT_DATA")):
        return load_corpus(download(data))
    names = [stem + suffix for stem in dict.fromkeys([data.replace("-", "_"), data]) for suffix in (".zip", "")]
    for name in names:
        if (Path(folder) / name).exists():
            return load_corpus(Path(folder) / name)
    raise DialogkitError(
        f"DIALOGKIT_DATA ({folder}) holds none of {', '.join(names)}. Add one, or unset it to download."
    )
