import json
import runpy
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from dialogkit.corpus.load import EXAMPLE
from dialogkit.registry import store

EXAMPLES = Path(__file__).parents[2] / "examples"
POOL = EXAMPLE / "pool.txt"
LINE = '{"id": "d1", "turns": [{"user": "A red coat", "system": "Which size?"}, {"user": "Large"}]}\n'


def test_track_follows_the_contract(tracker, cli):
    first, second = cli("track", "-", "--json", stdin=LINE).json
    assert list(first) == ["dialogue", "turn", "state", "confidence", "belief", "decision"]
    assert (second["dialogue"], second["turn"]) == ("d1", 1)
    assert second["state"] == {"product": "coat", "colour": "red", "size": "large"}
    assert second["decision"].keys() == second["state"].keys()
    assert second["belief"].keys() == tracker.schema.slots.keys()
    assert [len(second["belief"]["colour"]), second["belief"]["quantity"][0]["value"]] == [5, None]


def test_the_version_is_the_packages(cli):
    assert cli("--version").out == f"dialogkit {version('dialogkit')}\n"


def test_inference_imports_no_torch(tracker, retriever):
    script = (
        "import sys, dialogkit; dialogkit.load('tracker').session().update('hi');"
        "dialogkit.load('retriever').rank('hi', ['hello']); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_track_draws_beliefs(tracker, cli, tmp_path):
    result = cli("track", "-", "--plot", tmp_path / "b.png", "--states", 2, stdin=LINE)
    assert "product=coat" in result.out
    assert (tmp_path / "b-d1-1.png").read_bytes().startswith(b"\x89PNG")


def test_retrieve_in_every_form(retriever, cli, tmp_path):
    asked = ("--pool", POOL, "--item", "jacket-1", "--top", 2, "--json")
    (one,) = cli("retrieve", "How much is it?", "--history", "A jacket", "--history", "Here is one.", *asked).json
    assert (one["match"], one["ranking"][0]["index"], len(one["ranking"])) == (True, 0, 2)
    assert len(cli("retrieve", *asked, stdin="How much is it?\n\nWho makes it?\n").json) == 2
    turns = [{"user": "A jacket"}, {"user": "How much is it?", "item": "jacket-1", "candidates": ["Bye!", "It's $40."]}]
    file = tmp_path / "in.jsonl"
    file.write_text(json.dumps({"id": "d", "turns": turns}))
    assert [line["turn"] for line in cli("retrieve", "--input", file, "--pool", POOL, "--json").json] == [0, 1]
    (own,) = cli("retrieve", "--input", file, "--json").json
    assert (own["dialogue"], own["turn"], own["ranking"][0]["index"]) == ("d", 1, 1)


def test_replies_stay_text_and_keep_their_ids(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DIALOGKIT_HOME", str(tmp_path))
    pool = tmp_path / "pool.csv"
    pool.write_text("id,text\n01,NA\n02,007\n03,[bold]x[/bold]\n04,=1+1\n05,\x1b[2J\n")
    result = cli("retrieve", "anything", "--pool", pool)
    assert "pretrained encoder" in result.err
    assert all(text in result.out for text in ("[01] NA", "[02] 007", "[bold]x[/bold]", "=1+1", r"\x1b[2J"))


def test_the_report_is_self_contained_and_escaped(tracker, cli, tmp_path):
    data = tmp_path / "test.jsonl"
    data.write_text(json.dumps({"turns": [{"user": "<script>a red coat</script>", "state": {"colour": "blue"}}]}))
    result = cli("evaluate", data, "--report", tmp_path / "r.html", "--plot", tmp_path / "r.svg")
    html = (tmp_path / "r.html").read_text()
    assert "Reliability" in result.out
    assert "&lt;script&gt;a red coat" in html
    assert "<script" not in html and "http" not in html
    assert "<svg" in (tmp_path / "r.svg").read_text()


def test_chat(tracker, retriever, cli):
    typed = "A red jacket\n/set size=large\n/set size=vast\n/item jacket-1\nHow much is it?\n"
    result = cli("chat", "--pool", POOL, stdin=typed)
    assert (result.code, "'vast' is not one of its values" in result.err) == (0, True)
    assert "large" in result.out and "Assistant: It costs $40." in result.out


@pytest.mark.parametrize(
    ("arguments", "content", "cause"),
    [
        (["train-bst", "absent"], "", "absent: no such file"),
        (["train-bst", "train.jsonl"], LINE + "{oops\n", "train.jsonl, line 2: not valid JSON"),
        (["train-bst", "."], '{"turns": [{"user": "x", "state": {"aera": "y"}}]}', "Did you mean 'area'"),
        (["train-bst", "."], "", "holds no dialogues"),
        (["train-bst", "."], LINE * 9, "has a `state`"),
        (["train-bst", "--encoder", "./nowhere"], "", "Cannot load the encoder"),
        (["train-bst", "--arch", "other"], "", "'filter' or 'sumbt'"),
        (["train-bst", "--name", "a/b"], "", "cannot name a model"),
        (["track", "train.jsonl", "--model", "absent"], LINE, "No model is named 'absent'"),
        (["track", "train.jsonl", "--model", "tracker@99"], LINE, "no version '99'"),
        (["track", "train.jsonl"], json.dumps({"turns": [{"user": "x" * 10_001}]}), "over the limit"),
        (["evaluate", "--split", "other"], "", "other split is missing"),
        (["calibrate", "--risk", "2"], "", "between 0 and 1"),
        (["retrieve", "hi", "--pool", POOL, "--model", "tracker"], "", "needs a retriever"),
    ],
)
def test_bad_input_gives_one_message_and_changes_nothing(
    tracker, cli, tmp_path, monkeypatch, arguments, content, cause
):
    monkeypatch.chdir(tmp_path)
    Path("train.jsonl").write_text(content)
    Path("schema.yaml").write_text("slots: {area: {kind: text}}")
    before = {name: store.versions(name) for name in store.names()}
    result = cli(*arguments)
    assert (result.code, result.out, result.err.count("Error: ")) == (2, "", 1)
    assert cause in result.err
    assert {name: store.versions(name) for name in store.names()} == before


def test_the_new_domain_example(unexported, capsys):
    runpy.run_path(EXAMPLES / "new_domain.py")["main"]()
    assert json.loads(capsys.readouterr().out) == {"hours": "5", "station": "Wrenfield Market"}


def test_the_confirming_bot_example(tracker, monkeypatch, capsys):
    answers = {"How can I help?": "I'd like a coat", "Which colour?": "Red, please", "Which size?": "A large one"}
    monkeypatch.setattr(
        "builtins.input", lambda asked: "yes" if "is that right" in asked else answers.pop(asked.strip())
    )
    runpy.run_path(EXAMPLES / "confirming_bot.py")["main"]()
    assert capsys.readouterr().out == "Ordered: coat, red, large\n"
