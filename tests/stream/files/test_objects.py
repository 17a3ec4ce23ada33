from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pytest

from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.files import as_ads

DAY = datetime(2026, 3, 25, tzinfo=UTC)


def test_values_of_other_libraries_read_as_plain_ones():
    row = {
        "id": np.int64(7),
        "text": np.str_("Sofa"),
        "date": np.datetime64("2026-03-25", "ns"),
        "phones": np.array([3125550143.0]),
        "city": np.float32("nan"),
        "age": Decimal(23),
        0: None,
    }
    (ad,) = as_ads([row])
    assert (ad.id, ad.text, ad.posted_at, ad.phone, ad.city, ad.age) == ("7", "Sofa", DAY, "3125550143", None, 23)


def test_ads_pass_unchanged_and_what_is_no_record_is_reported(caplog):
    ads = [Ad(text="Hello", age=age, posted_at=DAY, image_hashes=("ab",), account="Pat") for age in (3, 15, 30)]
    assert list(as_ads([*ads, "Sofa"])) == ads
    assert "record 4: the record is neither a mapping nor an Ad" in caplog.text


def test_one_record_in_place_of_many_is_refused():
    with pytest.raises(AdwatchError, match="a list of records"):
        as_ads({"text": "Sofa"})
