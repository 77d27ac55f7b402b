import csv
import json

import pytest
from typer.testing import CliRunner

from dialogkit.cli.data import app
from dialogkit.cli.init import init
from dialogkit.corpus.check import check_corpus
from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue
from dialogkit.corpus.load import load_corpus
from dialogkit.corpus.pools import read_pool
from dialogkit.corpus.starter import write_starter
from dialogkit.corpus.write import write_corpus
from dialogkit.errors import DialogkitError


def said(user, **state):
    return {"turns": [{"user": user, "state": state}]}


@pytest.fixture
def doubtful(write, tmp_path):
    train = [said(f"North, for {word}", area="north", people=n) for n, word in enumerate(["one", "two"] * 3, 1)]
    write("train.jsonl", [*train, said("At half past five", time="17:30", parking="yes")])
    write("test.jsonl", [said("north,  for one", area="north"), said("Anywhere", area="[bold]")])
    return tmp_path


def test_check_finds_doubtful_labels(doubtful):
    report = check_corpus(load_corpus(doubtful))
    assert report["splits"]["train"]["dialogues"] == 7
    assert report["schema"]["slots"]["time"]["kind"] == "time"
    assert report["rare_slots"] == {"parking": 1, "time": 1}
    assert [(f["slot"], f["count"], f["of"]) for f in report["unmentioned"]] == [
        ("people", 4, 6),
        ("area", 1, 8),
    ]
    example = {"split": "test", "dialogue": "#2", "turn": 0, "value": "[bold]"}
    assert report["unseen"] == [{"slot": "area", "count": 1, "of": 2, "examples": [example]}]
    assert [[d["dialogue"] for d in group] for group in report["duplicates"]] == [["#1", "#3", "#5", "#1"]]


def test_check_prints_tables_or_json(doubtful):
    assert "[bold]" in CliRunner().invoke(app, ["check", str(doubtful)]).output
    printed = CliRunner().invoke(app, ["check", str(doubtful), "--json"]).stdout
    assert json.loads(printed) == check_corpus(load_corpus(doubtful))


def test_convert_keeps_everything(tmp_path):
    assert CliRunner().invoke(app, ["convert", "example", str(tmp_path / "out")]).exit_code == 0
    before, after = load_corpus(), load_corpus(tmp_path / "out")
    assert (after.splits, after.schema, after.catalogue) == (before.splits, before.schema, before.catalogue)


@pytest.mark.parametrize("name", ["train.jsonl", "dev.csv", "schema.yaml"])
def test_nothing_is_written_over_or_beside_another_corpus(write, tmp_path, name):
    file = write(name, "mine")
    for attempt in (lambda: write_corpus(load_corpus(), tmp_path), lambda: write_starter(tmp_path)):
        with pytest.raises(DialogkitError, match=f"{name} exists already"):
            attempt()
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == "mine"
    with pytest.raises(DialogkitError, match="cannot be written"):
        write_starter(file)


def test_the_starter_project_is_a_sound_corpus(tmp_path):
    init(tmp_path)
    corpus = load_corpus(tmp_path)
    report = check_corpus(corpus)
    assert report["splits"]["train"]["dialogues"] == 25
    assert not (report["notes"] or report["rare_slots"] or report["unmentioned"])
    replies = {turn.system for dialogue in corpus.split("train") for turn in dialogue.turns}
    assert replies == set(read_pool(tmp_path / "pool.txt").texts)


def test_the_one_csv_that_is_written_holds_no_formula(tmp_path):
    (sheet,) = (file for file in write_starter(tmp_path) if file.suffix == ".csv")
    cells = {cell for row in csv.reader(sheet.read_text("utf-8").splitlines()) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} <= {"-"}


def test_a_failed_conversion_can_be_run_again(tmp_path):
    corpus = Corpus({"spare": [Dialogue(turns=[{"user": "Hello"}])]}, catalogue={"\ud83d": {}})
    with pytest.raises(UnicodeEncodeError):
        write_corpus(corpus, tmp_path)
    assert write_corpus(Corpus(corpus.splits), tmp_path) == [tmp_path / "extra" / "spare.jsonl"]
