"""The public data sets themselves, from the folder that DIALOGKIT_DATA names."""

import os
from pathlib import Path

import pytest

from dialogkit.corpus.load import load_corpus
from dialogkit.corpus.values import value_key
from dialogkit.corpus.write import write_corpus
from dialogkit.errors import DialogkitError


def data(name):
    folder = os.environ.get("DIALOGKIT_DATA")
    if not folder or not Path(folder, name).exists():
        pytest.skip(f"DIALOGKIT_DATA does not name a folder with {name}")
    return Path(folder, name)


def content(corpus):
    return {
        split: [
            (d.id, d.greeting, t.model_dump(exclude={"state"}), t.state and labels(t.state))
            for d in dialogues
            for t in d.turns
        ]
        for split, dialogues in corpus.splits.items()
    }


def labels(state):
    return {slot: set(map(value_key, values)) for slot, values in state.items()}


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("multiwoz21_release_labels.zip", {"dev": 999, "test": 1000}),
        ("simmc_fashion.zip", {"train": 1538, "dev": 100, "test": 982}),
        ("woz20_unified.zip", {"train": 600, "dev": 200, "test": 400}),
        ("sgd_three_services.zip", {"train": 566, "dev": 120, "test": 180}),
        ("formats/multiwoz21_untouched_sample.zip", {"train": 5}),
        ("formats/multiwoz22_sample.zip", {"train": 5}),
        ("formats/simmc_devtest_v1.1.zip", {"test": 982}),
        ("formats/simmc_teststd.zip", {"teststd": 983}),
    ],
)
def test_a_data_set_loads_and_converts(tmp_path, name, sizes):
    corpus = load_corpus(data(name))
    assert {split: len(dialogues) for split, dialogues in corpus.splits.items()} == sizes
    write_corpus(corpus, tmp_path)
    again = load_corpus(tmp_path)
    assert content(again) == content(corpus) and again.catalogue == corpus.catalogue


def test_the_tracking_benchmark():
    corpus = load_corpus(data("multiwoz21.zip"))
    assert [len(corpus.split(name)) for name in ("train", "dev", "test")] == [7904, 1000, 999]
    assert sum(len(dialogue.turns) for dialogue in corpus.split("test")) == 7368


def test_the_retrieval_benchmark():
    turns = [turn for d in load_corpus(data("simmc_fashion.zip")).split("test") for turn in d.turns]
    assert len(turns) == 5397 and {(len(turn.candidates), turn.answer) for turn in turns} == {(100, 0)}


def test_predictions_are_not_a_corpus():
    with pytest.raises(DialogkitError, match='needs "turns"'):
        load_corpus(data("formats/ubar_predictions.zip"))
