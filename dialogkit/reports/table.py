"""A table of models' scores, as text, Markdown, CSV and LaTeX."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dialogkit.reports.scores import SCORE_NAMES, brief_score

_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "–": "--"}


class Row(NamedTuple):
    model: str
    source: str
    scores: Mapping[str, float | str]
    intervals: Mapping[str, Sequence[float]]

    def cell(self, name: str) -> str:
        score = self.scores.get(name, "")
        if isinstance(score, str):
            return score
        interval = "–".join(brief_score(name, end) for end in self.intervals.get(name, ()))
        return brief_score(name, score) + f" ({interval})" * bool(interval)


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headers, ["---"] * len(headers), *rows)
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


@dataclass
class ScoreTable:
    title: str
    scores: list[str]
    rows: list[Row]
    note: str = ""

    @property
    def headers(self) -> list[str]:
        return ["Model", "Source", *(SCORE_NAMES[name] for name in self.scores)]

    @property
    def cells(self) -> list[list[str]]:
        """A model is named once, in the first of its rows."""
        above = ["", *(row.model for row in self.rows)]
        return [
            [row.model * (row.model != before), row.source, *map(row.cell, self.scores)]
            for row, before in zip(self.rows, above, strict=False)
        ]

    def markdown(self) -> str:
        return f"## {self.title}\n\n{markdown_table(self.headers, self.cells)}" + f"\n{self.note}\n" * bool(self.note)

    def csv(self) -> str:
        """Unrounded, with each end of an interval in a column of its own."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["model", "source", *(name + end for name in self.scores for end in ("", "_low", "_high"))])
        for row in self.rows:
            figures = ([row.scores.get(name, ""), *row.intervals.get(name, ("", ""))] for name in self.scores)
            writer.writerow([row.model, row.source, *(figure for three in figures for figure in three)])
        return text.getvalue()

    def latex(self) -> str:
        escapes = str.maketrans(_LATEX)
        head, *body = (" & ".join(c.translate(escapes) for c in line) + r" \\" for line in [self.headers, *self.cells])
        caption = f"{self.title}. {self.note}".strip().translate(escapes)
        grid = [rf"\begin{{tabular}}{{ll{'r' * len(self.scores)}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        lines = [r"\begin{table*}", r"\centering\small", *grid, r"\end{tabular}", rf"\caption{{{caption}}}"]
        return "\n".join([*lines, r"\end{table*}", ""])
