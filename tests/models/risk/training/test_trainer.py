import random

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from adwatch.models.names.tagger import Names
from adwatch.models.risk.examples import Example
from adwatch.models.risk.indicators import INDICATORS
from adwatch.models.risk.phrases import read_phrases
from adwatch.models.risk.training import trainer
from adwatch.models.risk.training.features import learn_features
from adwatch.models.risk.training.s3vmr import S3VMR
from adwatch.models.risk.training.selection import Validator, calibrate, choose_weights, make_folds, poster_groups
from adwatch.models.risk.training.trainer import Options, filtered, limit_labels, train_model
from adwatch.schemas.errors import AdwatchError

PHRASES = read_phrases()
FILLER = [f"word{number}" for number in range(80)]


def find_names(words, places):
    return [Names(["Yuna"] * ("yuna" in text.lower()), []) for text in words.texts]


def examples(of_interest, others, count=60):
    chance = random.Random(0)
    return [
        Example("", f"{' '.join(chance.sample(FILLER, 6))} {of_interest if at % 2 else others}", at % 2)
        for at in range(count)
    ]


def test_origins_looks_names_proper_nouns_and_ages_get_no_weight_however_well_they_predict():
    ads = examples("with Ruritanian yuna, Thai 🇹🇭 thailand's asiandoll rubia 22 9876543210 late", "tea")
    terms = train_model(ads, PHRASES, Options(), find_names).terms
    assert terms.keys() - set(FILLER) == {"with", "late", "tea"}
    assert terms["late"][1] > 0 > terms["tea"][1]


@pytest.mark.parametrize(("own", "foreign"), [("with you every night", "nueva"), ("con usted todas noches", "tonight")])
def test_words_of_another_language_than_the_feeds_get_no_weight(own, foreign):
    vocabulary = learn_features(examples(f"{own} {foreign}", own), PHRASES, False, find_names).vocabulary
    assert set(vocabulary) - set(FILLER) == set(own.split())


def test_with_chosen_languages_only_their_ordinary_words_get_a_weight():
    ads = examples("with tonight noche colombianisima d'ukraine nigth [PHONE] 💋 300", "abend")
    assert learn_features(ads, PHRASES, False, find_names, ["en", "es"]).vocabulary == ["noche", "tonight"]
    with pytest.raises(AdwatchError, match='no word list for the language "xx"'):
        learn_features(ads, PHRASES, False, find_names, ["xx"])


def test_given_weights_are_used_and_the_signs_keep_their_direction():
    model = train_model(examples("for sale", "my manager"), PHRASES, Options(weights=(1.0, 2.0, 30.0)), find_names)
    assert [model.card[name] for name in ("Cl", "Cr", "Cs")] == [1, 2, 30]
    assert model.indicators["goods"] < 0 < model.indicators["spoken_for"]


def test_the_papers_full_set_reads_origins():
    model = train_model(examples("Korean", "Irish"), PHRASES, Options(with_origin=True), find_names)
    assert model.indicators["countries_of_interest"] > 0 > model.terms["irish"][1]


def test_labels_overrule_an_indicator_unless_it_is_trusted_or_supported():
    ads = examples("", "spa")
    learnt = train_model(ads, PHRASES, Options(), find_names).indicators
    trusted = train_model(ads, PHRASES, Options(trust_indicators=True), find_names).indicators
    assert learnt["spa"] < 0 < trusted["spa"]
    assert learnt["disguised_phone"] > 0


def test_common_phrases_come_from_different_passages():
    footers = ["best rates around town every day", "ring bell twice please", "bring exact change only"]
    ads = [Example("", f"{FILLER[at]}. {footers[min(at % 4, 2)]}") for at in range(40)]
    common = learn_features(ads, PHRASES, False, find_names).common_phrases
    assert sorted(next(footer for footer in footers if phrase in footer) for phrase in common) == sorted(footers)


@pytest.mark.parametrize(("leaves", "kept"), [(0, [1, 3]), (2, [1, 2, 3]), (9, [1, 2, 3, 4])])
def test_the_filter_drops_unlabelled_ads_with_no_indicator(leaves, kept):
    ads = np.zeros((4, len(INDICATORS) + 1))
    ads[2, 0], ads[:, -1] = 1, [1, 2, 3, 4]
    assert filtered(sparse.csr_array(ads), 1, leaves).toarray()[:, -1].tolist() == kept


def test_a_limit_on_labels_spares_the_rare_class():
    ads = [Example("", str(at), int(at >= 17)) for at in range(20)]
    assert [ad.label for ad in limit_labels(ads, 8)] == [0] * 5 + [1] * 3 + [None] * 12


def test_sampled_labels_still_give_the_odds_of_all(monkeypatch):
    ads = [Example("", f"plain {at}000", int(at % 10 == 0)) for at in range(1, 601)]
    monkeypatch.setattr(trainer, "MAX_LABELS", 100)
    monkeypatch.setattr(trainer, "TUNING_LABELS", 40)
    model = train_model(ads, PHRASES, Options(), find_names)
    assert model.card["labels"] == 100
    assert expit(model.bias) == pytest.approx(0.1, abs=0.03)


def test_calibration_recovers_true_odds_and_does_not_saturate_on_separable_labels():
    random = np.random.default_rng(0)
    scores = random.normal(size=5000)
    assert calibrate(scores, (random.random(5000) < expit(2 * scores - 1)) * 1) == pytest.approx((2, -1), rel=0.15)
    assert expit(sum(calibrate(np.sign(scores), (scores > 0) * 1))) == pytest.approx(0.98, abs=0.001)


def test_cross_validation_leaves_a_bad_weight():
    random = np.random.default_rng(0)
    labels = np.arange(80) % 2
    # Each ad's nearest neighbours are of both classes, so the graph misleads.
    ads = sparse.csr_array(np.column_stack([np.eye(4)[np.arange(80) // 20], labels / 5, random.random((80, 9)) / 3]))
    start = S3VMR(Cl=4.0, Cr=0.0, Cs=20_000.0)
    validator = Validator(start, ads, labels, make_folds(labels, np.arange(80)))
    assert validator.losses(choose_weights(start, validator, [])).mean() < validator.losses(start).mean() / 2


def test_ads_with_one_contact_or_template_stay_in_one_fold():
    vectors = sparse.csr_array(np.eye(40)[[*range(39), 0]])
    groups = poster_groups(vectors, [[f"token{at // 2}"] for at in range(40)])
    assert groups[0] == groups[1] == groups[39] != groups[2]
    for seen, held in make_folds(np.arange(40) // 20, groups):
        assert set(groups[seen]).isdisjoint(groups[held])
