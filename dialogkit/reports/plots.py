"""Figures, as PNG or SVG."""

import io
import math
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from dialogkit.errors import DialogkitError
from dialogkit.reports.terminal import NO_VALUE_LABEL, active_slots
from dialogkit.tracking.estimate import Estimate

_BLUE, _GREY = "#1f6fb2", "#8a8f98"
_MOST_PANELS = 60


def _single(xlabel: str, ylabel: str) -> tuple[Figure, Any]:
    figure = Figure((4.6, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel, xlim=(0, 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    return figure, axes


def reliability_figure(result: Mapping[str, Any]) -> Figure:
    """Accuracy against confidence, from what `evaluate` returns. A marker's area follows its number of turns."""
    is_tracker = result["task"] == "tracker"
    figure, axes = _single("Confidence", "Joint goal accuracy" if is_tracker else "Top reply is right")
    axes.plot([0, 1], [0, 1], "--", color="black", linewidth=0.8, label="Perfect calibration")
    curves = (("reliability_of_minimum", "Minimum over slots", _GREY), ("reliability", "Emitted confidence", _BLUE))
    for name, label, colour in curves:
        if bins := result.get(name):
            x, y, counts = ([row[field] for row in bins] for field in ("confidence", "accuracy", "count"))
            axes.plot(x, y, color=colour, label=label)
            axes.scatter(x, y, [8 + 300 * count / sum(counts) for count in counts], color=colour, clip_on=False)
    axes.set_ylim(0, 1)
    axes.legend(frameon=False, loc="upper left")
    return figure


def risk_figure(result: Mapping[str, Any]) -> Figure:
    unit = "filled slots" if result["task"] == "tracker" else "requests"
    figure, axes = _single(f"Share of {unit} taken, surest first", "Wrong among them (%)")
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
