import pytest

from adwatch.models.names.evidence import PRIOR_WEIGHTS
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.calibration import calibrate
from adwatch.models.names.training.examples import Example, Mention
from adwatch.models.words import Words

TEXT = "Hi I'm Mia, incall tonight"


def test_a_chance_becomes_the_share_of_like_names_that_are_advertised():
    tagger = NameTagger.load()
    text = f"{TEXT} with Zoe"
    both, one = (Example(text, (Mention(7, 10, True), Mention(32, 35, offered))) for offered in (True, False))
    tagger.weights = calibrate(tagger, [both] * 150 + [one] * 350)
    chances = tagger.find(Words([text]))[0].chances
    assert chances["zoe"] == pytest.approx(0.3, abs=0.05)
    assert chances["mia"] > 0.9


def test_without_a_name_to_learn_from_the_prior_stands():
    assert calibrate(NameTagger.load(), [Example("12 34")]) == PRIOR_WEIGHTS
