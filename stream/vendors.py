"""Reads ads with their vendors, for training the style encoder and the link model, and for measuring links."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.models.style.corpus import Corpus
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.enrich import Enricher
from adwatch.stream.files.feed import Feed
from adwatch.stream.linking.store import Store
from adwatch.stream.runner import BATCH_ADS, enriching, link_all


def labelled_corpus(feed: Feed, field: str, region: str) -> Corpus:
    """The ads that have the field. Each file is a source."""
    masker = Masker(Key.random(), region)
    return Corpus.of((masker.mask(ad).body, vendor, feed.name) for ad, vendor in _labelled(feed, field))


def labelled_ads(feed: Feed, field: str, region: str, models: Path | None) -> list[tuple[EnrichedAd, str]]:
    ads, vendors = zip(*_labelled(feed, field), strict=True)
    return list(zip(_enriched(ads, region, models), vendors, strict=True))


def labelled_files(feed: Feed, field: str, region: str) -> list[list[tuple[EnrichedAd, str]]]:
    """The ads of each file. One without the field is the only ad of its vendor."""
    rows = [(ad, labels[field], feed.name) for ad, labels in feed.labelled(field)]
    files = defaultdict(list)
    for ad, (_, vendor, name) in zip(_enriched([row[0] for row in rows], region, None), rows, strict=True):
        files[name].append((ad, ad.version if vendor is None else str(vendor).strip()))
    return list(files.values())


def _enriched(ads: Sequence[Ad], region: str, models: Path | None) -> Iterator[EnrichedAd]:
    enricher = Enricher(Key.random(), region, models)
    for start in range(0, len(ads), BATCH_ADS):
        yield from enricher.enrich(ads[start : start + BATCH_ADS])


def connected_in_feed(feed: Feed, region: str) -> list[tuple[EnrichedAd, str]]:
    """The feed is linked in a temporary store, so that hubs are told as they are in serving."""
    key = Key.random()
    with enriching(feed, key, region, None) as batches, Store.open(None, key.fingerprint, create=True) as store:
        for alerts in link_all(store, batches, None):
            store.mark_sent(alerts)
        return _connected(store)


def connected_in_state(state: Path) -> list[tuple[EnrichedAd, str]]:
    with Store.open(state, None) as store, store.snapshot():
        return _connected(store)


def _connected(store: Store) -> list[tuple[EnrichedAd, str]]:
    ads = [(ad, vendor) for ad, vendor in store.vendor_ads() if vendor is not None]
    if not ads:
        raise AdwatchError("no two ads share a contact, so no vendor is known. If a field names it, give --label FIELD")
    return ads


def _labelled(feed: Feed, field: str) -> Iterator[tuple[Ad, str]]:
    found = False
    for ad, labels in feed.labelled(field):
        if isinstance(labels[field], list | dict):
            feed.reject(RejectedRecord("wrong_type", f"the field {field} must be a string or a number"))
        elif labels[field] is not None:
            found = True
            yield ad, str(labels[field]).strip()
    if not found:
        raise AdwatchError(f"no ad has the field {field}. Name the field that holds the vendor with --label")
