import pytest

from dialogkit import limits
from dialogkit.corpus.catalogue import as_item, read_catalogue
from dialogkit.corpus.pools import Replies, read_pool
from dialogkit.errors import DialogkitError

TEXTS = ["NA", "007", "[bold]", "=1+1", "Call, text, or write; we answer"]
IDS = ["01", "2", "3", "4", "5"]
ROWS = list(zip(IDS, TEXTS, strict=True))
ITEMS = {"7": {"price": ("$1,200",), "features": ("wifi", "pool")}, "h8": {"price": ("$40",)}}


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("a.txt", "\ufeff" + "\r\n\r\n".join(TEXTS), None),
        ("a.csv", "\n".join(["text", *TEXTS]), None),
        ("a.csv", "\n".join(["```csv", "text", *TEXTS, "```", ""]), None),
        ("a.csv", "ID,Text\n" + "".join(f'{id_},"{text}"\n' for id_, text in ROWS), IDS),
        ("a.tsv", "reply\tid\n" + "".join(f"{text}\t{id_}\n" for id_, text in ROWS), IDS),
        ("a.xlsx", [("id", "text"), *ROWS], IDS),
        ("a.json", TEXTS, None),
        ("a.jsonl", TEXTS, None),
        ("a.ndjson", "".join(f'"{text}"\n' for text in TEXTS), None),
        ("a.json", [{"id": id_, "Text": text} for id_, text in ROWS], IDS),
    ],
)
def test_replies_stay_text(write, name, content, ids):
    assert read_pool(write(name, content)) == Replies(TEXTS, ids)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n \n", "empty"),
        ("a.txt", "a\nb\nc\nd\n", "over the limit of 3 replies"),
        ("a.txt", "a\n" + "b" * (limits.UTTERANCE_CHARS + 1), "line 2: .* over the limit"),
        ("a.csv", "text\na\n\nb\nc\nd\n", "line 6: over the limit of 3 rows"),
        ("a.rtf", "{\\rtf1 Hello}", "files cannot be read"),
        ("a.yaml", "- Hello", "cannot be YAML"),
        ("a.csv", "Hello\nGoodbye\n", "no header row"),
        ("a.csv", "id,text\n1,a\n1,b\n", "line 3: the id '1' is used twice"),
        ("a.csv", "id,text\n1,a\n,b\n", "line 3: only some replies have an id"),
        ("a.csv", "id,text\n1,\n", "line 2: the reply '1' has no text"),
        ("a.json", ["a", {"body": "b"}], "entry 2: a reply is a string"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_pool_is_explained(write, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "POOL_REPLIES", 3)
    with pytest.raises(DialogkitError, match=message):
        read_pool(write(name, content))


@pytest.mark.parametrize("read", [read_pool, read_catalogue])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.xlsx", "a.jsonl"])
def test_a_missing_file_is_named(tmp_path, read, name):
    with pytest.raises(DialogkitError, match=f"{name}: no such file"):
        read(str(tmp_path / name))


@pytest.mark.parametrize("cell", ["wifi|pool", "wifi, pool", "wifi;pool", "wifi\npool", "['wifi', \"pool\"]"])
def test_lists_in_catalogue_tables(write, cell):
    rows = [["ID", "Price", "features"], [7, "$1,200", cell], ["h8", "$40"], ["Total", 1240]]
    assert read_catalogue(write("a.xlsx", rows)) == ITEMS


def test_sentences_are_not_lists(write):
    text = "Quiet, and a short walk from the station"
    assert read_catalogue(write("a.csv", f'id,about\nh7,"{text}"\n')) == {"h7": {"about": (text,)}}


def test_catalogues_in_json(write):
    rows = [{"id": 7, "price": "$1,200", "features": ["wifi", "pool"]}, {"id": "h8", "price": "$40"}]
    for name, content in [("a.jsonl", rows), ("a.json", rows), ("b.json", ITEMS)]:
        assert read_catalogue(write(name, content)) == ITEMS
    with pytest.raises(DialogkitError, match="line 3: the id '7' is used twice"):
        read_catalogue(write("a.jsonl", [*rows, {"id": "7"}]))
    with pytest.raises(DialogkitError, match='line 1: this is not an item with an "id"'):
        read_catalogue(write("a.jsonl", [{"price": "$40"}]))


def test_as_item():
    item = as_item({"id": 1, "Rating": 4.5, "sale": True, "gone": None, "size": {"width": 3}})
    assert item == {"rating": ("4.5",), "sale": ("true",), "size.width": ("3",)}
