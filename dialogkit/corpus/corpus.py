"""A corpus: dialogues in splits, with a schema and a catalogue."""

import hashlib
import json
from dataclasses import dataclass, field, replace

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.holdout import hold_out
from dialogkit.corpus.schema import Schema
from dialogkit.errors import DialogkitError
from dialogkit.progress import log

SPLITS = ("train", "dev", "test")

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

    def turns(self, split: str) -> int:
        return sum(len(dialogue.turns) for dialogue in self.split(split))

    def with_dev(self) -> "Corpus":
        """This corpus, with dev held out from train if it has none."""
        if self.splits.get("dev"):
            return self
        train = self.split("train")
        if not (held := hold_out(train)):
            raise DialogkitError(f"{self.source}: there are too few dialogues to hold out a dev split. Add more.")
        log.info(f"No dev split: holding out {len(held)} of {len(train)} training dialogues.")
        kept = [dialogue for index, dialogue in enumerate(train) if index not in held]
        return replace(self, splits=self.splits | {"train": kept, "dev": [train[index] for index in sorted(held)]})

    def fingerprint(self, splits: tuple[str, ...] = ("train", "dev")) -> str:
        """A digest of the schema, the catalogue and some splits: by default, of everything that training reads."""
        digest = hashlib.sha256(json.dumps([self.schema.model_dump(), self.catalogue]).encode())
        for name in splits:
            digest.update(name.encode())
            for dialogue in self.splits.get(name, []):
                digest.update(dialogue.model_dump_json().encode())
        return digest.hexdigest()[:16]
