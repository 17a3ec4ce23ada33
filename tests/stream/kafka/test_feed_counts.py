import json
from types import SimpleNamespace

import pytest
from prometheus_client import generate_latest

from adwatch.models.masking.key import Key
from adwatch.stream.enrich import Enricher
from adwatch.stream.kafka.feed_counts import MOST_SOURCES, FeedCounts
from adwatch.stream.kafka.raw_ads import RawAds
from adwatch.stream.metrics import EnrichMetrics
from adwatch.stream.records.reader import RecordReader


@pytest.fixture(scope="module")
def count():
    enricher = Enricher(Key.random())

    def count(*records):
        counts = FeedCounts(metrics := EnrichMetrics(), enricher.masker)
        place = {"topic": "ads.raw", "partition": 0, "offset": 0, "timestamp": 1}
        messages = [SimpleNamespace(value=json.dumps(record).encode(), **place) for record in records]
        ads, _ = RawAds(RecordReader(), metrics, counts.add_empty).read(messages)
        counts.add(enricher.enrich(list(ads.values())))
        return metrics

    return count


def series(counter):
    return {next(iter(one.labels.values())): one.value for one in counter.collect()[0].samples if one.value}


def test_ads_are_counted_by_language(count):
    texts = [
        "I am new in town and would love to meet you for dinner",
        "Hola, soy nueva en la ciudad y estoy disponible para una cena",
        "Bonjour, je suis nouvelle dans la ville et je vous attends pour le dîner",
        "Olá, sou nova na cidade e estou com você para um jantar, não demore",
        "Hallo, ich bin neu in der Stadt und freue mich auf ein Abendessen mit dir",
        "Привет, я недавно в городе",
    ]
    metrics = count(*({"text": text} for text in texts))
    assert series(metrics.by_language) == dict.fromkeys(("en", "es", "fr", "pt", "de", "other"), 1)


def test_empty_texts_and_unknown_places_are_counted_by_source(count):
    metrics = count(
        {"source": "a", "text": "Tea", "city": "Reno, NV"},
        {"source": "a", "text": "Tea", "city": "Xqzzyville"},
        {"source": "b", "title": "Tea", "text": ""},
        {"source": "b", "title": "", "text": ""},
        {"text": "Tea"},
    )
    assert series(metrics.by_source) == {"a": 2, "b": 2, "none": 1}
    assert series(metrics.without_text) == {"b": 2}
    assert series(metrics.unknown_place) == {"a": 1}


def test_sources_are_bounded_and_hold_no_contact(count):
    contacts = [
        {"source": source, "text": text} for source in ("415-555-0187", "od@example.com") for text in ("", "Hi")
    ]
    metrics = count(*contacts, *({"source": f"site{n}", "text": "Tea"} for n in range(500)))
    assert len(sources := series(metrics.by_source)) == MOST_SOURCES + 1
    assert sum(sources.values()) == 504
    assert not any(contact in generate_latest(metrics.registry) for contact in (b"555-0187", b"od@"))
