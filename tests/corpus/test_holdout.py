from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue


def dev_ids(dialogues):
    return {dialogue.id for dialogue in Corpus({"train": dialogues}).with_dev().split("dev")}


def dialogue(number, state):
    return Dialogue(id=str(number), turns=[{"user": f"request {number}", "state": state}])


def test_adding_dialogues_moves_no_trained_one_into_dev():
    dialogues = [dialogue(n, {"area": "north"}) for n in range(400)]
    before, after = dev_ids(dialogues[:200]), dev_ids(dialogues)
    assert 20 <= len(before) <= 45
    assert {id_ for id_ in after if int(id_) < 200} <= before


def test_the_only_dialogue_with_a_slot_stays_in_train():
    for rare in range(10):
        held = dev_ids([dialogue(n, {"pet": "cat"} if n == rare else {"area": "north"}) for n in range(10)])
        assert held and str(rare) not in held


def test_dev_has_labels_when_few_dialogues_do():
    held = dev_ids([dialogue(n, {"area": "north"} if n < 3 else None) for n in range(20)])
    assert held & {"0", "1", "2"}


def test_a_small_corpus_keeps_four_fifths_for_training():
    for first in range(0, 1000, 50):
        assert 5 <= len(dev_ids([dialogue(n, {"area": "north"}) for n in range(first, first + 50)])) <= 10
