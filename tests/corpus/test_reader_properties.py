import contextlib
import csv
import io
import json
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from dialogkit.corpus.catalogue import read_catalogue
from dialogkit.corpus.corpus import Corpus
from dialogkit.corpus.dialogue import Dialogue, Turn
from dialogkit.corpus.load import load_corpus
from dialogkit.corpus.pools import read_pool
from dialogkit.corpus.schema import read_schema
from dialogkit.corpus.write import write_corpus
from dialogkit.errors import DialogkitError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)

texts = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from(" -',;\"\n1"), max_size=12)
cells = texts.map(lambda text: text.replace("\r", "").strip()).filter(bool)
states = st.dictionaries(st.sampled_from(["area", "book day"]), texts | st.lists(texts, max_size=2))
turns = st.builds(Turn, user=texts, system=st.none() | texts, state=st.none() | states)
fields = [
    "id",
    "turns",
    "user",
    "state",
    "item",
    "candidates",
    "answer",
    "messages",
    "role",
    "content",
    "text",
]
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.sampled_from(fields),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(fields), inner, max_size=3),
    max_leaves=10,
)


@contextlib.contextmanager
def saved(name, text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(text.encode())
        yield Path(folder, name)


def assert_read_or_explained(name, text, readers=(load_corpus, read_pool, read_catalogue)):
    with saved(name, text) as file:
        for read in readers:
            try:
                read(file)
            except DialogkitError as error:
                assert str(file) in str(error) and "is damaged" not in str(error)


@seeded
@given(st.lists(st.lists(turns, min_size=1, max_size=3), min_size=1, max_size=3))
def test_any_dialogue_survives_writing(dialogues):
    splits = {"train": [Dialogue(id=str(n), turns=turns) for n, turns in enumerate(dialogues)]}
    with tempfile.TemporaryDirectory() as folder:
        write_corpus(Corpus(splits), folder)
        assert load_corpus(folder).splits == splits


@seeded
@given(st.lists(cells, min_size=1, max_size=5), st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]))
def test_any_reply_survives_a_table(replies, delimiter, ending):
    writer = csv.writer(out := io.StringIO(), delimiter=delimiter, lineterminator=ending)
    writer.writerows([("id", "text"), *enumerate(replies)])
    with saved("pool.csv", out.getvalue()) as file:
        assert read_pool(file).texts == replies


@seeded
@given(anything | st.fixed_dictionaries({"turns": st.lists(st.fixed_dictionaries({"user": texts, "state": anything}))}))
def test_any_json_is_read_or_explained(value):
    assert_read_or_explained("a.jsonl", json.dumps(value))


@seeded
@given(
    st.sampled_from(["", "id,user,system,text\n", "dialogue;turn;user;a\n"]),
    st.text('a1,;"\n -|', max_size=30),
)
def test_any_table_is_read_or_explained(header, body):
    assert_read_or_explained("a.csv", header + body)


@seeded
@given(
    st.lists(st.sampled_from([*"[]{},:-'~ ", "\n ", "a: ", "kind: ", "values: ", "synonyms: ", "&a ", "*a", "<<: "]))
)
def test_any_schema_is_read_or_explained(pieces):
    assert_read_or_explained("schema.yaml", "slots:\n " + "".join(pieces), [read_schema])
