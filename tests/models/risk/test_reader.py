import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.risk.indicators import COLUMN
from adwatch.models.risk.phrases import read_phrases
from adwatch.models.risk.reader import LENGTH_PADDING, Reader
from adwatch.models.risk.terms import Dictionary, split_phrases
from adwatch.models.words import Words, hashes_of
from adwatch.schemas.errors import AdwatchError

PHRASES = read_phrases()
NOUNS = [f"noun{number}" for number in range(20)]
READER = Reader(PHRASES, False, NOUNS, [1.0] * 20, ["noun1 noun2 noun3 noun4"])


def shown(text, reader=READER):
    row = reader.read(Words([text])).shown[0]
    return {name for name, column in COLUMN.items() if row[column]}


@pytest.mark.parametrize(
    ("indicator", "phrases"),
    [
        ("third_person", ["she is", "She’s here", "CALL HER", "𝐬𝐡𝐞"]),
        ("first_person_plural", ["we are open", "our place", "we're here", "call us"]),
        ("words_of_interest", ["sweet", "NEW IN TOWN", "new to the game", "new-in-town", "just arrived"]),
        ("several_people", ["two girls", "2 girl special", "me and my friend", "me & my friend", "duo"]),
        ("low_weight", ["110 lbs", "110lbs", "5'2 99lb", "114 pounds", "45kg", "48,5 kg", "weight: 104", "7 stone 4"]),
        ("website", ["[URL]", "see my website"]),
        ("spa", ["spa", "Massage", "table shower"]),
        ("assurances", ["100% real", "no bait and switch", "real pics", "verified"]),
        ("common_phrase_1", ["noun1 noun2 noun3 noun4"]),
        ("high_entropy", [" ".join(NOUNS[3:])]),
    ],
)
def test_each_indicator_is_found_alone_in_a_bare_phrase(indicator, phrases):
    assert [shown(phrase) for phrase in phrases] == [{indicator}] * len(phrases)


@pytest.mark.parametrize(
    "phrase",
    [
        *("", "shed", "here", "hour", "space", "url", "sweets", "from the US", "call. US only", "Thai"),
        *("room for two. Girls only", "115 lbs", "1110 lbs", "60 kg", "8 stone 7", "dogs under 80 lbs", "104"),
        *("100 pounds per hour", "£100 pounds", "20 lbs", "weight 140", "2.95 kg"),
        " ".join(NOUNS[4:]),
        " ".join(NOUNS[4:]) + " and then you are here with me !",
        " ".join(NOUNS[3:]) + " noun5" * 9,
    ],
)
def test_near_misses_show_nothing(phrase):
    assert shown(phrase) == set()


def test_a_phrase_does_not_run_from_one_ad_into_the_next():
    assert not READER.read(Words(["two ", "girls", "110", "lbs"])).shown.any()


def test_countries_count_only_on_request():
    reader = Reader(PHRASES, True)
    assert shown("from Thailand", reader) == shown("🇻🇳", reader) == {"countries_of_interest"}
    assert shown("from Ireland", reader) == set()


def test_values_are_sublinear_tf_idf_over_a_padded_length():
    reading = Reader(PHRASES, False, ["tea", "cake"], [2.0, 3.0]).read(Words(["Tea, Irish TEA and unheard-of cake"]))
    raw = np.array([(1 + np.log(2)) * 2, 3])
    assert reading.columns.tolist() == [0, 1]
    np.testing.assert_allclose(reading.values, raw / np.sqrt(raw @ raw + LENGTH_PADDING))


def test_a_users_lists_replace_ours():
    reader = Reader(msgspec.structs.replace(PHRASES, spa=["hot stones"]), False)
    assert (shown("hot stones", reader), shown("spa", reader)) == ({"spa"}, set())


@pytest.mark.parametrize(("phrase", "cause"), [("thai massage", "nationality"), ("...", "no word"), ("the", "no word")])
def test_a_phrase_that_could_never_be_found_is_refused(phrase, cause):
    with pytest.raises(AdwatchError, match=cause):
        Reader(msgspec.structs.replace(PHRASES, spa=[phrase]), False).check_phrases()


def test_contractions_fractions_and_placeholders_are_one_term_each():
    assert split_phrases(["She’s in 24/7, 'ok' [PHONE] [new]"]) == [("she's", "in", "24/7", "ok", "[phone]", "new")]


def test_the_dictionary_finds_every_term_even_where_buckets_are_shared():
    spellings = [f"t{number}" for number in range(60_000)]
    found = Dictionary(spellings[:30_000]).find(hashes_of(spellings))
    assert found.tolist() == [*range(1, 30_001)] + [0] * 30_000


@given(st.lists(st.lists(st.sampled_from([*"'[]/ .\n7é🇨", "she", "url", "110", "lbs", "us", "noun1"])).map("".join)))
def test_a_reading_does_not_depend_on_batch_mates(texts):
    together = READER.read(Words(texts))
    for row, text in enumerate(texts):
        alone = READER.read(Words([text]))
        assert (alone.shown[0] == together.shown[row]).all()
        assert alone.values.tolist() == together.values[together.rows == row].tolist()
