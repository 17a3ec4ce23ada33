import shutil

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adwatch.models import languages
from adwatch.models.risk.indicators import COLUMN
from adwatch.models.risk.phrases import expand, read_phrases
from adwatch.models.risk.reader import LENGTH_PADDING, Reader
from adwatch.models.risk.terms import Dictionary, PhraseFinder, split_phrases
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
        ("words_of_interest", ["sweet", "dulce", "jeune", "jovem", "jung"]),
        (
            "new_arrival",
            ["NEW IN TOWN", "new to the game", "new-in-town", "recién llegada", "vient d’arriver", "neu in"],
        ),
        (
            "spoken_for",
            ["ask my manager", "mi encargado", "mon patron", "fale com o gerente", "Termine über mich"],
        ),
        ("transported", ["driver included", "con chofer", "avec chauffeur", "com motorista", "wird gebracht"]),
        ("moved", ["moved to", "ahora en", "change de ville", "agora em", "umgezogen"]),
        ("short_stay", ["3 days only", "últimos días", "derniers jours", "curta temporada", "nur bis Sonntag"]),
        ("rotation", ["new every week", "chicas nuevas", "nouvelles filles", "meninas novas", "wechselnde"]),
        ("always_available", ["24/7", "día y noche", "24h/24", "dia e noite", "rund um die Uhr"]),
        ("no_refusal", ["no limits", "sin límites", "sans tabou", "sem limites", "ohne Tabus"]),
        ("steady_business", ["since 2011", "mismo equipo", "même équipe", "mesma equipe", "seit 1998"]),
        ("own_boss", ["independent", "independiente", "indépendante", "local próprio", "selbständig"]),
        ("goods", ["for sale", "vendo", "à vendre", "aluga-se", "zu verkaufen"]),
        ("several_people", ["two girls", "2 girl special", "me and my friend", "me & my friend", "dos chicas"]),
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
        *("Ella", "El Paso", "two cats. Girls only", "two cats chased some girls", "since 2011x"),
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


def test_a_users_file_replaces_the_lists_that_it_has_but_only_adds_origins(tmp_path):
    (own := tmp_path / "own.toml").write_text('spa = ["hot stone{,s}"]\nmore_origins = ["ruritanian"]')
    phrases = read_phrases(own)
    assert [shown(text, Reader(phrases, False)) for text in ("hot stones", "spa", "she")] == [
        {"spa"},
        set(),
        {"third_person"},
    ]
    assert {"ruritanian", "rumanin"} <= set(phrases.origins())


def test_a_misspelt_list_is_refused_with_its_name(tmp_path):
    (own := tmp_path / "own.toml").write_text('spas = ["hot stones"]')
    with pytest.raises(AdwatchError, match=r"own\.toml is not a phrase file.*spas"):
        read_phrases(own)


def test_a_sixth_language_needs_only_its_folder(tmp_path, monkeypatch):
    shutil.copytree(languages.FOLDER / "en", tmp_path / "en")
    (tmp_path / "it").mkdir()
    (tmp_path / "it" / "priority.toml").write_text('rotation = ["ragazze nuove"]\nbefore_origin = ["dalla"]')
    (tmp_path / "it" / "origins.txt").write_text("cines{e,i}")
    monkeypatch.setattr(languages, "FOLDER", tmp_path)
    reader = Reader(read_phrases(), False, ["cinesi", "dalla"], [1.0, 1.0])
    assert shown("ragazze cinesi dalla Romania nuove", reader) == {"rotation"}


def test_braces_stand_for_each_choice():
    assert expand(["{new,fresh} face{,s}", "a, b"]) == ["new face", "new faces", "fresh face", "fresh faces", "a, b"]


def test_every_shipped_phrase_can_be_found():
    READER.check_phrases()
    for name in COLUMN.keys() - {"countries_of_interest"}:
        assert READER.read(Words(expand(getattr(PHRASES, name, [])))).shown[:, COLUMN[name]].all(), name


def test_overlapping_phrases_are_all_found_however_large_the_dictionary():
    dictionary = Dictionary(f"t{number}" for number in range(1, 60_000))
    finder = PhraseFinder(dictionary, [[("t55296", "t2")], [("t2",), ("t55296", "t2")]])
    found = finder.find(np.array([55296, 2, 55296, 2]), np.array([0, 0, 0, 1]))
    assert sorted(zip(*found, strict=True)) == [(0, 1, 0), (0, 1, 1), (1, 1, 1), (3, 3, 1)]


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
