"""train-bst, ensemble, distill and train-retriever."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from dialogkit.cli import options as o
from dialogkit.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from dialogkit.registry.folder import ModelFolder


def _show(folder: "ModelFolder | None", as_json: bool) -> None:
    from dialogkit.reports.scores import score_rows

    assert folder is not None
    if as_json:
        return print_json({"model": folder.name, "path": str(folder.path), "dev": folder.config.dev})
    print_table(f"{folder.name} on dev", ["Metric", "Score"], [row[:2] for row in score_rows(folder.config.dev)])
    say(f"Saved in {folder.path}")


def train_bst(
    data: o.Data = "example",
    name: o.Name = "tracker",
    arch: o.TrackerArch = None,
    loss: o.Loss = None,
    encoder: o.Encoder = None,
    epochs: o.Epochs = None,
    seed: o.Seed = None,
    ontology: o.Ontology = None,
    init: o.Init = None,
    config: o.Config = None,
    as_json: o.Json = False,
) -> None:
    """Train a belief tracker, calibrate it on dev, and register it."""
    from dialogkit import api

    settings = {"arch": arch, "loss": loss, "encoder": encoder, "epochs": epochs, "seed": seed}
    _show(api.train_tracker(data, name=name, config=config, ontology=ontology, init=init, **settings).folder, as_json)


def ensemble(
    data: o.Data = "example",
    name: o.Name = "tracker",
    members: Annotated[int, Option(help="How many trackers to train.")] = 10,
    sample: Annotated[int | None, Option(help="Dialogues for each member. By default 89%, the paper's share.")] = None,
    replace: Annotated[bool, Option("--replace", help="Sample with replacement.")] = False,
    arch: o.TrackerArch = None,
    loss: o.Loss = None,
    encoder: o.Encoder = None,
    epochs: o.Epochs = None,
    seed: o.Seed = None,
    ontology: o.Ontology = None,
    init: o.Init = None,
    config: o.Config = None,
    as_json: o.Json = False,
) -> None:
    """Train a bootstrap ensemble, usable wherever a tracker is."""
    from dialogkit import api

    settings = {"arch": arch, "loss": loss, "encoder": encoder, "epochs": epochs, "seed": seed, "init": init}
    tracker = api.ensemble(
        data, name=name, members=members, sample=sample, replace=replace, config=config, ontology=ontology, **settings
    )
    _show(tracker.folder, as_json)


def distill(
    data: o.OwnData = None,
    model: o.Model = "tracker",
    name: o.Name = "distilled",
    arch: o.TrackerArch = None,
    encoder: o.Encoder = None,
    epochs: o.Epochs = None,
    seed: o.Seed = None,
    config: o.Config = None,
    as_json: o.Json = False,
) -> None:
    """Train one tracker that imitates an ensemble."""
    from dialogkit import api

    tracker = api.distill(model, data, name=name, config=config, arch=arch, encoder=encoder, epochs=epochs, seed=seed)
    _show(tracker.folder, as_json)


def train_retriever(
    data: o.Data = "example",
    name: o.Name = "retriever",
    arch: Annotated[str | None, Option(help="grounded (default) or multi-attentive.")] = None,
    grounding: o.Grounding = None,
    item: o.UseItems = None,
    encoder: o.Encoder = None,
    epochs: o.Epochs = None,
    seed: o.Seed = None,
    config: o.Config = None,
    as_json: o.Json = False,
) -> None:
    """Train a response ranker, calibrate it on dev, and register it."""
    from dialogkit import api

    settings = {"arch": arch, "grounding": grounding, "use_items": item, "encoder": encoder, "epochs": epochs}
    _show(api.train_retriever(data, name=name, config=config, seed=seed, **settings).folder, as_json)
