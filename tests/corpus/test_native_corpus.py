import io
import json
import shutil
import subprocess
import sys

import pytest

from dialogkit import limits
from dialogkit.corpus.load import EXAMPLE, load_corpus, read_dialogues
from dialogkit.errors import DialogkitError
from dialogkit.home import home

SCHEMA = """\
slots:
  price: {kind: choice, values: [cheap, very dear], synonyms: {cheap: [budget]}}
  parking: {kind: choice, values: [yes, no]}
  leave: {kind: time, values: [10:30]}
  name: {kind: text, values: [Acorn]}
"""
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))  # 9 ** 12 values


def said(user="Hello", **turn):
    return {"turns": [{"user": user, **turn}]}


def test_the_example_serves_both_tasks_as_a_folder_or_zip(tmp_path):
    corpus = load_corpus()
    assert list(corpus.splits) == ["train", "dev", "test"]
    assert corpus.schema.slots and corpus.catalogue and corpus.source == "example"
    archive = shutil.make_archive(str(tmp_path / "shop"), "zip", EXAMPLE.parent, EXAMPLE.name)
    assert load_corpus(archive).fingerprint() == corpus.fingerprint()


@pytest.mark.parametrize(
    ("name", "split"),
    [("a.jsonl", "train"), ("Test.jsonl", "test"), ("dev.json", "dev"), ("data.json", "train")],
)
def test_a_lone_file_is_one_split(write, name, split):
    assert list(load_corpus(write(name, [said(), said()])).splits) == [split]


def test_missing_and_repeated_ids(write):
    file = write("a.jsonl", [said(), said() | {"id": 7}, said() | {"id": None}, said() | {"id": "7"}])
    assert [dialogue.id for dialogue in load_corpus(file).split("train")] == ["#1", "7", "#3", "7#4"]
    assert [dialogue.id for dialogue in read_dialogues(str(file))][:3] == ["#1", "7", "#3"]


def test_labels_are_spelt_as_the_schema_has_them(write, tmp_path):
    write("schema.yaml", SCHEMA)
    state = {" PRICE": ["Budget", "Very-Dear"], "parking": True, "name": "Birch", "leave": "don't care"}
    write("train.jsonl", [said(state=state)])
    corpus = load_corpus(tmp_path)
    assert corpus.schema.slots["leave"].values == ["10:30"]
    assert corpus.split("train")[0].turns[0].state == {
        "price": ("cheap", "very dear"),
        "parking": ("yes",),
        "name": ("Birch",),
        "leave": ("dontcare",),
    }


def test_slots_in_another_case_are_one_slot_without_a_schema(write):
    file = write("a.jsonl", [said(state={"Stars": 4}), said(state={"stars ": 4.0, "area": float("nan")})])
    assert [d.turns[0].state for d in load_corpus(file).split("train")] == [{"Stars": ("4",)}] * 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (said(state={"prise": "cheap"}), "not in the schema. Did you mean 'price'"),
        (said(state={"price": "cheep"}), "not one of the choices of 'price'. Did you mean 'cheap'"),
        (said(state={"price": "cheap", "Price": "cheap"}), "given twice"),
        (said(state={"name": {"a": 1}}), "must be text"),
        (said(item="h8"), "'h8' is not in the catalogue"),
        (said(sytem="Hi"), "Did you mean 'system'"),
        (said(candidates=["a"], answer=1), "not the position"),
        (said("a" * (limits.UTTERANCE_CHARS + 1)), "over the limit"),
        (said("\ud83d"), "half of a Unicode character"),
        (said(state={"name": "a" * (limits.VALUE_CHARS + 1)}), "over the limit"),
        ({"turns": [{"user": "a"}] * (limits.TURNS + 1)}, "from 1 to 5,000 turns"),
        ({"turns": []}, "from 1 to"),
        ({"turns": [{"system": "Hi"}]}, "user: Field required"),
        ({"text": "Hi"}, 'needs "turns"'),
        ('"Hi"', "is an object"),
        ('{"turns": [', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_line_is_named(write, tmp_path, line, message):
    write("schema.yaml", SCHEMA)
    write("items.csv", "id,area\nh7,north\n")
    write("train.jsonl", f"{json.dumps(said())}\n\n{line if isinstance(line, str) else json.dumps(line)}\n")
    with pytest.raises(DialogkitError, match=rf"train\.jsonl, line 3: .*{message}"):
        load_corpus(tmp_path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "not a corpus"),
        ({"a.jsonl": "", "b.jsonl": ""}, "not a corpus"),
        ({"train.jsonl": "\n"}, "no dialogues"),
        ({"train.jsonl": '{"turns": [\n{"turns": []}\n'}, "not valid JSON"),
        ({"train.jsonl": '{"id": "é"}'.encode("cp1252")}, "not UTF-8"),
        ({"train.jsonl": "", "train.csv": ""}, "both the train split"),
        ({"a/train.jsonl": "", "b/train.jsonl": ""}, "both the train split"),
        ({"train.jsonl": "", "schema.yaml": ""}, "starts with the line"),
        ({"train.jsonl": "", "schema.yaml": "slots:\n\ta:"}, "not valid YAML.*line 2"),
        ({"train.jsonl": "", "schema.yaml": "slots:\n a:\n a:"}, "line 3 repeats 'a'"),
        ({"train.jsonl": "", "schema.yaml": "slots:\n a:\n A:"}, "the same slot"),
        ({"train.jsonl": "", "schema.yaml": "slots:\n a: {kind: date}"}, "slots.a.kind"),
        ({"train.jsonl": "", "schema.yaml": "slots:\n a:\n  values: b, c"}, r"needs brackets, as in \[b, c\]"),
        ({"train.jsonl": "", "schema.yaml": f"{ALIASES}slots: {{a: *a12}}"}, "must be text"),
        ({"train.jsonl": "", "schema.yaml": f"{ALIASES}slots: {{*a12 : }}"}, "brackets around a name"),
        ({"train.jsonl": "", "schema.yaml": "slots: " + "[" * 1000}, "nested too deeply"),
        ({"train.jsonl": [said(state={str(n): "a"}) for n in range(501)]}, "line 501: .*over the limit of 500"),
        ({"train.csv": f"dialogue,user,{','.join(map(str, range(501)))}"}, "header: .*over the limit of 500"),
        ({"train.csv": "user\n" + "a" * 200_000}, "line 2: a cell is over the limit"),
        ({"train.csv": "user\nHello\n#NAME?"}, r"line 3: #NAME\? is a spreadsheet's error"),
        (
            {"train.jsonl": "", "schema.yaml": f"slots: {list(range(limits.SLOTS + 1))}"},
            "501 slots is over the limit of 500",
        ),
    ],
)
def test_a_bad_folder_is_explained(write, tmp_path, files, message):
    for name, content in files.items():
        write(name, content)
    with pytest.raises(DialogkitError, match=message):
        load_corpus(tmp_path)


