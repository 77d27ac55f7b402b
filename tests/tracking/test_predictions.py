import json

import pytest

import dialogkit


def test_a_trackers_own_output_scores_as_it_does(tracker, cli, tmp_path):
    lines = tmp_path / "out.jsonl"
    lines.write_text(cli("track", "example", "--model", tracker.name, "--json").out)
    direct, scored = dialogkit.evaluate(tracker), dialogkit.evaluate(data="example", predictions=lines)
    for name in ("jga", "top2_jga", "slot_f1", "joint_ece"):
        assert scored["scores"][name] == pytest.approx(direct["scores"][name], abs=0.01)


def test_missing_turns_are_wrong_and_unknown_slots_are_listed(tmp_path):
    turns = [{"user": "hello", "state": {}}, {"user": "north", "state": {"area": "north"}}]
    (tmp_path / "test.jsonl").write_text(json.dumps({"id": "d", "turns": turns}))
    lines = tmp_path / "out.txt"
    lines.write_text(json.dumps({"dialogue": "d", "turn": 1, "state": {"area": "North", "mood": "fine"}}))
    result = dialogkit.evaluate(data=tmp_path / "test.jsonl", predictions=lines)
    assert result["scores"]["jga"] == 50
    assert (result["missing"], result["unknown_slots"]) == ([{"dialogue": "d", "turn": 0}], {"mood": 1})


def test_ubar_on_multiwoz(real_data):
    result = dialogkit.evaluate(
        data=real_data / "multiwoz21.zip", predictions=real_data / "formats/ubar_predictions.zip"
    )
    assert result["scores"]["jga"] == pytest.approx(39.7, abs=0.5)
