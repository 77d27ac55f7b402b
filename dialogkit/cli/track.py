"""track."""

import gc
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dialogkit.cli import options as o
from dialogkit.cli.output import note, print_json, say
from dialogkit.cli.streaming import batches
from dialogkit.errors import DialogkitError, suggest

if TYPE_CHECKING:
    from dialogkit.tracking.estimate import Estimate

_MOST_PLOTS = 200


def track(
    file: Annotated[str, Argument(help="Dialogues in any supported format; - is standard input.")],
    model: o.Model = "tracker",
    states: Annotated[int, Option(min=0, max=1000, help="Also give this many likeliest whole states.")] = 0,
    plot: Annotated[Path | None, Option(help="Draw each turn's beliefs: out.png gives out-DIALOGUE-TURN.png.")] = None,
    slot: Annotated[list[str] | None, Option(help="A slot to draw. By default, those that may have a value.")] = None,
    as_json: o.Json = False,
) -> None:
    """Print the beliefs after each turn."""
    from dialogkit import api

    tracker = api.load(model, "tracker")
    for name in set(slot or ()) - tracker.schema.slots.keys():
        raise DialogkitError(f"Unknown slot {name!r}. {suggest(name, tracker.schema.slots)}")
    gc.freeze()  # the model stays, so collections need not walk it
    count = 0
    for dialogue, beliefs in (tracked for batch in batches(file) for tracked in tracker.beliefs(batch)):
        estimates = tracker.describer.describe(beliefs, dialogue=dialogue.id)
        for estimate, exchange in zip(estimates, dialogue.exchanges(), strict=True):
            count += 1
            if plot and count <= _MOST_PLOTS:
                _draw(estimate, slot or [], plot)
            print_json(estimate.to_dict(states)) if as_json else _show(estimate, *exchange, states)
    if plot and count > _MOST_PLOTS:
        note(f"Only the first {_MOST_PLOTS} turns were drawn.")


def _draw(estimate: "Estimate", slots: list[str], plot: Path) -> None:
    from dialogkit.reports.plots import belief_figure, image_format, render

    dialogue = re.sub(r"[^\w.-]", "_", estimate.dialogue or "")[:80]
    image = render(belief_figure(estimate, slots), image_format(plot))
    plot.with_stem(f"{plot.stem}-{dialogue}-{estimate.turn}").write_bytes(image)


def _show(estimate: "Estimate", reply: str, user: str, states: int) -> None:
    from dialogkit.reports.terminal import belief_lines

    if not estimate.turn:
        say(f"== {estimate.dialogue}")
    if reply:
        say(f"Assistant: {reply}")
    say("\n".join([f"User: {user}", *belief_lines(estimate)]))
    for option in estimate.states(states) if states else []:
        filled = ", ".join(f"{name}={value}" for name, value in option["state"].items())
        say(f"  {option['p']:.2f}  {filled or '(empty)'}")
    say()
