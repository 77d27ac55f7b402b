import json
import shutil

import numpy as np
import pytest

import dialogkit
from dialogkit.corpus.dialogue import Dialogue


@pytest.fixture(params=["tracker", "sumbt"])
def either(request):
    return request.getfixturevalue(request.param)


def chances(estimate):
    return {(slot, o["value"]): o["p"] for slot, options in estimate.belief.items() for o in options if o["p"] > 0.01}


def final_state(tracker, *said):
    """After utterances that alternate user and assistant."""
    turns = [{"user": user, "system": reply} for user, reply in zip(said[::2], [*said[1::2], None], strict=True)]
    return list(tracker.track([{"turns": turns}]))[-1].state


def test_the_example_is_learnt(tracker):
    result = dialogkit.evaluate(tracker)
    low, high = result["intervals"]["jga"]
    assert result["scores"]["jga"] >= 70
    assert low < result["scores"]["jga"] < high
    assert result["scores"]["unseen_accuracy"] >= 70


def test_beliefs_sum_to_one(either, example):
    for _, beliefs in either.beliefs(example.split("test")[:10]):
        for belief in beliefs:
            assert (belief.p >= 0).all()
            assert belief.p.sum(1) == pytest.approx(1, abs=1e-4)


def test_a_turn_reads_no_label_nor_its_own_reply_nor_later_turns(either, example):
    dialogue = next(d for d in example.split("test") if len(d.turns) > 4)
    changed = dialogue.model_copy(deep=True)
    for turn in changed.turns:
        turn.state = {"colour": ("purple",)}
    changed.turns[2].system = "Nine green coats on Sunday, then."
    changed.turns[3].user = "Make it nine green coats."
    before, after = (list(either.track([d])) for d in (dialogue, changed))
    for turn in range(3):
        assert chances(after[turn]) == pytest.approx(chances(before[turn]), abs=1e-5)
    assert chances(after[3]) != pytest.approx(chances(before[3]), abs=1e-5)


def test_a_session_agrees_with_a_batch_also_through_json(either, example):
    dialogues = example.split("test")[:30]
    batch = iter(either.track(dialogues))
    for dialogue in dialogues[:8]:
        saved = None
        for reply, user in dialogue.exchanges():
            session = either.session(saved)
            live, expected = session.update(user, reply), next(batch)
            saved = session.to_json()
            assert (live.turn, live.state) == (expected.turn, expected.state)
            assert live.confidence == pytest.approx(expected.confidence, abs=1e-3)
            assert chances(live) == pytest.approx(chances(expected), abs=1e-3)


def test_a_turn_does_not_depend_on_the_rest_of_the_file(tracker, example, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # so that chunks of the file are tracked on two threads
    dialogues = example.split("test")
    together = list(tracker.track(dialogues))
    alone = [estimate for dialogue in dialogues for estimate in tracker.track([dialogue])]
    assert [(e.dialogue, e.turn, e.state) for e in together] == [(e.dialogue, e.turn, e.state) for e in alone]
    assert [e.confidence for e in together] == pytest.approx([e.confidence for e in alone], abs=1e-4)


def test_the_exported_graphs_agree_with_torch(tracker, example, monkeypatch):
    monkeypatch.setenv("DIALOGKIT_RUNNER", "torch")
    exact, fast = (list(t.track(example.split("test"))) for t in (dialogkit.load("tracker@1"), tracker))
    assert np.mean([a.state == b.state for a, b in zip(exact, fast, strict=True)]) > 0.95
    assert np.mean([abs(a.confidence - b.confidence) for a, b in zip(exact, fast, strict=True)]) < 0.02


@pytest.mark.parametrize(
    ("question", "answer", "slot", "value"),
    [
        ("Which branch will you collect from?", "The one at Brindle Yard, please", "pickup-store", "Brindle Yard"),
        ("Which branch will you collect from?", "I'll collect from Göttersweiler", "pickup-store", "Göttersweiler"),
        ("What time will you collect it?", "At half past five", "pickup-time", "17:30"),
        ("What time will you collect it?", "5:35 pm", "pickup-time", "17:35"),
        ("How many would you like?", "three", "quantity", "3"),
        ("How many would you like?", "I need 37 of them", "quantity", "37"),
    ],
)
def test_open_values(tracker, question, answer, slot, value):
    assert final_state(tracker, "I'd like a coat", question, answer).get(slot) == value


def test_users_change_their_minds(tracker):
    opening = ("A red coat, and I'll collect it on Monday", "Noted. Anything else?")
    assert final_state(tracker, *opening, "No, make that Friday")["pickup-day"] == "friday"
    assert final_state(tracker, *opening, "Forget the colour") == {"product": "coat", "pickup-day": "monday"}


def test_the_end_of_a_long_utterance_is_read(tracker):
    rambling = "It has been a long week and the weather has not helped at all. " * 40
    assert final_state(tracker, rambling + "Anyway, I would like a green sweater.").get("colour") == "green"


def test_values_and_synonyms_are_added_without_training(tracker):
    additions = {"slots": {"colour": {"values": ["Turquoise"], "synonyms": {"red": ["scarlet"]}}}}
    extended = dialogkit.extend(tracker, additions, name="extended")
    for said, value in (("turquoise", "Turquoise"), ("scarlet", "red")):
        assert final_state(extended, "I'd like a coat", "Which colour?", f"{said}, please")["colour"] == value
    with pytest.raises(dialogkit.DialogkitError, match="Did you mean 'colour'"):
        dialogkit.extend(tracker, {"slots": {"color": {"values": ["teal"]}}})


def test_the_likeliest_whole_states(tracker):
    (estimate,) = tracker.track([Dialogue(turns=[{"user": "Maybe a blue or black coat"}])])
    states = estimate.states(6)
    assert states[0] == {"state": estimate.state, "p": estimate.confidence}
    assert len({json.dumps(option["state"]) for option in states}) == 6
    assert [option["p"] for option in states] == sorted((option["p"] for option in states), reverse=True)
    assert sum(option["p"] for option in states) <= 1 + 1e-5


def test_a_moved_model_opens_and_holds_no_pickle(tracker, tmp_path):
    moved = shutil.copytree(tracker.folder.path, tmp_path / "moved")
    assert {file.suffix for file in moved.iterdir()} <= {".yaml", ".json", ".md", ".onnx", ".safetensors"}
    assert final_state(dialogkit.load(moved), "A red coat") == final_state(tracker, "A red coat")
