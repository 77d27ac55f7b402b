"""Fit a tracker's calibration on dev."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np

from dialogkit.calibration.maps import choose_map
from dialogkit.calibration.risk import CONFIDENCE, dialogues_needed, risk_threshold
from dialogkit.calibration.temperature import Distributions
from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.load import load_corpus
from dialogkit.errors import DialogkitError, suggest
from dialogkit.progress import log
from dialogkit.registry.folder import CALIBRATION, Config, ModelFolder, seal, write_data
from dialogkit.registry.store import name_for_revision, register, scratch
from dialogkit.tracking.confidence import STATE_MAPS, Calibration, Method, state_features, value_features, value_maps
from dialogkit.tracking.evaluate import evaluate_tracker, judge, track_with_progress
from dialogkit.tracking.metrics import score
from dialogkit.tracking.outcomes import Outcomes, gold_mask
from dialogkit.tracking.tracker import Tracker

_DEFAULT_RISKS = (0.02, 0.05, 0.1, 0.2)  # the first that dev supports is used
_LEAST_ACCEPTED = 0.9  # a laxer risk that nobody asked for must not let doubtful values through


def _fit(folder: ModelFolder, dev: Sequence[Dialogue], calibration: Calibration) -> Outcomes:
    """Fill in `calibration`, which has its method and any risk asked for, from the runner that will serve."""
    tracker = Tracker(folder, calibration.model_copy())
    tracked = list(track_with_progress(tracker, dev))
    outcomes = Outcomes.collect(tracker.schema, tracked)
    if calibration.method in ("auto", "temperature"):
        slots = {name: index for index, name in enumerate(tracker.schema.slots)}
        rows = Distributions(
            (belief.p, gold_mask(belief, turn.state, slots), number)
            for number, (dialogue, beliefs) in enumerate(tracked)
            for turn, belief in zip(dialogue.turns, beliefs, strict=True)
            if turn.state is not None
        )
        temperature = rows.best_temperature()
        if calibration.method == "temperature" or rows.clearly_helps(temperature):
            calibration.temperature = temperature
            scaled = ((d, [belief.with_temperature(temperature) for belief in beliefs]) for d, beliefs in tracked)
            outcomes = Outcomes.collect(tracker.schema, scaled)
    calibration.state, _ = choose_map(
        STATE_MAPS, state_features(*outcomes.evidence), outcomes.joint_right, outcomes.groups
    )
    right, groups = outcomes.right[outcomes.filled], outcomes.groups[np.nonzero(outcomes.filled)[0]]
    calibration.value, held_out = choose_map(
        value_maps(len(outcomes.slots)), value_features(*outcomes.evidence), right, groups
    )
    for risk in [calibration.risk] if calibration.risk else _DEFAULT_RISKS:
        calibration.risk, calibration.accept_from = risk, risk_threshold(held_out, right, groups, risk)
        if calibration.accept_from is not None:
            if not calibration.risk_was_asked and risk != _DEFAULT_RISKS[0]:
                calibration.accept_from = max(calibration.accept_from, _LEAST_ACCEPTED)
            break
    return outcomes


def describe_risk(calibration: Calibration, dialogues: int) -> str:
    risk = calibration.risk or 0
    if calibration.accept_from is not None:
        return (
            f"At most {100 * risk:g}% of accepted values are wrong, with {CONFIDENCE:.0%} confidence, "
            "provided that dialogues in use are like those in dev."
        )
    needed = dialogues_needed(risk)
    cause = "is too small" if dialogues < 3 * needed else "has too many confident errors"
    return (
        f"Dev ({dialogues} dialogues) {cause} to keep wrong values under {100 * risk:g}%, so none will be accepted "
        f"without confirmation. That takes at least {needed} dialogues, and more if the tracker errs. "
        "Label more, or run `dialogkit calibrate` with a higher --risk."
    )


def calibrate_folder(
    path: Path, config: Config, dev: Sequence[Dialogue], method: Method, risk: float | None = None, samples: int = 0
) -> str:
    """Calibrate the networks saved in `path` and seal it. Returns, and logs, what `accept` now promises."""
    calibration = Calibration(method=method, samples=samples, risk=risk, risk_was_asked=risk is not None)
    outcomes = _fit(seal(path, config), dev, calibration)
    write_data(path / CALIBRATION, calibration.model_dump())
    confidence, _, accepted = judge(outcomes, calibration)
    seal(path, config.model_copy(update={"dev": score(outcomes, confidence, accepted, resamples=0)[0]}))
    log.info(promise := describe_risk(calibration, len(np.unique(outcomes.groups))))
    return promise


def recalibrate(
    tracker: Tracker,
    data: str | Path | Corpus | None = None,
    method: str = "auto",
    risk: float | None = None,
    samples: int = 35,
    name: str | None = None,
    compare: bool = True,
) -> tuple[Tracker, dict[str, Any]]:
    """Register a new version, calibrated on the dev split of `data`.

    Also returns the dev scores after and, with `compare`, those before, which take one more pass.
    """
    if method not in get_args(Method):
        raise DialogkitError(f"Unknown method {method!r}. {suggest(method, get_args(Method))}")
    if risk is not None and not 0 < risk < 1:
        raise DialogkitError(f"The risk is a share between 0 and 1, such as 0.02, not {risk:g}.")
    if not 2 <= samples <= 1000:
        raise DialogkitError(f"The number of samples must be from 2 to 1,000, not {samples}.")
    if risk is None and tracker.calibration.risk_was_asked:
        risk = tracker.calibration.risk
    folder = tracker.folder
    name = name_for_revision(folder, name)
    dev = load_corpus(data or folder.config.data).with_dev().split("dev")
    before = evaluate_tracker(tracker, dev)["scores"] if compare else None
    with scratch() as path:
        folder.copy_to(path)
        promise = calibrate_folder(path, folder.config, dev, method, risk, samples if method == "dropout" else 0)  # type: ignore[arg-type]
        after = Tracker(register(name, path))
    fitted = after.calibration.model_dump(include={"method", "temperature", "samples", "risk"})
    fitted |= {"confidence_map": after.calibration.state.name, "notes": [promise]}
    return after, {"model": after.name, **fitted, "before": before, "after": after.folder.config.dev}
