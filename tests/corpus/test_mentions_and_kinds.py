import pytest

from dialogkit import limits
from dialogkit.corpus.dialogue import Dialogue, Turn
from dialogkit.corpus.infer import complete_schema, measure_usage
from dialogkit.corpus.matcher import Matcher
from dialogkit.corpus.numbers import find_numbers, in_words, parse_number
from dialogkit.corpus.schema import Schema, Slot
from dialogkit.corpus.times import TIME_STYLES, find_times, parse_time, spoken
from dialogkit.corpus.values import value_key
from dialogkit.corpus.words import loose_key, split_words
from dialogkit.errors import DialogkitError


@pytest.mark.parametrize("pair", [("1.5", "15"), ("C++", "C#"), ("two", "2"), ("café", "cafe"), ("-5", "5")])
def test_scoring_is_strict(pair):
    assert value_key(pair[0]) != value_key(pair[1])


@pytest.mark.parametrize("pair", [("two", "2"), ("The Cafés", "cafe"), ("off_shoulder", "off-shoulder")])
def test_mentions_are_loose(pair):
    assert loose_key(pair[0]) == loose_key(pair[1])


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,200.5", 1200.5), ("-3", -3), ("Twenty-one", 21), ("two hundred and five", 205), ("1.2.3", None)],
)
def test_parse_number(text, number):
    assert parse_number(text) == number


def test_numbers_and_times_read_back_as_written():
    assert all(parse_number(in_words(number)) == number for number in range(120))
    for time in range(0, 24 * 60, 5):
        assert all(time in parse_time(style(time)) for style in (*TIME_STYLES, spoken))


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("5:30 pm", ["17:30"]),
        ("half past five", ["05:30", "17:30"]),
        ("quarter to 1 in the afternoon", ["12:45"]),
        ("12 am", ["00:00"]),
        ("noon", ["12:00"]),
        ("25:00", []),
        ("7", []),
    ],
)
def test_parse_time(text, readings):
    assert [TIME_STYLES[0](time) for time in parse_time(text)] == readings


def test_numbers_and_times_are_found_in_text():
    text = "Someone booked three rooms at 5:30 pm for $12.50"
    assert [text[a:b] for a, b in find_numbers(text)] == ["three", "12.50"]
    assert [text[a:b] for a, b in find_times(text)] == ["5:30 pm"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("two guest houses in North Quay", ["guest houses", "North Quay"]),
        ("northern", []),
        ("a guesthose", ["guesthose"]),
        ("我想去北京玩", ["北京"]),
    ],
)
def test_the_matcher_takes_the_longest_phrase(text, found):
    matcher = Matcher(["north", "north quay", "guesthouse", "北京"], typos=True)
    assert [text[a:b] for a, b, _ in matcher.find_longest(split_words(text))] == found


def infer(values, declared=None):
    turns = [Turn(user=f"I want {value}", state={"slot": value}) for value in values]
    usage = measure_usage(Dialogue(turns=[turn]) for turn in turns)
    return complete_schema(Schema(slots={"slot": declared} if declared else {}), usage).slots["slot"]


@pytest.mark.parametrize(
    ("values", "kind", "spelling"),
    [
        (["north", "south"] * 10, "choice", "canonical"),
        (["1", "2", "12"], "number", "canonical"),
        (["09:30", "17:00"], "time", "canonical"),
        (["half past 5", "6 pm", "17:00"], "time", "typed"),
        (["Acorn", "Birch", "Cedar"], "text", "typed"),
    ],
)
def test_kinds_are_inferred(values, kind, spelling):
    slot = infer(values)
    assert (slot.kind, slot.spelling, set(slot.values)) == (kind, spelling, set(values))


def test_what_is_declared_wins():
    slot = infer(["2", "dontcare"], Slot(kind="choice", values=["1", "2"]))
    assert (slot.kind, slot.values) == ("choice", ["2", "1"])


def test_too_many_slots_are_refused():
    turn = Turn(user="Hello", state={f"s{n}": "a" for n in range(limits.SLOTS + 1)})
    with pytest.raises(DialogkitError, match="the limit is 500"):
        complete_schema(Schema(), measure_usage([Dialogue(turns=[turn])]))
