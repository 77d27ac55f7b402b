"""A corpus: dialogues in splits, with a schema and a catalogue."""

import hashlib
import json
import random
from dataclasses import dataclass, field, replace

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.schema import Schema
from dialogkit.errors import DialogkitError
from dialogkit.progress import log

SPLITS = ("train", "dev", "test")
_DEV_SHARE = 0.15
_MOST_HELD_OUT = 1000

Item = dict[str, tuple[str, ...]]  # attribute -> values
Catalogue = dict[str, Item]  # by id


@dataclass
class Corpus:
    splits: dict[str, list[Dialogue]]
    schema: Schema = field(default_factory=Schema)  # as declared; training infers the rest
    catalogue: Catalogue = field(default_factory=dict)
    source: str = ""  # the DATA argument that loads it again
    notes: list[str] = field(default_factory=list)  # what the reader left out or changed

    def split(self, name: str) -> list[Dialogue]:
        if dialogues := self.splits.get(name):
            return dialogues
        present = ", ".join(name for name, dialogues in self.splits.items() if dialogues) or "none"
        raise DialogkitError(f"{self.source}: the {name} split is missing or empty. Splits there: {present}.")

    def with_dev(self) -> "Corpus":
        """This corpus, with dev held out from train if it has none: always the same dialogues."""
        if self.splits.get("dev"):
            return self
        train = self.split("train")
        if len(train) < 2:
            raise DialogkitError(f"{self.source}: one dialogue is too few to hold out a dev split. Add more.")
        size = min(max(round(_DEV_SHARE * len(train)), 1), _MOST_HELD_OUT)
        shuffled = random.Random(0).sample(train, len(train))
        log.info(f"No dev split: holding out {size} of {len(train)} training dialogues.")
        return replace(self, splits=self.splits | {"train": shuffled[size:], "dev": shuffled[:size]})

    def fingerprint(self) -> str:
        """A digest of everything that training reads."""
        digest = hashlib.sha256(json.dumps([self.schema.model_dump(), self.catalogue]).encode())
        for name in ("train", "dev"):
            digest.update(name.encode())
            for dialogue in self.splits.get(name, []):
                digest.update(dialogue.model_dump_json().encode())
        return digest.hexdigest()[:16]
