"""A closed list of values for each slot, as the paper took from MultiWOZ's ontology.json."""

from pathlib import Path

from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.files import Source, read_json
from dialogkit.corpus.formats import multiwoz
from dialogkit.corpus.infer import measure_usage
from dialogkit.corpus.schema import Schema, Slot
from dialogkit.corpus.values import value_key
from dialogkit.errors import DialogkitError, located


def apply_ontology(schema: Schema, path: str, corpus: Corpus) -> bool:
    """Make each slot a choice among the ontology's values. `path` is the file, or a folder or zip that has it.

    Returns whether that brings in dev or test values which training alone would not.
    """
    source = Source(Path(path))
    file = source.find(r"ontology\.json") or (
        source.files[0] if len(source.files) == 1 else Path(path) / "ontology.json"
    )
    raw, listed = read_json(file), {}
    if not isinstance(raw, dict):
        raise DialogkitError(f"{file}: expected a JSON object with a list of values for each slot.")
    for key, values in raw.items():
        with located(f"{file}, {key}"):
            name, labels = key, Slot(values=values).values
            if key not in schema.slots or key in multiwoz.SLOTS:
                name, labels = multiwoz.ontology_entry(key, labels)
            listed[name] = {value_key(label): label for label in Slot(values=labels).values}
    if missing := [name for name in schema.slots if name not in listed]:
        raise DialogkitError(f"{file}: has no values for the slot {missing[0]!r}. List every slot.")
    later = measure_usage(d for split, dialogues in corpus.splits.items() if split != "train" for d in dialogues)
    leaks = False
    for name, slot in schema.slots.items():
        leaks |= bool((listed[name].keys() & later[name].counts.keys()) - set(map(value_key, slot.values)))
        slot.kind, slot.values, slot.synonyms = "choice", list(listed[name].values()), {}
    return leaks
