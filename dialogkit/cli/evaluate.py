"""evaluate."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dialogkit.cli import options as o
from dialogkit.cli.output import note, print_json, print_table
from dialogkit.errors import DialogkitError


def evaluate(
    data: o.OwnData = None,
    model: Annotated[str | None, Option(help="By default `tracker`, or `retriever` if only it applies.")] = None,
    predictions: Annotated[Path | None, Option(help="Score this file of some tracker's output instead.")] = None,
    split: Annotated[str, Option(help="The split to score.")] = "test",
    report: Annotated[Path | None, Option(help="Write a self-contained HTML report.")] = None,
    plot: Annotated[Path | None, Option(help="Write the reliability diagram, as .png or .svg.")] = None,
    submission: Annotated[Path | None, Option(help="Write a retriever's scores in DSTC9's format.")] = None,
    item: o.UseItems = None,
    grounding: o.Grounding = None,
    untrained: Annotated[bool, Option("--untrained", help="Score the pretrained encoder as a retriever.")] = False,
    as_json: o.Json = False,
) -> None:
    """Score a tracker, a retriever or someone else's predictions."""
    from dialogkit import api
    from dialogkit.registry.store import open_model
    from dialogkit.retrieval.retriever import Retriever

    for path in filter(None, (report, plot, submission)):
        if not path.parent.is_dir():
            raise DialogkitError(f"{path}: the folder {path.parent} does not exist.")
    if plot:
        from dialogkit.reports.plots import image_format, reliability_figure, render

        kind = image_format(plot)
    scored: str | Retriever | None = model
    if untrained:
        scored = Retriever.pretrained(model) if model else Retriever.pretrained()
    elif grounding is not None:
        scored = Retriever.open(open_model(model or "retriever", "retriever"), grounding)
    result = api.evaluate(
        scored, data, split=split, predictions=predictions, use_items=item is not False, submission=submission
    )
    if plot:
        plot.write_bytes(render(reliability_figure(result), kind))
    if report:
        from dialogkit.reports.html import html_report

        report.write_text(html_report(result), "utf-8", errors="replace")
    print_json(result) if as_json else _show(result)
    for text in result["notes"]:
        note(text)


def _show(result: dict[str, Any]) -> None:
    from dialogkit.reports.scores import SLOT_HEADERS, headline, score_rows, slot_rows
    from dialogkit.reports.terminal import reliability_rows

    print_table(
        headline(result), ["Metric", "Score", "95% interval"], score_rows(result["scores"], result["intervals"])
    )
    if "reliability" in result:
        print_table("Reliability", ["Bin", "Turns", "Confidence", "Accuracy"], reliability_rows(result["reliability"]))
    if "slots" in result:
        print_table("", SLOT_HEADERS, slot_rows(result["slots"]))
