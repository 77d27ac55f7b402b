from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from dialogkit.corpus.numbers import NUMBER_STYLES, ascii_digits, find_numbers, parse_number
from dialogkit.corpus.times import TIME_STYLES, find_times, parse_time, spoken
from dialogkit.corpus.values import NO_VALUE, clean_value, value_key
from dialogkit.corpus.words import loose_key, split_words

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)

PIECES = "0|1|5|12|24|30|٣|７|:|.|,|-|'|’s| | | |a|one|twenty|fifteen|hundred|half past |quarter to | pm|noon| o'clock"
texts = st.lists(st.sampled_from(PIECES.split("|")) | st.characters(exclude_categories=["Cs"]), max_size=10).map(
    "".join
)


@seeded
@given(texts)
def test_value_key_ignores_padding_and_never_loses_a_value(value):
    assert value_key(f"  {value.replace(' ', '  ')}\t") == value_key(value)
    assert (value_key(value) == NO_VALUE) == (not value.strip())
    assert clean_value(clean_value(value)) == clean_value(value)


@seeded
@given(st.lists(st.text("abcé", min_size=1), min_size=1), st.sampled_from([" ", "-", "'", "’"]))
def test_value_key_folds_case_and_joins(words, joiner):
    assert value_key(joiner.join(words).upper()) == value_key("".join(words))


@seeded
@given(*[st.from_regex(r"-?\d{1,2}([ .:-]\d{1,2})?", fullmatch=True, alphabet="01-.: ")] * 2)
def test_value_key_keeps_numbers_apart(first, second):
    assert (value_key(first) == value_key(second)) == (first == second)


@seeded
@given(texts)
def test_words_cover_the_text_in_order(text):
    words = split_words(text)
    assert all(first.end <= second.start for first, second in pairwise(words))
    assert "".join("".join(text[word.start : word.end] for word in words).split()) == "".join(text.split())


@seeded
@given(
    st.lists(st.text("abeé", min_size=1, max_size=5), min_size=1, max_size=3), st.sampled_from([" ", "-", "_", ", "])
)
def test_loose_key_ignores_case_accents_punctuation_and_the(words, joiner):
    assert loose_key(f"The {joiner.join(words).upper()}!") == loose_key(" ".join(words).replace("é", "e"))


@seeded
@given(texts)
def test_whatever_is_found_can_be_parsed(text):
    assert len(ascii_digits(text)) == len(text)
    assert all(parse_number(text[start:end]) is not None for start, end in find_numbers(text))
    for start, end in find_times(text):
        readings = parse_time(text[start:end])
        assert readings and all(0 <= time < 24 * 60 for time in readings)


@seeded
@given(st.integers(0, 99) | st.integers(-(10**12), 10**12), st.sampled_from([*NUMBER_STYLES, "{:,}".format]))
def test_a_written_number_is_found_whole(number, style):
    text = f"I need {style(number)}, please"
    assert [parse_number(text[start:end]) for start, end in find_numbers(text)] == [number]


@seeded
@given(st.integers(0, 24 * 60 - 1), st.sampled_from([*TIME_STYLES, spoken]))
def test_a_written_time_is_found_whole(time, style):
    text = f"Come at {style(time)}, please"
    assert time in parse_time(text[slice(*next(find_times(text)))])
