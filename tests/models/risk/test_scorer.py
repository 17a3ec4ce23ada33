import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from adwatch.models.folders import SHIPPED
from adwatch.models.names.tagger import Names
from adwatch.models.risk.examples import Example
from adwatch.models.risk.indicators import COLUMN
from adwatch.models.risk.model import Model
from adwatch.models.risk.people import People
from adwatch.models.risk.phrases import read_phrases
from adwatch.models.risk.scorer import HIGH_SCORE, RiskScorer
from adwatch.models.words import Words
from adwatch.schemas.enriched import PLACEHOLDER
from adwatch.schemas.errors import AdwatchError

PLAIN = "Free for dinner on Thursday."
ORIGINS = [
    *("Asian", "asian", "ASIAN", "𝓐𝓼𝓲𝓪𝓷", "Latina", "ebony", "white", "Thai", "Irish", "US", "South Korean"),
    *("Puerto Rican", "New Zealand", "Afro-Cuban", "half Thai, half Greek", "Korean/Japanese", "🇨🇳", "🇺🇸", "中国"),
]
# For each language, ads with a gap, and the origins to put in it.
SWAPS = {
    ("Soy Ana, {}, recién llegada. Día y noche", "Dos chicas {} nuevas, con chofer"): (
        "colombiana|española|rumana|china|negra|de Venezuela|del Perú|de los Estados Unidos|de Nueva Zelanda|rusas"
    ),
    ("Léa, {}, nouvelle en ville. Elle est dispo 24h/24", "Nouvelles filles {} chaque semaine"): (
        "française|roumaine|chinoise|métisse|d'Ukraine|du Brésil|d’origine marocaine|de Côte d'Ivoire|africaines"
    ),
    ("Bia, {}, chegou na cidade. Dia e noite", "Temos duas meninas {} novas"): (
        "brasileira|portuguesa|angolana|mulata|japonesa|da Colômbia|do Paraguai|de Cabo Verde|venezuelanas"
    ),
    ("Mia, {}, neu in Ulm. Sie ist rund um die Uhr da", "Neue {} Damen jede Woche, mit Fahrer"): (
        "Rumänin|Deutsche|Ungarin|Thailänderin|aus Polen|aus der Ukraine|bulgarische|asiatische|dunkelhäutige"
    ),
}


def quoted(reasons):
    return [words for reason in reasons for words in re.findall("“(.*?)”", reason)]


def scorer_with(folder, indicators, terms, **more):
    indicators = dict.fromkeys(COLUMN, 0.0) | indicators
    model = Model(card={}, with_origin=False, bias=-1, indicators=indicators, common_phrases=[], terms=terms, **more)
    model.save(folder, read_phrases())
    return RiskScorer(folder)


