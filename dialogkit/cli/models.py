"""models list, show, extend and remove."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from dialogkit.cli import options as o
from dialogkit.cli.output import print_json, print_table, say
from dialogkit.errors import DialogkitError

app = Typer(help="The registered models.", no_args_is_help=True, rich_markup_mode=None)
_Reference = Annotated[str, Argument(help="A registry name or name@version.")]


def _summary(name: str, version: int) -> dict[str, Any]:
    from dialogkit.registry.store import open_model

    try:
        folder = open_model(f"{name}@{version}")
    except DialogkitError as error:
        return {"name": name, "version": version, "error": str(error)}
    about = folder.config.model_dump(include={"task", "members", "data", "dev"})
    return {"name": name, "version": version, "arch": folder.config.settings["arch"], **about, "path": str(folder.path)}


@app.command("list")
def list_(as_json: o.Json = False) -> None:
    """List every version of every model."""
    from dialogkit.registry.store import names, versions
    from dialogkit.reports.scores import score_rows

    models = [_summary(name, version) for name in names() for version in versions(name)]
    if as_json:
        return print_json(models)
    if not models:
        return say("No models yet. `dialogkit train-bst` trains one on the bundled example.")
    rows = []
    for model in models:
        cells = [model.get("error", ""), "", "", ""]
        if "error" not in model:
            arch = model["arch"] + (f" x{model['members']}" if model["members"] else "")
            cells = [model["task"], arch, Path(model["data"]).name, " ".join(score_rows(model["dev"])[0][:2])]
        rows.append([f"{model['name']}@{model['version']}", *cells])
    print_table("", ["Model", "Task", "Architecture", "Data", "On dev"], rows)


@app.command()
def show(model: _Reference, as_json: o.Json = False) -> None:
    """Show a model's data, settings and dev scores."""
    from dialogkit.registry.store import open_model

    folder = open_model(model)
    if as_json:
        return print_json(
            {"model": folder.name, "path": str(folder.path)} | folder.config.model_dump(exclude={"files"})
        )
    say(f"{folder.name}, in {folder.path}\n\n{folder.card()}")


@app.command()
def extend(
    model: _Reference,
    schema: Annotated[Path, Argument(help="A schema file with the values and synonyms to add.")],
    name: o.NewName = None,
    as_json: o.Json = False,
) -> None:
    """Add values and synonyms to a tracker without training, as a new version."""
    from dialogkit import api

    extended = api.extend(model, schema, name=name)
    print_json({"model": extended.name}) if as_json else say(extended.name)


@app.command()
def remove(
    model: _Reference,
    every_version: Annotated[bool, Option("--all", help="Remove every version of the name.")] = False,
    as_json: o.Json = False,
) -> None:
    """Delete a model. Its version number is not used again."""
    from dialogkit.registry import store

    removed = store.remove(model, every_version)
    print_json({"removed": removed}) if as_json else say(f"Removed {', '.join(removed)}.")
