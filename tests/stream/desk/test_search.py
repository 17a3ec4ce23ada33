import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.desk.search import Search
from adwatch.stream.desk.tokens import contact_label
from adwatch.stream.store import word_index
from adwatch.stream.store.backup import back_up
from tests.stream.desk.bench import MASKER, ONE, TEMPLATE, Bench, ad, files_holding


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("search") / "state")
    bench.link(
        ad("a1", "Mia", text=f"Mia {TEMPLATE}. Call {ONE}"),
        ad("a2", "Zoë", text="𝓩𝓸ë👑 serves tea with lavender", email="zoe@example.com"),
        ad("77", "Ivy", text="Ivy loves Mamma Mia", source="board", image_hashes=("9f8e7d6c",)),
        ad("call-212-555-0144", "Eve", text="Eve"),
        ad("bare", text="Find @wrenvelvet88 🇬🇧🇷🇺", city="Las Vegas, NV"),
        ad("ig", text="IG: lark_lantern7 🇧🇷", city="Quinceholm", url="https://board.example.com/ads/5501"),
    )
    yield bench
    bench.stop()


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("(212) 555 0101", {"contact": ["a1"]}),
        ("+12125550101", {"contact": ["a1"]}),
        ("two one two 555 zero one zero one", {"contact": ["a1"]}),
        ("ZOE at example dot com", {"contact": ["a2"]}),
        ("9F8E7D6C", {"contact": ["board:77"]}),
        ("a2", {"id": ["a2"]}),
        ("board:77", {"id": ["board:77"]}),
        ("77", {"id": ["board:77"]}),
        ("zoe", {"name": ["a2"]}),
        ("MIA", {"name": ["a1"], "words": ["board:77", "a1"]}),
        ("tea lavender", {"words": ["a2", "a1"]}),
        ('"lavender tea"', {"words": ["a1"]}),
        ("“lavender tea”", {"words": ["a1"]}),
        ("👑", {"words": ["a2"]}),
        ("phone", {}),
        ("tea OR nothing", {}),
        ("212-555-0199", {}),
        ("Ivy 212-555-0199", {"name": ["board:77"]}),
        ("Ivy 212-555-0101", {"contact": ["a1"], "name": ["board:77"]}),
        ("Call 212-555-0199", {}),
        ("Zoe serves tea with lavender 212-555-0199", {"words": ["a2"]}),
        ("Kim serves tea with lavender 212-555-0199", {"similar": ["a2"]}),
        ("https://www.instagram.com/wrenvelvet88/", {"contact": ["bare"]}),
        ('"wrenvelvet88"', {"contact": ["bare"]}),
        ("“@wrenvelvet88”", {"contact": ["bare"]}),
        ("@lark_lantern7", {"contact": ["ig"]}),
        ("tip says @lark_lantern7", {"contact": ["ig"]}),
        ("https://board.example.com/ads/5501", {"id": ["ig"]}),
        ("🇧🇷", {"words": ["ig"]}),
        (f'"{TEMPLATE[10:]}"', {"words": ["a1"]}),
        (f'"{TEMPLATE[10:].replace("quiet", "sunny")}"', {}),
    ],
)
def test_a_value_finds_its_ads(filled, value, expected):
    assert filled.find(value) == expected


def test_an_id_that_was_masked_for_its_contact_is_found_as_written(filled):
    assert filled.find("call-212-555-0144", "id")["id"] == [
        filled.store.db.value("SELECT id FROM ads WHERE number = 4")
    ]


def test_a_pasted_ad_finds_its_wording_and_its_contacts(filled):
    pasted = f"Hello! Kim {TEMPLATE.replace('quiet', 'sunny').replace('27', '31').upper()}. Write to zoe@example.com"
    assert filled.find(pasted) == {"contact": ["a2"], "similar": ["a1"]}
    assert (
        filled.find("a quiet upstairs room is all that this other and wholly unrelated ad has in common with it") == {}
    )


@given(st.text(st.one_of(st.sampled_from('"*:^()-+ {}\0“”tea'), st.characters()), min_size=1).filter(str.strip))
def test_nothing_typed_is_taken_for_query_syntax(filled, value):
    assert set(filled.find(value)) <= {"name", "words", "id"}


@pytest.mark.parametrize("value", [" \n", "x" * 20_001])
def test_an_empty_or_huge_value_is_refused(filled, value):
    with pytest.raises(AdwatchError):
        filled.find(value)


def test_the_index_takes_up_new_texts_across_shards(bench, monkeypatch):
    monkeypatch.setattr(word_index, "SHARD_TEXTS", 4)
    monkeypatch.setattr(word_index, "STEP_TEXTS", 3)
    for count in range(1, 12, 5):
        bench.link(*(ad(f"a{at}", text=f"quince {at}xylograph") for at in range(count)))
        assert bench.find("quince") == {"words": [f"a{at}" for at in reversed(range(count))]}
    assert any(name.startswith("search") for name in files_holding(bench.state, "5xylograph"))
    bench.erase("a5")
    assert not files_holding(bench.state, "5xylograph")
    assert len(bench.find("quince")["words"]) == 10


def test_an_index_that_is_ahead_of_a_restored_store_is_built_again(bench, tmp_path):
    bench.link(ad("a1", text="quince"))
    back_up(bench.state, tmp_path / "backup")
    bench.link(ad("a2", text="medlar"))
    assert bench.find("medlar")
    bench.stop()
    shutil.copy(tmp_path / "backup" / "store.sqlite", bench.state)
    bench.start()
    bench.link(ad("a3", text="damson"))
    assert (bench.find("medlar"), bench.find("damson")) == ({}, {"words": ["a3"]})


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *[(city, ["bare"]) for city in ("las vegas", "Las Vegas, NV", "Vegas")],
        ("quinceholm", ["ig"]),
        ("Ivy in Reno", ["board:77"]),
        ("Las Vegas, NM", None),
        ("Ivy Las Vegas", None),
    ],
)
def test_a_city_finds_its_ads_with_the_other_words(filled, value, expected):
    assert filled.find(value, "city").get("city") == expected


def test_a_label_finds_the_ads_of_its_contact(filled):
    [phone] = MASKER.identify(ONE)[:1]
    label = contact_label(phone.type, phone.token)
    for typed in (label, label.lower(), label.split()[1], f'"{label}"', f"phone:{phone.token}"):
        assert filled.find(typed) == {"contact": ["a1"]}
    assert filled.find("Phone BBBBB-BBBBB") == {}


def test_a_name_finds_the_other_spellings_of_that_person_and_of_no_stranger(bench):
    bench.link(*(ad(name, name, ONE) for name in ("Caitlin", "Kaitlyn", "Katelynn", "Zoe")), ad("stranger", "Kaitlyn"))
    assert bench.find("caitlin", "name") == {"name": ["Katelynn", "Kaitlyn", "Caitlin"]}


def test_similar_ads_are_all_listed_or_said_to_be_more(bench):
    for count, more in ((30, False), (120, True)):
        bench.link(*(ad(f"a{at}", text=f"w{at} {TEMPLATE}") for at in range(count)))
        hits = Search(bench.store, MASKER, TEMPLATE).by("similar")
        assert (len(hits.ads), hits.more) == (min(count, 100), more)