@pytest.fixture(scope="module")
def held_out():
    files = sorted((SHIPPED.parent / "corpus").rglob("held-*.jsonl"))
    return [json.loads(line) for path in files for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize(
    ("phrase", "reason"),
    [
        ("Just ask my manager", "Someone else speaks for her: “my manager”"),
        ("She is ready now", "Written about her, not by her: “She is ready”"),
        ("NEW IN TOWN", "Presented as newly arrived: “NEW IN TOWN”"),
        ("Chicas nuevas", "The people on offer keep changing: “Chicas nuevas”"),
        ("Dispo jour et nuit", "On call round the clock: “jour et nuit”"),
        ("Só até domingo", "In town only briefly: “Só até domingo”"),
        ("Mit Fahrer", "Someone else takes her from place to place: “Mit Fahrer”"),
        ("two Thai girls", "Speaks of several people: “two” … “girls”"),
        ("108 Lbs", "States a weight under 115 lb: “108 Lbs”"),
        ("100% real", "Gives assurances of being real or trustworthy: “100% real”"),
        ("six one seven five five five zero one four three", "Disguises a phone number"),
    ],
)
def test_a_sign_raises_the_shipped_priority_and_its_reason_quotes_the_ad(prioritise, phrase, reason):
    plain, marked = prioritise(PLAIN, f"{PLAIN} {phrase}")
    assert plain.reasons == []
    assert marked.score > plain.score
    assert marked.reasons == [reason]


def test_the_shipped_model_is_semi_supervised(shipped):
    card = shipped.model.card
    assert min(card["Cr"], card["Cs"]) > 0
    assert card["unlabelled"] - card["filtered_out"] > 1000


def test_signs_of_control_outrank_agencies_independents_and_classifieds(prioritise):
    controlled = prioritise(
        "Lina, 24. She does not answer, ask my manager.",
        "Chicas nuevas cada semana, con chofer.",
        "Maya, dispo jour et nuit, derniers jours.",
        "Bia, levamos até você a qualquer hora.",
        "Wöchentlich neue Damen, rund um die Uhr.",
    )
    others = prioritise(
        "Our ladies today: Vivian, Joy and Priya. Established 2009, closed Sundays.",
        "Unsere Damen Carina und Nora, seit 2004, Mo-Fr 10-20 Uhr.",
        "I'm Dana, independent, new in town. By appointment.",
        "Two bedroom flat with a full kitchen. We have a 24/7 front desk.",
        "Vendo sofá en buen estado.",
    )
    assert min(score for score, _ in controlled) > max(score for score, _ in others)


def test_several_people_are_those_advertised(shipped):
    names = [Names(["Mia", "Tom"], ["mia"]), Names(["Mia", "LILY"], ["mia", "lily"])]
    one, two = shipped.score([Example("", PLAIN)] * 2, Words([PLAIN] * 2), names)
    assert (one.reasons, two.reasons) == ([], ["Offers several people: “Mia”, “LILY”"])


def test_no_reason_claims_a_name_that_is_not_advertised(tmp_path):
    scorer = scorer_with(tmp_path, {"several_people": 0.5}, {})
    scorer.people = People(read_phrases(), lambda *_: [Names(["Mia", "Lily"], ["mia", "lily"])])
    [priority] = scorer.score([Example("", "")], Words(["Thai Mia Lily"]), [Names(["Mia"], ["mia"])])
    assert priority.reasons == []


def test_only_what_raised_the_score_is_a_reason_and_the_weightiest_comes_first(prioritise, tmp_path):
    indicators = {"spa": -1.0, "website": 0.5, "third_person": 2.0, "own_boss": 1.0}
    [shown] = prioritise("website spa independent. She", scorer=scorer_with(tmp_path, indicators, {}))
    assert shown == (0.817574, ["Written about her, not by her: “She”", "Refers to a website: “website”"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cake. Any hot tea and jam up 617-555-0143", "hot tea and jam"),
        ("617-555-0143 jam 617-555-0143 up", "jam"),
        ("any Thai jam ruritanian cake", "jam"),
        ("Post ID: 48213377 jam", "jam"),
    ],
)
def test_wording_is_quoted_without_stop_words_placeholders_or_origins_at_its_ends(prioritise, tmp_path, text, words):
    terms = dict.fromkeys(("any", "up", "[phone]", "tea"), (9, 9)) | {"jam": (9, 5), "hot": (9, 0), "cake": (9, -1)}
    [worded] = prioritise(text, scorer=scorer_with(tmp_path, {}, terms))
    assert worded.reasons == [f"Wording that raises the priority: “{words}”"]


def test_what_no_reason_names_cannot_pass_the_models_limit(prioritise, tmp_path):
    scorer = scorer_with(tmp_path, {"website": 9.0}, {"tea": (9, 90)}, unexplained_limit=0.5)
    assert prioritise("tea https://example.com/a", scorer=scorer) == [(0.377541, [])]


def test_a_model_of_format_1_scores_as_it_did(prioritise):
    """The scores are those that version 0.1.0 gave with that folder."""
    folder = Path(__file__).with_name("format_1")
    scores = json.loads((folder / "scores.json").read_bytes())
    assert [score for score, _ in prioritise(*scores, scorer=RiskScorer.load(folder))] == list(scores.values())


@pytest.mark.parametrize(("ad", "origins"), [(ad, origins) for ads, origins in SWAPS.items() for ad in ads])
def test_origins_in_other_languages_move_neither_score_nor_reasons(prioritise, ad, origins):
    first, *others = prioritise(*map(ad.format, origins.split("|")))
    assert first.reasons
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    "ad",
    [
        "{} Mia, 25, new in town. Call 617-555-0143",
        "Our new {} girls Coco and Lin are here all day. {} massage, 100% real.",
        "Hi, I'm {}. Dinner, drinks, theatre, music, books, coffee, walks, travel, wine, art, jazz, golf, yoga, tea, "
        "beach, hotel",
        "{} 24, 110 lbs",
    ],
)
def test_the_origin_that_an_ad_states_changes_nothing(prioritise, ad):
    first, *others = prioritise(*(ad.replace("{}", origin) for origin in ORIGINS))
    assert others == [first] * len(others)


