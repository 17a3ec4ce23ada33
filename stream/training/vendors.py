"""Reads ads with their vendors, for training the style encoder and the link model, and for measuring links."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.models.style.corpus import Corpus
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import AdwatchError, RejectedRecord
from adwatch.stream.enrich import Enricher
from adwatch.stream.files.batches import BATCH_ADS
from adwatch.stream.files.feed import Feed
from adwatch.stream.forest import Forest
from adwatch.stream.matching.shared import links_by, shared_by
from adwatch.stream.monitor import Monitor
from adwatch.stream.runner import enriching
from adwatch.stream.store.store import Store
from adwatch.stream.upgrade import open_store


def labelled_corpus(feed: Feed, field: str, region: str) -> Corpus:
    """The ads that have the field. Each file is a source."""
    ads, vendors, names = zip(*((ad, vendor, feed.name) for ad, vendor in _labelled(feed, field)), strict=True)
    masked = Masker(Key.random(), region).mask_all(ads)
    return Corpus.of(zip((ad.body for ad in masked), vendors, names, strict=True))


def labelled_ads(feed: Feed, field: str, region: str, models: Path | None) -> list[tuple[EnrichedAd, str]]:
    ads, vendors = zip(*_labelled(feed, field), strict=True)
    return list(zip(_enriched(ads, region, models), vendors, strict=True))


def labelled_files(
    feed: Feed, field: str, region: str, models: Path | None
) -> tuple[list[list[tuple[EnrichedAd, Hashable]]], dict[Hashable, int]]:
    """The ads of each file with their vendors, and each vendor's number of people where the field `people` gives it.

    An ad without a vendor is the only ad of its own.
    """
    rows = [(ad, labels, feed.name) for ad, labels in feed.labelled(field, "people")]
    files, people = defaultdict[str, list[tuple[EnrichedAd, Hashable]]](list), dict[Hashable, int]()
    for ad, (_, labels, name) in zip(_enriched([row[0] for row in rows], region, models), rows, strict=True):
        vendor = ad.version if labels[field] is None else str(labels[field]).strip()
        files[name].append((ad, vendor))
        if (count := str(labels["people"]).strip().removesuffix(".0")).isdecimal():
            people[vendor] = int(count)
    return list(files.values()), people


def _enriched(ads: Sequence[Ad], region: str, models: Path | None) -> Iterator[EnrichedAd]:
    enricher = Enricher(Key.random(), region, models)
    for start in range(0, len(ads), BATCH_ADS):
        yield from enricher.enrich(ads[start : start + BATCH_ADS])


def connected_in_feed(feed: Feed, region: str) -> list[tuple[EnrichedAd, str]]:
    """The feed is linked in a temporary store, so that hubs are told as they are in serving."""
    key = Key.random()
    with enriching(feed, key, region, None) as batches, Monitor(key=key) as monitor:
        for batch in batches:
            monitor.link_from(feed, batch)
        return _connected(monitor.store)


def connected_in_state(state: Path) -> list[tuple[EnrichedAd, str]]:
    with open_store(state) as store, store.snapshot():
        return _connected(store)


def _connected(store: Store) -> list[tuple[EnrichedAd, str]]:
    """The ads that contacts connect to others, each with a label for its set. Hubs connect nothing."""
    stored, vendors, firsts = list(store.ads.with_texts()), Forest[int](), dict[str, int]()
    for ad, _ in stored:
        for shared in shared_by(ad):
            if (
                shared.type not in ("edit", "template", "image")
                and (sharing := store.identifiers.get(shared.token))
                and links_by(shared, sharing)
            ):
                vendors.join(firsts.setdefault(shared.token, ad.number), ad.number)
    sizes = Counter(vendors.root(ad.number) for ad, _ in stored)
    ads = [
        (ad.enriched(text), str(root))
        for ad, text in stored
        if ad.current and sizes[root := vendors.root(ad.number)] > 1
    ]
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
