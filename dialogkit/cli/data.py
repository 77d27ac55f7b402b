"""`dialogkit data`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from dialogkit.cli.options import Json
from dialogkit.cli.output import print_json, print_table, print_written, say

app = typer.Typer(help="Download, check and convert corpora.", no_args_is_help=True, rich_markup_mode=None)

_Data = Annotated[str, typer.Argument(help="A folder, zip or file, `example`, or a downloaded data set.")]
_SHOWN = 5
_FINDINGS = {"unmentioned": "Labels never mentioned in their dialogue", "unseen": "Dev and test labels unseen in train"}


@app.command()
def get(
    name: Annotated[str, typer.Argument(help="multiwoz21, multiwoz24 or simmc-fashion.")], as_json: Json = False
) -> None:
    """Download a public data set, whose name then works as DATA."""
    from dialogkit.corpus.download import download

    path = download(name)
    if as_json:
        return print_json({"name": name, "path": str(path)})
    say(f"{name} is in {path}. Use its name as DATA: dialogkit data check {name}")


@app.command()
def check(data: _Data = "example", as_json: Json = False) -> None:
    """Read a corpus, and show its splits, its slots and any doubtful labels."""
    from dialogkit.corpus.check import check_corpus
    from dialogkit.corpus.load import load_corpus

    (print_json if as_json else _show)(check_corpus(load_corpus(data)))


@app.command()
def convert(
    data: _Data, out: Annotated[Path, typer.Argument(help="The folder to write to.")], as_json: Json = False
) -> None:
    """Write a corpus of any supported format as JSONL, with its schema and catalogue."""
    from dialogkit.corpus.load import load_corpus
    from dialogkit.corpus.write import write_corpus

    print_written(write_corpus(load_corpus(data), out), out, as_json)


def _show(report: dict[str, Any]) -> None:
    splits, slots = report["splits"], report["schema"]["slots"]
    headers = ["split", *next(iter(splits.values()))]
    print_table("Splits", headers, ([name, *counts.values()] for name, counts in splits.items()))
    if report["items"]:
        say(f"The catalogue has {report['items']:,} items.")
    if slots:
        rows = ([n, s["kind"], len(s["values"]), ", ".join(s["values"][:_SHOWN])] for n, s in slots.items())
        print_table("Slots", ["slot", "kind", "values", "commonest"], rows)
    if rare := report["rare_slots"]:
        print_table("Rare slots", ["slot", "training dialogues"], rare.items())
    for key, title in _FINDINGS.items():
        if report[key]:
            rows = ([f["slot"], f"{f['count']} of {f['of']}", _example(f["examples"][0])] for f in report[key])
            print_table(title, ["slot", "labels", "example"], rows)
    if groups := report["duplicates"]:
        rows = ([", ".join(f"{d['split']} {d['dialogue']}" for d in g[:_SHOWN])] for g in groups[:_SHOWN])
        print_table(f"Duplicates across splits: {len(groups)}", ["dialogues"], rows)


def _example(found: dict[str, Any]) -> str:
    return f"{found['value']} ({found['split']} {found['dialogue']}, turn {found['turn']})"