def test_a_slot_may_be_just_its_kind_or_null(write, tmp_path):
    write("train.jsonl", [said()])
    write("schema.yaml", "slots:\n a: Time\n b: null\n c: {kind: ~, values: null}\n d: ['null']")
    slots = load_corpus(tmp_path).schema.model_dump(exclude_defaults=True)["slots"]
    assert slots == {"a": {"kind": "time"}, "b": {}, "c": {}, "d": {"values": ["null"]}}


def test_files_of_other_programs_are_named(write, tmp_path):
    write("train.jsonl", [said()])
    write("schema.yaml.txt", SCHEMA)
    with pytest.raises(DialogkitError, match=r"\.xls files cannot be read"):
        load_corpus(write("dev.xls", b"\xd0\xcf"))
    assert "not reading dev.xls, schema.yaml.txt" in load_corpus(tmp_path).notes[0]


def test_a_schema_in_a_subfolder_is_not_the_corpus_schema(write, tmp_path):
    write("train.jsonl", [said(state={"size": "small"})])
    write("model/schema.yaml", SCHEMA)
    assert not load_corpus(tmp_path).schema.slots


def test_bad_archives_are_refused(write, tmp_path, monkeypatch):
    with pytest.raises(DialogkitError, match="damaged or cut short"):
        load_corpus(write("cut.zip", b"PK\x03\x04"))
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1000)
    with pytest.raises(DialogkitError, match="the limit"):
        load_corpus(shutil.make_archive(str(tmp_path / "big"), "zip", EXAMPLE))


def test_json_spread_over_lines_reads_as_jsonl(write):
    dialogues = [said("a"), said("b")]
    clean = load_corpus(write("clean.jsonl", dialogues)).splits
    for text in (json.dumps(dialogues, indent=1), "\r\n".join(json.dumps(d, indent=1) for d in dialogues)):
        assert load_corpus(write("other.jsonl", "\ufeff" + text)).splits == clean


def test_chat_logs(write):
    messages = [
        ("system", "Be brief."),
        ("assistant", "Welcome."),
        ("user", "Hi."),
        ("User", [{"type": "text", "text": "Any rooms?"}, {"type": "image"}]),
        ("assistant", None),
        ("tool", "3 rooms"),
        ("assistant", "Yes."),
        ("assistant", "Three."),
        ("user", "Thanks"),
    ]
    file = write("log.jsonl", [{"messages": [{"role": role, "content": text} for role, text in messages]}])
    (dialogue,) = load_corpus(file).split("train")
    assert dialogue.exchanges() == [("Welcome.", "Hi. Any rooms?"), ("Yes. Three.", "Thanks")]
    with pytest.raises(DialogkitError, match="line 1: message 1 has the role 'narrator'"):
        load_corpus(write("log.jsonl", [{"messages": [{"role": "narrator", "content": "Hi"}]}]))


def test_reading_for_inference_ignores_labels_and_prefers_test(write, tmp_path):
    write("train.jsonl", [said("train")])
    write("test.jsonl", [said("test", State={"a": {"not": "a value"}})])
    (dialogue,) = read_dialogues(str(tmp_path))
    assert (dialogue.turns[0].user, dialogue.turns[0].state) == ("test", None)
    with pytest.raises(DialogkitError, match="must be text"):
        list(read_dialogues(str(tmp_path), labels=True))


def test_dialogues_come_before_the_rest_is_read(write, monkeypatch):
    text = json.dumps(said("é", state={"a": "b"}), ensure_ascii=False) + "\nbroken\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-8-sig")), "ascii"))
    for file in ("-", str(write("a.jsonl", text))):
        dialogues = read_dialogues(file, labels=True)
        assert next(dialogues).turns[0].model_dump(exclude_none=True) == {"user": "é", "state": {"a": ("b",)}}
        with pytest.raises(DialogkitError, match="line 2: not valid JSON"):
            next(dialogues)


def test_home(monkeypatch, tmp_path):
    monkeypatch.setenv("DIALOGKIT_HOME", str(tmp_path))
    assert home() == tmp_path
    monkeypatch.setenv("DIALOGKIT_HOME", "")
    assert home().name == "dialogkit"


def test_readers_import_nothing_heavy():
    code = "import sys, dialogkit.corpus.load, dialogkit.corpus.pools; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "openpyxl", "pandas", "torch", "urllib.request"}.isdisjoint(loaded)