def test_articles_prepositions_and_unlisted_origins_change_nothing(prioritise):
    stated = ["an Asian lady", "a Thai lady", "a lady from the U.K.", "a T H A I lady", "a ruritanian lady", "a lady"]
    assert len({priority.score for priority in prioritise(*(f"Relax with {text} tonight" for text in stated))}) == 1


def test_no_listed_origin_moves_the_score_or_has_a_weight(prioritise, shipped):
    origins = read_phrases().origins()
    assert len({score for score, _ in prioritise(*(f"two {origin} girls, open late" for origin in origins))}) == 1
    assert shipped.model.terms.keys() & set(origins) == set()


def test_names_are_found_again_without_the_origin(shipped):
    reading = shipped.reader.read(Words(["Mia and Latina Rose, from the Philippines. Azn 29"]))
    asked = []

    def find(words, places):
        asked.extend(words.texts)
        return [Names([], ["mia"])]

    people = People(read_phrases(), find)
    [found] = people.without_origins(reading.terms, reading.unread, [Names(["Mia"], ["mia", "latina"])])
    assert found.advertised == ["mia"]
    assert asked == ["Mia and Rose, [AGE]"]


def test_the_shipped_model_ranks_ads_that_it_never_saw_and_explains_every_high_score(prioritise, held_out):
    texts = [f"{ad['title']}\n{ad['text']}" for ad in held_out]
    priorities = prioritise(*texts)
    assert roc_auc_score([ad["label"] for ad in held_out], [score for score, _ in priorities]) > 0.8
    assert all(reasons for score, reasons in priorities if score >= HIGH_SCORE)
    assert not any(reason.startswith("Wording") for _, reasons in priorities for reason in reasons)


@given(
    st.lists(
        st.sampled_from(
            [*"\n.,[]_", "she", "we", "is", "the", "ready", "two", "girls", "Thai", "[URL]", "[AGE]", "[POST_ID]"]
        )
    )
)
def test_every_quote_is_the_ads_own_words_with_no_placeholder_or_origin(shipped, parts):
    text = " ".join(parts)
    [(_, reasons)] = shipped.score([Example("", text)], Words([text]), [Names([], [])])
    for words in quoted(reasons):
        assert words in " ".join(text.split())
        assert not PLACEHOLDER.search(words) and not re.search("Thai|URL|AGE|POST|ID", words)


@given(st.lists(st.text(max_size=40), max_size=4))
def test_any_text_scores_the_same_alone_and_in_a_batch(prioritise, texts):
    together = prioritise(*texts)
    assert together == [prioritise(text)[0] for text in texts]
    assert all(0 <= priority.score <= 1 for priority in together)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"{", "damaged"), (b'{"format": 1}', "damaged"), (b'{"format": 99}', "another version")]
)
def test_a_bad_model_is_refused_with_its_cause(tmp_path, content, cause):
    shutil.copytree(SHIPPED / "risk", tmp_path / "risk")
    (tmp_path / "risk" / "model.json").write_bytes(content)
    with pytest.raises(AdwatchError, match=cause):
        RiskScorer.load(tmp_path)


def test_serving_imports_no_training_library():
    code = "import sys, adwatch.models.risk.scorer as s; s.RiskScorer.load()"
    code += "; print({'sklearn', 'cvxopt'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
