"""What `evaluate` found, as one HTML file that needs nothing else."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from matplotlib.figure import Figure

from dialogkit.reports.plots import reliability_figure, render, risk_figure
from dialogkit.reports.scores import SLOT_HEADERS, headline, score_rows, slot_rows
from dialogkit.reports.terminal import NO_VALUE_LABEL

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem } h2 { font-size: 1.15rem; margin-top: 2.2rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .3rem 1.1rem .3rem 0; border-bottom: 1px solid #d8dee4 }
td { white-space: pre-line } img { width: 28rem; max-width: 100% }
.note { background: #fff6d6; padding: .5rem .8rem }
"""


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{row(headers, 'th')}{''.join(row(cells, 'td') for cells in rows)}</table>"


def _image(figure: Figure, description: str) -> str:
    return (
        f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(render(figure, "svg")).decode()}">'
    )


def _disagreement(row: Mapping[str, Any]) -> list[str]:
    said = (f"Assistant: {row['previous_reply']}\n" if row["previous_reply"] else "") + f"User: {row['user']}"
    values = [" or ".join(row["gold"]) or NO_VALUE_LABEL, row["predicted"] or NO_VALUE_LABEL]
    return [f"{row['dialogue']}\nturn {row['turn']}", said, row["slot"], *values, f"{row['p']:.3f}"]


def html_report(result: Mapping[str, Any]) -> str:
    title = escape(headline(result))
    parts = [f"<h1>{title}</h1>", *(f'<p class="note">{escape(note)}</p>' for note in result["notes"])]
    parts += [
        "<h2>Scores</h2>",
        _table(["Metric", "Score", "95% interval"], score_rows(result["scores"], result["intervals"])),
    ]
    if "reliability" in result:
        parts += ["<h2>Reliability, and risk against coverage</h2>"]
        parts += [
            _image(reliability_figure(result), "Reliability diagram"),
            _image(risk_figure(result), "Risk against coverage"),
        ]
    if "slots" in result:
        parts += ["<h2>Errors by slot</h2>", _table(SLOT_HEADERS, slot_rows(result["slots"]))]
        parts += ["<h2>Confident disagreements with gold</h2>"]
        parts += ["<p>The surest errors, each at the turn where it began. They are often errors in the labels.</p>"]
        parts += [
            _table(["Where", "Turn", "Slot", "Gold", "Predicted", "p"], map(_disagreement, result["disagreements"]))
        ]
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head><body>\n'
        + "\n".join(parts)
        + "\n</body></html>\n"
    )
