"""Invented dialogues in the layouts of the public data sets."""

import pytest

from dialogkit.corpus.load import load_corpus, read_dialogues
from dialogkit.corpus.write import write_corpus
from dialogkit.errors import DialogkitError


@pytest.fixture
def load(tmp_path, tmp_path_factory):
    """Load what the test wrote, checking that it survives conversion."""

    def load():
        corpus, out = load_corpus(tmp_path), tmp_path_factory.mktemp("converted")
        write_corpus(corpus, out)
        again = load_corpus(out)
        assert (again.splits, again.catalogue) == (corpus.splits, corpus.catalogue)
        assert list(again.schema.slots) == list(corpus.schema.slots)
        return corpus

    return load


def multiwoz(**metadata):
    return {"goal": {}, "log": [{"text": "Hi", "metadata": {}}, {"text": "Hello", "metadata": metadata}]}


@pytest.mark.parametrize("ending", ["txt", "json"])
def test_multiwoz(write, load, tmp_path, ending):
    semi = {"parking": "free", "area": "do n't care", "pricerange": "cheap|moderate", "name": "not mentioned"}
    labelled = multiwoz(
        hotel={"semi": semi | {"type": "none"}, "book": {"booked": [{"reference": "X"}], "day": "Monday"}},
        train={"semi": {"leaveAt": "9:15"}, "book": {}},
        hospital={"semi": {"department": "x-ray"}},
    )
    write("release/data.json", {"A.json": labelled, "B.json": multiwoz(), "C.json": multiwoz()})
    write(f"release/valListFile.{ending}", "B.json\nABSENT.json\n")
    write(f"release/testListFile.{ending}", "C.json\r\n")
    write("release/hotel_db.json", [{"name": "Fern Lodge"}])
    write("release/ontology.json", {"hotel-semi-name": ["a test value"]})
    corpus = load()
    assert [corpus.split(name)[0].id for name in ("train", "dev", "test")] == ["A.json", "B.json", "C.json"]
    assert corpus.split("train")[0].turns[0].state == {
        "hotel-parking": ("yes",),
        "hotel-area": ("dontcare",),
        "hotel-pricerange": ("cheap", "moderate"),
        "hotel-book day": ("monday",),
        "train-leaveat": ("09:15",),
    }
    assert len(corpus.schema.slots) == 30 and corpus.schema.slots["hotel-name"].values == ["fern lodge"]
    assert "hospital-department (1)" in corpus.notes[0]
    assert [(d.id, d.turns[0].state) for d in read_dialogues(str(tmp_path))] == [("C.json", None)]


def test_multiwoz_is_known_by_content(write):
    assert len(load_corpus(write("renamed.json", {"A.json": multiwoz()})).schema.slots) == 30
    with pytest.raises(DialogkitError, match="looks like MultiWOZ, but is damaged: 'log' is missing"):
        load_corpus(write("data.json", {"A.json": multiwoz(), "B.json": {}}))


def guided(*frames):
    turns = []
    for service, values in frames:
        frame = {"service": service, "state": {"slot_values": values}}
        turns.append({"speaker": "USER", "utterance": "Hi", "frames": [frame]})
        turns.append({"speaker": "SYSTEM", "utterance": "Hello", "frames": []})
    return [{"dialogue_id": "1_0", "turns": turns}]


def service(name, **slots):
    declared = [
        {"name": slot, "description": slot, "is_categorical": bool(values), "possible_values": values}
        for slot, values in slots.items()
    ]
    return {"service_name": name, "slots": declared}


def test_schema_guided(write, load):
    write("dev/dialogues_001.json", guided(("Boat", {"to": ["LH", "Long Harbour"]}), ("Inn", {"beds": ["3"]})))
    write("dev/schema.json", [service("Boat", to=[], phone=[]), service("Inn", beds=["1", "2"])])
    corpus = load()
    assert corpus.split("dev")[0].turns[1].state == {"Boat-to": ("LH", "Long Harbour"), "Inn-beds": ("3",)}
    assert {name: slot.kind for name, slot in corpus.schema.slots.items()} == {
        "Boat-to": None,
        "Inn-beds": "choice",
    }


def test_multiwoz_22_has_the_usual_slot_names(write, load):
    write("train/dialogues_001.json", guided(("hotel", {"hotel-bookday": ["monday"]})))
    write("schema.json", [service("hotel", **{"hotel-bookday": ["monday"]})])
    assert load().split("train")[0].turns[0].state == {"hotel-book day": ("monday",)}


def test_unified(write, load):
    turns = [
        {"speaker": "system", "utterance": "Welcome"},
        {"speaker": "user", "utterance": "Soup", "state": {"cafe": {"food": "soup|stew", "area": ""}}},
    ]
    slots = {name: {"description": name, "is_categorical": False} for name in ("food", "area")}
    write("dialogues.json", [{"data_split": "validation", "dialogue_id": "v0", "turns": turns}])
    write("ontology.json", {"domains": {"cafe": {"slots": slots}}})
    corpus = load()
    (dialogue,) = corpus.split("dev")
    assert (dialogue.greeting, dialogue.turns[0].state) == ("Welcome", {"cafe-food": ("soup", "stew")})
    assert list(corpus.schema.slots) == ["cafe-food"]


def write_simmc(write, split, public=""):
    turns = [{"turn_idx": n, "transcript": "And?", "system_transcript": "It 212 Localts $5"} for n in range(3)]
    turns[1]["raw_assistant_keystrokes"] = [{"image_id": 2}, {"image_id": 1}]
    entries = [
        {"dialogue_idx": 9, "dialogue_task_id": 4, "dialogue": turns},
        {"dialogue_idx": 10, "dialogue": turns[:1]},
    ]
    tasks = [{"task_id": 4, "focus_image": 1}]
    write(f"fashion_{split}_dials{public}.json", {"dialogue_data": entries, "task_mapping": tasks})
    pool = {"turn_idx": 0, "retrieval_candidates": [1, 0]} | ({} if public else {"gt_index": 0})
    pools = {
        "system_transcript_pool": ["No", "It costs $5"],
        "retrieval_candidates": [{"dialogue_idx": 9, "retrieval_candidates": [pool]}],
    }
    write(f"fashion_{split}_dials_retrieval_candidates{public}.json", pools)
    first = {"availableSizes": "['S', 'M']", "hemLength": ["midi"], "hemlength": ["maxi"]}
    write("fashion_metadata.json", {"1": {"metadata": first}, "2": {"metadata": {"price": "$5"}}})


def test_simmc_focus_follows_keystrokes(write, load):
    write_simmc(write, "devtest")
    corpus = load()
    assert [[turn.item for turn in d.turns] for d in corpus.split("test")] == [["1", "2", "2"], [None]]
    turn = corpus.split("test")[0].turns[0]
    assert (turn.candidates, turn.answer) == (["It costs $5", "No"], 0)
    assert corpus.catalogue["1"] == {"availablesizes": ("S", "M"), "hemlength": ("midi", "maxi")}


def test_simmc_focus_follows_api_calls(write, load):
    write_simmc(write, "teststd", "_public")
    actions = [{"action_supervision": supervision} for supervision in (None, {"attributes": []}, {"focus": 1})]
    write(
        "fashion_teststd_dials_api_calls.json",
        [{"dialog_id": 9, "actions": actions, "focus_images": [2] * 3}],
    )
    turns = load().split("teststd")[0].turns
    assert [turn.item for turn in turns] == ["2", "2", "1"] and turns[0].answer is None
