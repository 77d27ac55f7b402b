"""calibrate."""

from typing import Annotated

from typer import Option

from dialogkit.cli import options as o
from dialogkit.cli.output import print_json, print_table, say


def calibrate(
    data: o.OwnData = None,
    model: o.Model = "tracker",
    method: Annotated[str, Option(help="auto, temperature, dropout or none.")] = "auto",
    risk: Annotated[float | None, Option(help="The largest share of accepted values that may be wrong.")] = None,
    samples: Annotated[int, Option(help="How many dropout samples to average.")] = 35,
    name: o.NewName = None,
    as_json: o.Json = False,
) -> None:
    """Fit a tracker's calibration on dev, show before and after, and register a new version."""
    from dialogkit import api
    from dialogkit.reports.scores import score_rows
    from dialogkit.tracking.calibrate import recalibrate

    _, result = recalibrate(api.load(model, "tracker"), data, method, risk, samples, name)
    if as_json:
        return print_json(result)
    before = {title: score for title, score, _ in score_rows(result["before"])}
    rows = [[title, before.get(title, ""), score] for title, score, _ in score_rows(result["after"])]
    print_table(f"{result['model']} on dev", ["Metric", "Before", "After"], rows)
    say(f"Temperature {result['temperature']:.3g}; confidence map: {result['confidence_map']}.")
