import numpy as np
import pytest

from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.infer import complete_schema, measure_usage
from dialogkit.corpus.schema import Schema
from dialogkit.tracking.augment.statements import Statements
from dialogkit.tracking.augment.strays import add_strays
from dialogkit.tracking.augment.swapping import Swapper
from dialogkit.tracking.lessons import Lesson

TOWNS = ["Alderby", "Brackwater", "Coldharbour", "Dunmere", "Eastwick", "Fernlow", "Glenholt", "Harrowby", "Inchmore"]
SCHEMA = {"town": {"kind": "text"}, "seat": {"kind": "choice", "values": ["aisle", "window"]}}


def journey(town):
    state = {"town": town}
    turns = [{"user": f"Please find tickets towards {town}", "system": "Anything else?", "state": state}]
    return Dialogue(turns=[*turns, {"user": "Nothing else, thank you", "state": state}])


DIALOGUES = [journey(town) for town in TOWNS]
LESSONS = [Lesson.of(dialogue) for dialogue in DIALOGUES]


@pytest.fixture
def swapper():
    usage = measure_usage(DIALOGUES)
    return Swapper(complete_schema(Schema(slots=SCHEMA), usage), usage, ["marrow", "tundra", "quill"])


def variants(vary):
    return [vary(LESSONS[0], np.random.default_rng(seed)) for seed in range(200)]


def test_a_swapped_value_changes_in_text_and_labels_alike(swapper):
    lessons = variants(lambda lesson, random: swapper.swap(lesson, 1, random))
    for lesson in lessons:
        assert lesson.states[0] == lesson.states[1]
        assert lesson.exchanges[0][1].lower().endswith(lesson.states[0]["town"][0].lower())
    assert {lesson.states[0]["town"][0] for lesson in lessons} > set(TOWNS)


def test_statements_teach_choices_that_no_label_shows(swapper):
    taught = set()
    for lesson in variants(Statements(swapper, LESSONS).add):
        said = ""
        for (_, user), state in zip(lesson.exchanges, lesson.states, strict=True):
            said += user.lower()
            assert state["town"] == ("Alderby",)
            assert state.get("seat", ()) == tuple(seat for seat in ("aisle", "window") if seat in said)
            taught.update(state.get("seat", ()))
    assert taught == {"aisle", "window"}


def test_stray_words_leave_values_and_labels_alone(swapper):
    lessons = variants(lambda lesson, random: add_strays(lesson, swapper, 1, random))
    assert all(lesson.states == LESSONS[0].states and "Alderby" in lesson.exchanges[0][1] for lesson in lessons)
    assert len({lesson.exchanges[0][1] for lesson in lessons}) > 20
