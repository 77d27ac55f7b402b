import math

import numpy as np
import pytest

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.schema import Schema
from dialogkit.tracking.belief import Belief, average, base_columns
from dialogkit.tracking.metrics import confident_disagreements, per_slot, score
from dialogkit.tracking.outcomes import Outcomes

SCHEMA = Schema.model_validate({"slots": {"food": {"values": list("abcd")}, "parking": {"values": ["yes"]}}})
COLUMNS = base_columns([*"abcd", "yes"])


def belief(food, parking):
    p = np.zeros((2, len(COLUMNS)))
    for row, given in zip(p, (food, parking), strict=True):
        row[[COLUMNS[key] for key in given]] = list(given.values())
    return Belief(p, COLUMNS, {})


def outcomes_of(*turns):
    dialogues = [Dialogue(id=str(n), turns=[{"user": "", "state": state}]) for n, (state, _) in enumerate(turns)]
    return Outcomes.collect(SCHEMA, [(d, [b]) for d, (_, b) in zip(dialogues, turns, strict=True)])


WORKED = outcomes_of(
    ({"food": "A"}, belief({"a": 0.85, "b": 0.15}, {"": 1})),  # right
    ({"food": "c", "parking": "yes"}, belief({"a": 0.55, "b": 0.25, "c": 0.2}, {"yes": 1})),  # food is third
    ({"parking": "dontcare"}, belief({"": 1}, {"": 0.65, "dontcare": 0.25, "yes": 0.1})),  # parking is second
    ({"food": "unheard of"}, belief({"": 1}, {"": 1})),  # unreachable
)


def test_every_metric_on_a_worked_case():
    scores, _ = score(WORKED, np.array([0.95, 0.05, 0.05, 0.45]), resamples=0)
    squares = [2 * 0.15**2, 0.55**2 + 0.25**2 + 0.8**2, 0.65**2 + 0.75**2 + 0.1**2, 2]
    assert scores == pytest.approx(
        {
            **{"jga": 25, "top1_jga": 25, "top2_jga": 50, "top3_jga": 75, "top4_jga": 75, "top5_jga": 75},
            "top3_jga_strict": 50,  # parking has three candidates, so it must be right at top 1
            "slot_accuracy": 100 * 5 / 8,
            "slot_f1": 100 * 2 * 2 / (3 + 5),
            "unreachable": 25,
            "unseen_accuracy": 0,
            "l2": sum(map(math.sqrt, squares)) / 4,
            "ejce": 100 * (0.15 + 0.55 + 0.65 + 1) / 4,
            "joint_ece": 100 * (0.05 + 0.1 + 0.45) / 4,
        }
    )


def test_a_small_slots_last_candidate_is_never_in_the_top_n():
    last = outcomes_of(({"parking": "yes"}, belief({"": 1}, {"": 0.6, "dontcare": 0.3, "yes": 0.1})))
    assert score(last, np.ones(1), resamples=0)[0]["top5_jga"] == 0


def test_alternatives_add_up_and_any_is_right():
    either = outcomes_of(({"food": ["b", "a"]}, belief({"a": 0.5, "b": 0.3, "c": 0.2}, {"": 1})))
    assert either.joint_right.all()
    assert either.gold_p[0, 0] == pytest.approx(0.8)
    assert either.squared_error.sum() == pytest.approx(2 * 0.2**2)


def test_errors_by_slot_and_the_surest_of_them():
    food = per_slot(WORKED)["food"]
    assert (food["accuracy"], food["missed"], food["spurious"], food["wrong_value"]) == (50, 1, 0, 1)
    assert [(row["dialogue"], row["slot"]) for row in confident_disagreements(WORKED)] == [
        ("3", "food"),
        ("2", "parking"),
        ("1", "food"),
    ]


def test_an_ensemble_averages_members_with_different_values():
    members = [Belief(np.array([[0, 0, 1.0]]), base_columns([value]), {}) for value in ("x", "y")]
    mean = average(members)
    assert dict(zip(mean.keys, mean.p[0], strict=True)) == {"": 0, "dontcare": 0, "x": 0.5, "y": 0.5}
    assert mean.disagreement == pytest.approx([math.log(2)])
    assert average([members[0], members[0]]).disagreement == pytest.approx([0])
