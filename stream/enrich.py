"""The first stage: a batch of ads in, a batch of enriched ads out. No result depends on an earlier ad."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import MaskedAd, Masker
from adwatch.models.names.tagger import Names, NameTagger
from adwatch.models.risk.scorer import Priority, RiskScorer
from adwatch.models.style.encoder import load_encoder, pack_vectors
from adwatch.models.words import Words
from adwatch.schemas.ad import Ad
from adwatch.schemas.enriched import EnrichedAd

# About 70 MB of findings: most reposts come within this many different texts of the original.
REMEMBERED_TEXTS = 20_000


class Findings(NamedTuple):
    names: Names
    priority: Priority
    vector: bytes


class Enricher:
    def __init__(self, key: Key, region: str = "US", models: Path | None = None) -> None:
        self.key = key
        self.masker = Masker(key, region)
        self.names = NameTagger.load(models)
        self.risk = RiskScorer.load(models)
        self.style = load_encoder(models)
        self._remembered: OrderedDict[tuple[str, bool], Findings] = OrderedDict()

    def enrich(self, ads: Sequence[Ad]) -> list[EnrichedAd]:
        masked = self.masker.mask_all(ads)
        return [self._assemble(ad, found) for ad, found in zip(masked, self._recall(masked), strict=True)]

    def _analyse(self, masked: Sequence[MaskedAd]) -> list[Findings]:
        words = Words([ad.body for ad in masked])
        names = self.names.find(words)
        priorities = self.risk.score(masked, words, names)
        vectors = pack_vectors(self.style.embed(words))
        return list(map(Findings, names, priorities, vectors))

    def _recall(self, masked: Sequence[MaskedAd]) -> list[Findings]:
        """Each ad's findings, with the models run only on texts that are not remembered."""
        keys = [(ad.body, ad.disguised_phone) for ad in masked]
        new = {key: ad for key, ad in zip(keys, masked, strict=True) if key not in self._remembered}
        if new:
            self._remembered.update(zip(new, self._analyse(list(new.values())), strict=True))
        findings = [self._remembered[key] for key in keys]
        for key in keys:
            self._remembered.move_to_end(key)
        while len(self._remembered) > REMEMBERED_TEXTS:
            self._remembered.popitem(last=False)
        return findings

    def _assemble(self, ad: MaskedAd, found: Findings) -> EnrichedAd:
        return EnrichedAd(
            id=ad.id,
            version=ad.version,
            title=ad.title,
            text=ad.text,
            identifiers=ad.identifiers,
            names=found.names.mentions,
            advertised=_without_own_city(found.names.advertised, ad.city),
            under_18=ad.under_18,
            priority=found.priority.score,
            reasons=found.priority.reasons,
            posted_at=ad.posted_at,
            city=ad.city,
            source=ad.source,
            vector=found.vector,
            key_fingerprint=self.key.fingerprint,
            style_fingerprint=self.style.fingerprint,
        )


def _without_own_city(advertised: list[str], city: str | None) -> list[str]:
    """The tagger reads the text alone. Beside another name, that of the ad's own city is the place."""
    if not city or len(advertised) < 2:
        return advertised
    return [name for name in advertised if name != city.partition(",")[0].strip().lower()]
