import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models.names.spelling import readings
from adwatch.models.names.units import Units
from adwatch.models.words import Words


def written(*texts):
    units = Units(Words(texts))
    return [units.written(unit) for unit in range(len(units))]


@pytest.mark.parametrize("name", ["J a d e", "M.I.A", "Z✨O✨E", "m@ddie", "Je$$ica", "$tella", "p!per", "Cand!ce"])
def test_a_broken_up_name_is_one_unit(name):
    assert written(f"meet {name} now") == ["meet", name, "now"]


@pytest.mark.parametrize("text", ["hi!call", "NEW!JADE", "Mia@Hilton", "a,b,c"])
def test_signs_between_words_stay_apart(text):
    assert len(written(text)) >= 3


def test_letters_of_two_texts_are_never_joined():
    assert written("a b", "c d") == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("distorted", "plain"), [("K4YLEE", "kaylee"), ("Miaaaa", "mia"), ("Bellllla", "bella"), ("Je$$ica", "jessica")]
)
def test_the_first_reading_is_the_plain_name(distorted, plain):
    assert readings(distorted)[0] == plain


@given(st.lists(st.text("ab Z.@$!1\n✨", max_size=30), max_size=4))
def test_units_are_in_order_inside_their_own_text(texts):
    units = Units(Words(texts))
    assert (units.starts < units.ends).all()
    assert (units.ends[:-1] <= units.starts[1:]).all()
    assert (units.ends < units.words.char_offsets[units.owners + 1]).all()
    assert "".join("".join(written(*texts)).split()) == "".join("".join(texts).split())
