"""The first stage: a batch of ads in, a batch of enriched ads out. No result depends on an earlier ad."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import MaskedAd, Masker
from adwatch.models.names.tagger import Names
from adwatch.models.recent import Recent
from adwatch.models.risk.scorer import Priority, RiskScorer
from adwatch.models.style.encoder import Encoder, load_encoder, pack_vectors
from adwatch.models.words import Words
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import EnrichedAd, MaskedText, Place
from adwatch.stream.files import feed_of_records
from adwatch.stream.files.batches import BATCH_ADS, in_batches
from adwatch.stream.files.feed import Feed
from adwatch.stream.files.pictures import Pictures
from adwatch.stream.halving import MOST_IN_A_ROW, Rejected, work_on_each
from adwatch.stream.keys import load_key
from adwatch.stream.records.originals import original_of
from adwatch.stream.records.reader import as_record
from adwatch.stream.sealing import Sealer
from adwatch.stream.threads import one_thread

# About 70 MB of findings: most reposts come within this many different texts of the original.
REMEMBERED_TEXTS = 20_000


class Content(NamedTuple):
    """All that the models read of an ad."""

    body: MaskedText
    disguised_phone: bool
    place: Place | None


class Findings(NamedTuple):
    names: Names
    priority: Priority
    vector: bytes


def _load_models(models: Path | None) -> tuple[RiskScorer, Encoder]:
    return RiskScorer.load(models), load_encoder(models)


@cache
def _shipped_models() -> tuple[RiskScorer, Encoder]:
    """Unlike a user's folder, these don't change while a program runs."""
    return _load_models(None)


class Enricher:
    """With public keys to `seal_to`, each enriched ad carries its original record, sealed."""

    def __init__(self, key: Key, region: str = "US", models: Path | None = None, seal_to: str | None = None) -> None:
        self.key = key
        self.sealer = Sealer(seal_to) if seal_to else None
        self.masker = Masker(key, region)
        self.risk, self.style = _load_models(models) if models else _shipped_models()
        self.names = self.risk.tagger
        self._recent: Recent[Content, Findings] = Recent(REMEMBERED_TEXTS)

    def enrich(self, ads: Sequence[Ad]) -> list[EnrichedAd]:
        masked = self.masker.mask_all(ads)
        contents = [Content(ad.body, ad.disguised_phone, ad.place) for ad in masked]
        enriched = list(map(self._assemble, masked, self._recent.get(contents, self._analyse)))
        if self.sealer:
            for one, ad in zip(enriched, ads, strict=True):
                one.sealed = self.sealer.seal(original_of(as_record(ad)))
        return enriched

    def analyse_again(self, ads: Sequence[EnrichedAd]) -> list[EnrichedAd]:
        """Stored ads, with the names and priority that these models find."""
        found = self._recent.get([Content(ad.body, ad.disguised_phone, ad.place) for ad in ads], self._analyse)
        return [
            replace(
                ad,
                names=names.mentions,
                advertised=names.advertised,
                name_chances=dict(names.chances),
                priority=priority.score,
                reasons=priority.reasons,
            )
            for ad, (names, priority, _) in zip(ads, found, strict=True)
        ]

    def _analyse(self, contents: Sequence[Content]) -> list[Findings]:
        words = Words([content.body for content in contents])
        places = [content.place for content in contents]
        names = self.names.find(words, places)
        priorities = self.risk.score(contents, words, names, places)
        vectors = pack_vectors(self.style.embed(words))
        return list(map(Findings, names, priorities, vectors))

    def _assemble(self, ad: MaskedAd, found: Findings) -> EnrichedAd:
        return EnrichedAd(
            id=ad.id,
            version=ad.version,
            former_version=ad.former_version,
            title=ad.title,
            text=ad.text,
            identifiers=ad.identifiers,
            names=found.names.mentions,
            advertised=found.names.advertised,
            name_chances=dict(found.names.chances),
            under_18=ad.under_18,
            priority=found.priority.score,
            reasons=found.priority.reasons,
            posted_at=ad.posted_at,
            city=ad.city,
            source=ad.source,
            url=ad.url,
            country=ad.country,
            place=ad.place,
            ages=ad.ages,
            disguised_phone=ad.disguised_phone,
            vector=found.vector,
            photos=ad.photos or UNSET,
            key_fingerprint=self.key.fingerprint,
            style_fingerprint=self.style.fingerprint,
        )


def enrich_each(
    enricher: Enricher, ads: Mapping[int, Ad], rejected: Rejected, most_in_a_row: int | None = None
) -> dict[int, EnrichedAd]:
    def enrich(some: list[Ad]) -> list[EnrichedAd]:
        return [ad for batch in in_batches(some, BATCH_ADS) for ad in enricher.enrich(batch)]

    enriched = work_on_each(enrich, ads, rejected, "enriching", most_in_a_row)
    return dict(zip((index for index in ads if index not in rejected), enriched, strict=True))


def enrich_batches(
    enricher: Enricher, feed: Feed, records: Iterable[Mapping[str, Any] | Ad] | None = None
) -> Iterator[dict[int, EnrichedAd]]:
    """The batches of `Feed.numbered`, enriched in this process."""
    for batch in feed.numbered(records):
        rejected: Rejected = {}
        enriched = enrich_each(enricher, batch, rejected, MOST_IN_A_ROW)
        feed.reject_failed(rejected)
        yield enriched


@one_thread()
def enrich(
    ads: Iterable[Mapping[str, Any] | Ad],
    *,
    models: str | os.PathLike[str] | None = None,
    region: str = "US",
    images: str | os.PathLike[str] | None = None,
) -> list[EnrichedAd]:
    """The ads masked, with their names and review priority. `images` is their pictures' folder. Nothing is stored."""
    enricher = Enricher(load_key(create=True), region, None if models is None else Path(models))
    batches = enrich_batches(enricher, feed_of_records(Pictures(images)), ads)
    return [without_vector(ad) for batch in batches for ad in batch.values()]


def without_vector(ad: EnrichedAd) -> EnrichedAd:
    """Without what only the link worker reads."""
    return replace(ad, vector=UNSET, photos=UNSET, key_fingerprint=UNSET, style_fingerprint=UNSET)
