import subprocess
import sys

import pytest

from adwatch.models.masking.key import Key
from adwatch.schemas.ad import Ad
from adwatch.stream.enrich import Enricher


@pytest.fixture(scope="module")
def enricher():
    return Enricher(Key("k" * 32))


def test_one_text_is_read_anew_in_each_town_and_its_reasons_follow_its_names(enricher):
    text = "Charlotte and Zoe available tonight, incall"
    away, home = enricher.enrich([Ad(text=text, city=city) for city in ("Boise, ID", "Charlotte, NC")])
    assert away.advertised == list(away.name_chances) == ["charlotte", "zoe"]
    assert home.advertised == ["zoe"]
    assert [any("several people" in reason for reason in ad.reasons) for ad in (away, home)] == [True, False]


def test_enriching_loads_no_scipy():
    program = "import adwatch, sys; adwatch.enrich([{'text': 'Oak table'}]); sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
