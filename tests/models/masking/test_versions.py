import msgspec
import pytest

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.models.masking.versions import former_version, version
from adwatch.schemas.ad import Ad
from adwatch.stream.records.decoding import decode_record
from adwatch.stream.records.reader import as_record, parse_ad

KEY = Key("a key for tests, and for nothing else")
# Each digest was made by the adwatch that wrote stores of format 1. The first three records are read as they were then.
STORED = [
    (
        {"id": "a1", "title": "Table", "text": "Oak", "date": "2026-03-25 18:30", "city": "Reno", "site": "board"},
        "b3d89e1d8bdc9d2d9b3d2cab75ccdd01",
    ),
    (
        {"text": "Oak", "phone": ["312-555-0143", "773-555-0188"], "email": "pat@example.com", "image_hashes": "ab,cd"},
        "c241bf191d1b2125cba69de831e0aa56",
    ),
    ({"id": "https://ads.example.com/7", "text": "Oak"}, "91a16d91fd01a44e30e662272cfe8f3f"),
    (
        {
            "id": "a1",
            "text": "Oak",
            "url": "https://ads.example.com/7",
            "age": 23,
            "country": "US",
            "lat": 1.5,
            "lon": 2.5,
        },
        "121a87d210d0006335abc32a7e882f01",
    ),
    (
        {
            "title": "Table",
            "content": "Oak",
            "listing_id": 7,
            "location": "Reno",
            "state": "NV",
            "mobile": "3125550143",
        },
        "58f1bec31cefc66454029b1d8d9a2057",
    ),
    (
        {"text": "['Oak', 'table']", "phone": "['312-555-0143']", "image_hashes/0": "ab"},
        "6b6522def07fc93e48e0a332ddb5cc7c",
    ),
    ({"text": "Oak", "date": "2026-03-25 20:30 GMT +2"}, "76441fc58d5b87e2e08e21b598638aa8"),
    ({"text": "Oak", "date": "2026-03-25 13:30 EST-0500"}, "3a386fe293bedaa7b40bff2a1b81a34d"),
    ({"text": "Oak", "timestamp": 1774463400, "post_date": "2026-03-01"}, "0520454114781fd40d7774811112cb13"),
    ({"text": "Oak", "posted": "2 hours ago", "seller_id": 9}, "1de48d4513fa523027d96ea2f64e703e"),
]


@pytest.mark.parametrize(("record", "stored"), STORED[:3])
def test_an_ad_that_is_read_as_before_keeps_its_version(record, stored):
    ad = parse_ad(record)
    assert (version(KEY, ad), former_version(KEY, ad), ad.former_reading) == (stored, None, ())


@pytest.mark.parametrize(("record", "stored"), STORED[3:])
def test_an_ad_of_which_more_is_read_is_still_known_to_an_old_store_also_through_kafka(record, stored):
    ad = parse_ad(record)
    for arrived in ad, parse_ad(decode_record(msgspec.json.encode(as_record(ad)))):
        masked = Masker(KEY).mask(arrived)
        assert masked.former_version == stored != masked.version


def test_every_field_counts_for_the_version():
    changes = {"url": "/7", "account": "7", "age": 23, "country": "ES", "latitude": 0.0, "longitude": 0.0}
    ads = [Ad(text="Oak"), *(Ad(text="Oak", **{field: value}) for field, value in changes.items())]
    assert len({version(KEY, ad) for ad in ads}) == len(ads)
