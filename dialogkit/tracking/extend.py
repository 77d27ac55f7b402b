"""Teach a trained tracker more values and synonyms, without training."""

from dialogkit.corpus.schema import Schema
from dialogkit.corpus.values import DONTCARE, value_key
from dialogkit.errors import DialogkitError, suggest
from dialogkit.registry.folder import ModelFolder, seal, write_data
from dialogkit.registry.store import name_for_revision, register, scratch
from dialogkit.tracking.members import SCHEMA, load_schema


def _extended(schema: Schema, additions: Schema) -> Schema:
    for name, added in additions.slots.items():
        if name not in schema.slots:
            raise DialogkitError(
                f"The model has no slot {name!r}, and a new slot needs training. {suggest(name, schema.slots)}"
            )
        slot = schema.slots[name]
        spelt = {value_key(value): value for value in [DONTCARE, *slot.values]}
        for value in [*added.values, *added.synonyms]:
            spelt.setdefault(value_key(value), value)
        slot.values = list(spelt.values())[1:]
        for value, phrases in added.synonyms.items():
            own = spelt[value_key(value)]
            slot.synonyms[own] = list(dict.fromkeys([*slot.synonyms.get(own, []), *phrases]))
    return schema


def extend_tracker(folder: ModelFolder, additions: Schema, name: str | None) -> ModelFolder:
    """Register a new version. It takes an added value when that value or a synonym is mentioned."""
    for member in folder.members():
        if member.config.settings["arch"] != "filter":
            raise DialogkitError(f"{member.name} is SUMBT, whose values are fixed by training. Use --arch filter.")
    name = name_for_revision(folder, name)
    with scratch() as path:
        folder.copy_to(path)
        for part in dict.fromkeys([*folder.members(), folder]):
            own = path / part.path.relative_to(folder.path)
            write_data(own / SCHEMA, _extended(load_schema(part), additions).model_dump())
            seal(own, part.config)
        return register(name, path)
