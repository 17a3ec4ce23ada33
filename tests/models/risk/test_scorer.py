import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from adwatch.models.folders import SHIPPED
from adwatch.models.names.tagger import Names
from adwatch.models.risk.examples import Example
from adwatch.models.risk.indicators import COLUMN, INDICATORS
from adwatch.models.risk.people import several_names
from adwatch.models.risk.phrases import read_phrases
from adwatch.models.risk.scorer import RiskScorer
from adwatch.models.words import Words
from adwatch.schemas.errors import AdwatchError

PLAIN = "Free for dinner on Thursday."
ORIGINS = [
    *("Asian", "asian", "ASIAN", "𝓐𝓼𝓲𝓪𝓷", "Latina", "ebony", "white", "Thai", "Irish", "US", "South Korean"),
    *("Puerto Rican", "New Zealand", "Afro-Cuban", "half Thai, half Greek", "Korean/Japanese", "🇨🇳", "🇺🇸", "中国"),
]


@pytest.mark.parametrize(
    ("indicator", "phrase"),
    [
        ("third_person", "she"),
        ("first_person_plural", "we"),
        ("words_of_interest", "new in town"),
        ("several_people", "two girls"),
        ("low_weight", "108 lbs"),
        ("website", "https://example.com/page"),
        ("spa", "spa"),
        ("disguised_phone", "six one seven five five five zero one four three"),
        ("assurances", "100% real"),
    ],
)
def test_each_indicator_raises_the_shipped_priority_and_is_given_as_a_reason(prioritise, indicator, phrase):
    plain, marked = prioritise(PLAIN, f"{PLAIN} {phrase}")
    assert plain.reasons == []
    assert marked.score > plain.score
    assert INDICATORS[COLUMN[indicator]].reason in marked.reasons


def test_two_advertised_names_are_several_people(shipped):
    names = [Names(["Mia"], ["mia"]), Names(["Mia", "Lily"], ["mia", "lily"])]
    one, two = shipped.score([Example("", PLAIN)] * 2, Words([PLAIN] * 2), names)
    assert (one.reasons, two.reasons) == ([], ["Offers several people"])


def test_only_what_raised_the_score_is_a_reason_and_the_weightiest_comes_first(prioritise, shipped, tmp_path):
    indicators = dict.fromkeys(COLUMN, 0.0) | {"spa": -1.0, "website": 0.5, "third_person": 2.0}
    terms = {"tea": (9, 9), "jam": (9, 5), "bun": (9, 7), "pie": (9, 1), "cake": (9, -1)}
    model = type(shipped.model)(
        card={}, with_origin=False, bias=-1, indicators=indicators, common_phrases=[], terms=terms
    )
    model.save(tmp_path, (SHIPPED / "risk" / "phrases.toml").read_bytes())
    shown, worded = prioritise("website spa she", "cake pie jam bun tea", scorer=RiskScorer(tmp_path))
    assert shown == (0.622459, ["Written in the third person", "Refers to a website"])
    assert worded.reasons == ["Worded like ads that were labelled of interest: “tea”, “bun”, “jam”"]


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
    assert shipped.model.terms.keys() & set(origins) <= {"us"}


def test_names_are_found_again_without_the_origin(shipped):
    reading = shipped.reader.read(Words(["Mia and Latina Rose, from the Philippines."]))
    asked = []

    def find(words):
        asked.extend(words.texts)
        return [Names([], ["mia"])]

    assert several_names(reading.terms, reading.origin, [Names(["Mia"], ["mia", "latina"])], find) == [False]
    assert asked == ["Mia and Rose, ."]


def test_the_shipped_model_ranks_ads_that_it_never_saw_without_saturating(prioritise):
    files = [SHIPPED.parent / "corpus" / f"feed-{number}.jsonl" for number in (4, 8)]
    ads = [json.loads(line) for path in files for line in path.read_bytes().splitlines()]
    scores = [priority.score for priority in prioritise(*(f"{ad['title']}\n{ad['text']}" for ad in ads))]
    assert roc_auc_score([ad["label"] for ad in ads], scores) > 0.9
    assert len(set(scores)) > 0.95 * len(ads)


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
