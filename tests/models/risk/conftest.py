import pytest

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.models.risk.scorer import RiskScorer
from adwatch.models.words import Words
from adwatch.schemas.ad import Ad


@pytest.fixture(scope="session")
def shipped():
    return RiskScorer.load()


@pytest.fixture(scope="session")
def prioritise(shipped):
    """Masks texts, finds their names and scores them, as the pipeline does."""
    masker = Masker(Key.random())

    def run(*texts, scorer=shipped):
        masked = [masker.mask(Ad(text=text)) for text in texts]
        words = Words([ad.body for ad in masked])
        return scorer.score(masked, words, shipped.tagger.find(words))

    return run
