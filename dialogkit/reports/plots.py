"""Figures, as PNG or SVG."""

import io
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from dialogkit.errors import DialogkitError
from dialogkit.reports.terminal import NO_VALUE_LABEL, active_slots
from dialogkit.tracking.estimate import Estimate

_BLUE, _GREY = "#1f6fb2", "#8a8f98"
_MOST_PANELS = 60
_CONFIDENCES = {"reliability": "Emitted confidence", "reliability_of_minimum": "Minimum over slots"}

Bins = Sequence[Mapping[str, float]]


def _panels(count: int) -> tuple[Figure, list[Any]]:
    figure = Figure((4.6 * count, 4.2), layout="constrained")
    for axes in figure.subplots(1, count, squeeze=False)[0]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    return figure, figure.axes


def _draw_reliability(axes: Any, curves: Mapping[str, Bins], colours: Iterable[str]) -> None:
    """Accuracy against confidence. A marker's area follows its number of turns."""
    axes.plot([0, 1], [0, 1], "--", color="black", linewidth=0.8, label="Perfect calibration")
    for (label, bins), colour in zip(curves.items(), colours, strict=False):
        x, y, counts = ([row[field] for row in bins] for field in ("confidence", "accuracy", "count"))
        axes.plot(x, y, color=colour, label=label)
        axes.scatter(x, y, [8 + 300 * count / sum(counts) for count in counts], color=colour, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))


def reliability_figure(result: Mapping[str, Any]) -> Figure:
    """From what `evaluate` returns."""
    figure, (axes,) = _panels(1)
    _draw_reliability(
        axes, {label: result[kind] for kind, label in _CONFIDENCES.items() if kind in result}, (_BLUE, _GREY)
    )
    axes.set(xlabel="Confidence", ylabel="Joint goal accuracy" if result["task"] == "tracker" else "Top reply is right")
    axes.legend(frameon=False, loc="upper left")
    return figure


def reliability_comparison(panels: Mapping[str, Mapping[str, Bins]]) -> Figure:
    """A panel for each kind of confidence, with a curve for each of some trackers."""
    figure, all_axes = _panels(len(panels))
    colours = {label: f"C{n}" for n, label in enumerate(dict.fromkeys(chain(*panels.values())))}
    for axes, (kind, curves) in zip(all_axes, panels.items(), strict=True):
        _draw_reliability(axes, curves, map(colours.__getitem__, curves))
        axes.set(xlabel=_CONFIDENCES[kind], ylabel="Joint goal accuracy")
    lines = {line.get_label(): line for axes in all_axes for line in axes.lines}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def risk_figure(result: Mapping[str, Any]) -> Figure:
    unit = "filled slots" if result["task"] == "tracker" else "requests"
    figure, (axes,) = _panels(1)
    axes.set(xlabel=f"Share of {unit} taken, surest first", ylabel="Wrong among them (%)", xlim=(0, 1))
    points, scores = result["risk_coverage"], result["scores"]
    axes.plot([point["coverage"] for point in points], [100 * point["risk"] for point in points], color=_BLUE)
    if scores.get("accepted"):
        axes.scatter([scores["accepted"] / 100], [scores["accepted_wrong"]], color="black", zorder=3, label="Accepted")
        axes.legend(frameon=False, loc="upper left")
    axes.set_ylim(bottom=0)
    return figure


def belief_figure(estimate: Estimate, slots: Sequence[str] = ()) -> Figure:
    """A bar chart for each of `slots`, by default those that may have a value."""
    names = list(slots or active_slots(estimate) or estimate.belief)[:_MOST_PANELS]
    columns = min(len(names), 3)
    rows = math.ceil(len(names) / columns)
    figure = Figure((3.8 * columns, 0.3 + 2 * rows), layout="constrained")
    figure.suptitle(f"{estimate.dialogue or 'Dialogue'}, turn {estimate.turn}", parse_math=False)
    for place, name in enumerate(names, 1):
        axes, options = figure.add_subplot(rows, columns, place), estimate.belief[name]
        bars = axes.barh(range(len(options)), [option["p"] for option in options], color=_BLUE)
        axes.bar_label(bars, fmt="%.2f", padding=2)
        axes.set_yticks(range(len(options)), [(o["value"] or NO_VALUE_LABEL)[:30] for o in options], parse_math=False)
        axes.set_title(name, parse_math=False, fontsize=10)
        axes.set(xlim=(0, 1.2), xticks=[0, 0.5, 1], ylim=(len(options) - 0.5, -0.5))
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def image_format(path: Path) -> str:
    if path.suffix.lower() not in (".png", ".svg"):
        raise DialogkitError(f"{path}: a plot's name must end in .png or .svg.")
    return path.suffix[1:].lower()


def render(figure: Figure, kind: str) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # glyphs that the font lacks
        figure.savefig(image, format=kind, dpi=150)
    return image.getvalue()
