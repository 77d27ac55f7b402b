import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialogkit import DialogkitError


@pytest.mark.parametrize("model", ["tracker", "sumbt"])
def test_the_application_sets_and_clears_slots(model, request):
    tracker = request.getfixturevalue(model)
    session = tracker.session()
    session.update("A red coat, please")
    session.update("Thanks.", "Noted.")
    session.set("size", "Large")
    session.clear("colour")
    estimate = tracker.session(session.to_json()).update("Thanks.", "Noted.")
    assert (estimate.state["size"], estimate.decision["size"]) == ("large", "accept")
    assert "colour" not in estimate.state


def test_the_user_overrules_a_set_slot(tracker):
    session = tracker.session()
    session.set("colour", "red")
    session.set("pickup-store", "Zürich Ost")
    assert session.update("I want a coat in green").state == {
        "product": "coat",
        "colour": "green",
        "pickup-store": "Zürich Ost",
    }


@pytest.mark.parametrize(
    ("slot", "value", "cause"),
    [("color", "red", "Unknown slot"), ("size", "vast", "not one of"), ("quantity", "banana", "number")],
)
def test_a_bad_assignment_is_refused(tracker, slot, value, cause):
    with pytest.raises(DialogkitError, match=cause):
        tracker.session().set(slot, value)


def test_the_saved_state_stays_bounded(tracker):
    session, sizes = tracker.session(), []
    session.update("A red coat")
    for turn in range(240):
        estimate = session.update(f"Make it {turn + 100} of them, at {turn % 24}:{turn % 60:02}", "Anything else?")
        sizes.append(len(session.to_json()))
    assert max(sizes[120:]) < 1.02 * max(sizes[:120])
    assert estimate.turn == 240


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.update(model="another"),
        lambda saved: saved.update(members=[]),
        lambda saved: saved.update(members=[None]),
        lambda saved: saved.update(assigned={"nothing": "x"}),
        lambda saved: saved["members"][0].update(hidden="AAAA"),
        lambda saved: saved["members"][0].update(p="not base 64"),
        lambda saved: saved["members"][0].update(p="/" * len(saved["members"][0]["p"])),
        lambda saved: saved["members"][0].update(values=["x"] * 10_000),
        lambda saved: saved["members"][0]["mentions"][0].__setitem__(1, 9),
        lambda saved: saved["members"][0].update(turn=0),
    ],
)
def test_a_damaged_state_is_refused(tracker, damage):
    session = tracker.session()
    session.update("Two red coats")
    saved = json.loads(session.to_json())
    damage(saved)
    with pytest.raises(DialogkitError, match="Invalid session state"):
        tracker.session(saved)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.text(max_size=60), st.text(max_size=60)), min_size=1, max_size=3))
def test_any_text_gives_a_distribution_and_a_state_that_reopens(tracker, exchanges):
    saved = None
    for reply, user in exchanges:
        session = tracker.session(saved)
        estimate = session.update(user, reply)
        saved = session.to_json()
        assert 0 <= estimate.confidence <= 1
        assert all(0 < sum(option["p"] for option in options) <= 1.0001 for options in estimate.belief.values())
