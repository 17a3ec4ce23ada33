import json
from types import SimpleNamespace

from adwatch.schemas.ad import Ad
from adwatch.stream.files import as_ads
from adwatch.stream.kafka.raw_ads import RawAds
from adwatch.stream.metrics import EnrichMetrics
from adwatch.stream.records.columns import choose
from adwatch.stream.records.reader import RecordReader, as_record

STORY = "Oak table with six chairs, pick up only"


def read(records, timestamp=1774463400_000, **fields):
    metrics = EnrichMetrics()
    messages = [
        SimpleNamespace(topic="ads.raw", partition=0, offset=at, timestamp=timestamp, value=json.dumps(record).encode())
        for at, record in enumerate(records)
    ]
    ads, rejected = RawAds(RecordReader(choose(fields.items())), metrics).read(messages)
    return list(ads.values()), list(map(str, rejected.values())), metrics.registry.get_sample_value


def test_a_scrapers_own_schema_field_and_a_wild_timestamp_stop_nothing():
    assert read([{"id": "s", "text": "hello", "schema": 2}], timestamp=1774463400 * 10**6)[0] == [
        Ad(id="s", text="hello")
    ]


def test_a_message_whose_text_would_be_dropped_is_rejected_until_its_column_is_named():
    records = [{"title": "Table", "spiel": STORY}, {"text": "Sofa"}]
    ads, reasons, _ = read(records)
    assert ads == [Ad(text="Sofa")]
    assert "--field text=spiel" in reasons[0]
    assert [ad.text for ad in read(records, text="spiel")[0]] == [STORY, "Sofa"]


def test_dropped_contacts_and_unread_dates_are_logged_and_counted(caplog):
    ads, _, metric = read([{"text": "Sofa", "reach": "312-555-0143", "date": "soon"}] * 3)
    assert ads == [Ad(text="Sofa")] * 3
    assert [metric("adwatch_ads_incomplete_total", {"field": field}) for field in ("phone", "posted_at")] == [3, 3]
    assert caplog.text.count("--field phone=reach") == 1
    assert "555" not in caplog.text


def test_an_ingested_ad_arrives_whole_beside_a_producer_of_ages_in_days():
    row = {"title": "Hello", "content": "Hi", "age": 17, "date": "2 hours ago", "seller_id": 9, "geo": "39.5,-119.8"}
    sent = list(as_ads([row, {"text": "Hello", "age": 16}]))
    ads, _, _ = read([*({"text": "Sofa", "age": days} for days in (1, 3, 15)), *map(as_record, sent)])
    assert [ad.age for ad in ads] == [None, None, None, 17, 16]
    assert ads[3:] == sent


def test_a_relative_date_counts_from_the_message():
    assert read([{"text": "Sofa", "date": "2 hours ago"}])[0][0].posted_at.isoformat() == "2026-03-25T16:30:00+00:00"
