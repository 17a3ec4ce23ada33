"""Numbers and stores the ads of a batch that the store has not seen, each still alone in its cluster."""

import time
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.linking.memory import next_checkpoint
from adwatch.stream.linking.records import Findings, StoredAd
from adwatch.stream.linking.store import IN_LIST, Store, listed


class Arrival(NamedTuple):
    """`replaces` is the version that this one edits. `is_original` says that no earlier ad has its text."""

    ad: EnrichedAd
    stored: StoredAd
    replaces: int | None
    is_original: bool


def take_in(store: Store, ads: Sequence[EnrichedAd]) -> Iterator[list[Arrival]]:
    """Yields the new ads in runs, each stored just before it is yielded. A run stops at each checkpoint."""
    ads = _unseen(store, ads)
    digests = [_digest(ad) for ad in ads]
    texts = dict(store.db.execute(f"SELECT digest, number FROM texts WHERE digest {IN_LIST}", (listed(digests),)))
    query = f"SELECT id, number FROM ads WHERE id {IN_LIST} AND current"
    latest = dict(store.db.execute(query, (listed(ad.id for ad in ads),)))
    number, last_text, now = store.setting("ads") or 0, store.setting("texts") or 0, time.time()
    checkpoint = next_checkpoint(last_text)
    run: list[Arrival] = []
    new_texts: list[tuple[int, int, str, str]] = []
    for ad, digest in zip(ads, digests, strict=True):
        number += 1
        if is_original := digest not in texts:
            texts[digest] = last_text = last_text + 1
            new_texts.append((last_text, digest, ad.title, ad.text))
        stored = StoredAd(
            number=number,
            id=ad.id,
            version=ad.version,
            current=True,
            text=texts[digest],
            cluster=number,
            copied=not is_original,
            posted_at=ad.posted_at.timestamp() if ad.posted_at else None,
            arrived_at=now,
            city=ad.city,
            source=ad.source,
            priority=ad.priority,
            under_18=ad.under_18,
            findings=Findings(ad.identifiers, ad.names, ad.advertised, ad.reasons),
        )
        run.append(Arrival(ad, stored, latest.get(ad.id), is_original))
        latest[ad.id] = number
        if last_text == checkpoint or ad is ads[-1]:
            _insert(store, run, new_texts)
            store.set("ads", number)
            store.set("texts", last_text)
            yield run
            run, new_texts, checkpoint = [], [], next_checkpoint(last_text)


def _unseen(store: Store, ads: Sequence[EnrichedAd]) -> list[EnrichedAd]:
    versions = listed(ad.version for ad in ads)
    seen = set(store.values(f"SELECT version FROM ads WHERE version {IN_LIST}", versions))
    seen.update(store.values(f"SELECT version FROM tombstones WHERE version {IN_LIST}", versions))
    unseen: dict[str, EnrichedAd] = {}
    for ad in ads:
        if ad.version not in seen:
            unseen.setdefault(ad.version, ad)
    return list(unseen.values())


def _digest(ad: EnrichedAd) -> int:
    """Of masked text only, so it needs no key."""
    return int.from_bytes(blake2b(f"{ad.title}\0{ad.text}".encode(), digest_size=8).digest(), signed=True)


def _insert(store: Store, run: Sequence[Arrival], texts: Sequence[tuple[int, int, str, str]]) -> None:
    store.db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", texts)
    store.db.executemany(f"INSERT INTO ads VALUES ({', '.join('?' * 14)})", [new.stored.row() for new in run])
    store.db.executemany(
        "INSERT OR IGNORE INTO carriers VALUES (?, ?)",
        [(identifier.token, new.stored.number) for new in run for identifier in new.ad.identifiers],
    )
