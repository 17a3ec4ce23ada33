"""Numbers and stores the ads of a batch that the store has not seen, each still alone in its cluster."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from msgspec.structs import replace

from adwatch.models.links.sketch import is_contact
from adwatch.schemas.enriched import PLACEHOLDER, EnrichedAd
from adwatch.stream.matching.schedule import next_review
from adwatch.stream.store.records import StoredAd, StoredFindings
from adwatch.stream.store.store import Store
from adwatch.stream.store.texts import digest_of

# Scrapers reuse ids, so an ad is an edit of one with its id only if it shares something with it. This share of their
# words is enough, or the higher one where each has a contact that the other lacks, as strangers in one form have.
EDIT_SHARE = 0.4
EDIT_SHARE_DESPITE_CONTACTS = 0.8
_WORD = re.compile(r"\w+")


class Arrival(NamedTuple):
    """`replaces` is the version that this one edits, and `digest` is that of its text."""

    ad: EnrichedAd
    stored: StoredAd
    replaces: StoredAd | None
    digest: int


def take_in(store: Store, ads: Sequence[EnrichedAd]) -> Iterator[list[Arrival]]:
    """Yields the new ads in runs, each stored just before it is yielded. A run ends where a review is due."""
    digests = [digest_of(ad.title, ad.text) for ad in ads]
    known = store.ads.versions(ad.version for ad in ads)
    refused = _refused(store, ads, digests)
    texts = store.texts.numbers_of(digests)
    current = _current_versions(store, [ad.id for ad in ads if ad.version not in known])
    number, last_text, now = store.setting("ads") or 0, store.setting("texts") or 0, time.time()
    run: list[Arrival] = []
    # For each ad with several versions, the one that came last. It may be one that the store had before.
    latest: list[int] = []
    for ad, digest in zip(ads, digests, strict=True):
        if ad.version in known:
            latest.append(known[ad.version])
        elif ad.version not in refused:
            known[ad.version] = number = number + 1
            if is_original := digest not in texts:
                texts[digest] = last_text = last_text + 1
            elif ad.under_18:
                ad = _as_in_format_1(store, ad, texts[digest])
            versions = current[ad.id]
            replaces = next((pair for pair in reversed(versions) if _is_edit(ad, pair[1])), None)
            origin = replaces[0].origin if replaces else number
            stored = _stored(ad, number, origin, texts[digest], is_original, now)
            run.append(Arrival(ad, stored, replaces and replaces[0], digest))
            if replaces:
                versions.remove(replaces)
                latest.append(number)
            versions.append((stored, ad))
            del versions[: -store.ads.NAMESAKES]
            if number == next_review(number - 1):
                yield _insert(store, run, last_text)
                run = []
    if run:
        yield _insert(store, run, last_text)
    store.ads.make_current(latest)
    store.sealed.put((known[ad.version], ad.sealed) for ad in ads if ad.sealed and ad.version in known)


def content_digest(ad: EnrichedAd | StoredAd, text_digest: int, tokens: Sequence[str]) -> str:
    """What an erased ad is known by when it comes again with another date. An id made from its version is left out."""
    id = "" if ad.id.endswith(ad.version[:20]) else ad.id
    return blake2b(repr((id, ad.source, text_digest, sorted(tokens))).encode(), digest_size=16).hexdigest()


def _refused(store: Store, ads: Sequence[EnrichedAd], digests: Sequence[int]) -> set[str]:
    """The versions that were removed, or that a store of format 1 has under another version."""
    _claim_former_versions(store, ads)
    if not store.ads.has_tombstones():
        return set()
    aliases = [
        {ad.version, ad.former_version or "", content_digest(ad, digest, [one.token for one in ad.identifiers])}
        for ad, digest in zip(ads, digests, strict=True)
    ]
    buried = store.ads.buried(alias for names in aliases for alias in names)
    return {ad.version for ad, names in zip(ads, aliases, strict=True) if not buried.isdisjoint(names)}


def _claim_former_versions(store: Store, ads: Sequence[EnrichedAd]) -> None:
    """Format 1 read fewer columns, so different records may share a former version. Only the first is that ad."""
    if not (last := store.setting("ads of format 1")):
        return
    stored = store.ads.versions(ad.former_version for ad in ads if ad.former_version)
    taken = store.ads.buried(f"claimed {version}" for version in stored)
    for ad in ads:
        if (
            stored.get(ad.former_version or "", last + 1) <= last
            and (claim := f"claimed {ad.former_version}") not in taken
        ):
            store.ads.bury([ad.version, claim])
            taken.add(claim)


def _as_in_format_1(store: Store, ad: EnrichedAd, text: int) -> EnrichedAd:
    """An urgent repost of an ad of format 1 is read as that ad was, or it would pass for another minor.

    Format 1 kept no ages, so that of the first repost is taken to be the ad's own.
    """
    first = store.ads.get(store.ads.originals([text]).get(text, 0))
    if not (first and first.under_18 and first.number <= (store.setting("ads of format 1") or 0)):
        return ad
    claim, age = f"claimed age {first.version}", f"age {first.version} {sorted(ad.ages)}"
    if not store.ads.buried([claim]):
        store.ads.bury([claim, age])
    if not store.ads.buried([age]):
        return ad
    found = first.findings
    return replace(ad, advertised=found.advertised, name_chances=found.name_chances, ages=found.ages)


def _current_versions(store: Store, ids: Sequence[str]) -> dict[str, list[tuple[StoredAd, EnrichedAd]]]:
    found = store.ads.current_with_ids(set(ids))
    texts, current = store.texts.get(ad.text for ad in found), defaultdict(list)
    for ad in found:
        current[ad.id].append((ad, ad.enriched(texts[ad.text])))
    return current


def _is_edit(ad: EnrichedAd, earlier: EnrichedAd) -> bool:
    contacts, former = ({one.token for one in side.identifiers if is_contact(one)} for side in (ad, earlier))
    if contacts & former or (ad.url and ad.url == earlier.url):
        return True
    words, former_words = (set(_WORD.findall(PLACEHOLDER.sub("", side.body).lower())) for side in (ad, earlier))
    share = len(words & former_words) / len(words | former_words) if words or former_words else 1
    if contacts and former:
        return share >= EDIT_SHARE_DESPITE_CONTACTS or (share >= EDIT_SHARE and ad.advertised == earlier.advertised)
    same_person = bool(ad.advertised) and ad.advertised == earlier.advertised and ad.city == earlier.city
    return share >= EDIT_SHARE or same_person


def _stored(ad: EnrichedAd, number: int, origin: int, text: int, is_original: bool, now: float) -> StoredAd:
    return StoredAd(
        number=number,
        id=ad.id,
        version=ad.version,
        origin=origin,
        current=origin == number,
        text=text,
        original=is_original,
        cluster=number,
        posted_at=ad.posted_at.timestamp() if ad.posted_at else None,
        arrived_at=now,
        city=ad.city,
        country=ad.country,
        source=ad.source,
        url=ad.url,
        priority=ad.priority,
        under_18=ad.under_18,
        findings=StoredFindings.of(ad),
        place=ad.place,
    )


def _insert(store: Store, run: list[Arrival], last_text: int) -> list[Arrival]:
    store.texts.add((new.stored.text, new.digest, new.ad.title, new.ad.text) for new in run if new.stored.original)
    store.ads.put([new.stored for new in run])
    store.set("ads", run[-1].stored.number)
    store.set("texts", last_text)
    return run
