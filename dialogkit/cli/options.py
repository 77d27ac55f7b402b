"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Data = Annotated[str, Argument(help="A corpus: a folder, zip or file, or `example`.")]
OwnData = Annotated[str | None, Argument(help="A corpus. By default, the one that the model was trained on.")]
Model = Annotated[str, Option(help="A registry name, name@version or a folder.")]
Name = Annotated[str, Option(help="The name to register under. A taken name gets a new version.")]
NewName = Annotated[str | None, Option(help="Register under this name, and not as a new version of the model.")]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]

TrackerArch = Annotated[str | None, Option(help="filter (default) or sumbt.")]
Loss = Annotated[str | None, Option(help="cross-entropy (default), label-smoothing or bayesian-matching.")]
Encoder = Annotated[str | None, Option(help="A Hugging Face model name or a local folder.")]
Epochs = Annotated[int | None, Option(help="By default, as many as suit the corpus's size.")]
Seed = Annotated[int | None, Option(help="The random seed (default 0).")]
Config = Annotated[str | None, Option(help="A YAML file of settings, or a shipped one's name. Flags override it.")]
Ontology = Annotated[str | None, Option(help="A JSON file that lists every value of each slot.")]
Init = Annotated[str | None, Option(help="Start from this tracker, whose slots may differ.")]

Pool = Annotated[Path | None, Option(help="Replies to rank: .txt, .csv, .tsv, .xlsx, .json or .jsonl.")]
Items = Annotated[Path | None, Option(help="Catalogue rows that add to or replace the model's own.")]
Item = Annotated[str | None, Option(help="The id of the item under discussion.")]
Retriever = Annotated[str | None, Option(help="The retriever that ranks --pool (default: retriever).")]
Grounding = Annotated[bool | None, Option("--grounding/--no-grounding", help="The multi-attentive grounding score.")]
UseItems = Annotated[bool | None, Option("--item/--no-item", help="Whether the retriever is told the item.")]
