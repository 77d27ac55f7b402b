"""Score a tracker on labelled dialogues."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dialogkit import progress
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.tracking.belief import Belief
from dialogkit.tracking.confidence import Calibration, state_features, value_features
from dialogkit.tracking.metrics import full_result
from dialogkit.tracking.outcomes import Outcomes
from dialogkit.tracking.tracker import Tracker

ONTOLOGY_NOTE = "Its values came from an ontology that lists dev or test values: these scores have seen them."


def track_with_progress(tracker: Tracker, dialogues: Sequence[Dialogue]) -> Iterator[tuple[Dialogue, list[Belief]]]:
    for done, tracked in enumerate(tracker.beliefs(dialogues), 1):
        progress.report("Tracking", done, len(dialogues))
        yield tracked


def judge(outcomes: Outcomes, calibration: Calibration) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each turn's confidence, each filled slot's chance of being right, and which slots are accepted."""
    chance = calibration.value(value_features(*outcomes.evidence))
    accepted = np.zeros_like(outcomes.filled)
    accepted[outcomes.filled] = calibration.accepts(chance)
    return calibration.state(state_features(*outcomes.evidence)), chance, accepted


def evaluate_tracker(tracker: Tracker, dialogues: Sequence[Dialogue]) -> dict[str, Any]:
    outcomes = Outcomes.collect(tracker.schema, track_with_progress(tracker, dialogues))
    result = full_result(outcomes, *judge(outcomes, tracker.calibration))
    has_seen = ONTOLOGY_NOTE in tracker.folder.config.notes
    return result | {
        "risk": tracker.calibration.risk,
        "seen_test_values": has_seen,
        "notes": [ONTOLOGY_NOTE] * has_seen,
    }
