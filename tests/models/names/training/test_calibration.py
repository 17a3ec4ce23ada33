import pytest

from adwatch.models.names.evidence import PRIOR_WEIGHTS
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.calibration import NOBODY_WEIGHT, calibrate
from adwatch.models.names.training.examples import Example, Mention
from adwatch.models.words import Words

TEXT = "Hi I'm Mia, incall tonight"


def test_a_chance_becomes_the_share_of_like_names_that_are_advertised():
    tagger = NameTagger.load()
    offered, named = (Example(TEXT, (Mention(7, 10, advertised),)) for advertised in (True, False))
    tagger.weights = calibrate(tagger, [offered] * 30 * NOBODY_WEIGHT + [named] * 70)
    assert tagger.find(Words([TEXT]))[0].chances == {"mia": pytest.approx(0.3, abs=0.02)}


def test_without_a_name_to_learn_from_the_prior_stands():
    assert calibrate(NameTagger.load(), [Example("12 34")]) == PRIOR_WEIGHTS
