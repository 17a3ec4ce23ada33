"""Counts what the feed is made of, so that a source that breaks is noticed."""

from collections import Counter
from collections.abc import Collection

from adwatch.models.masking.masker import Masker
from adwatch.models.masking.vocabulary import LANGUAGES, language_of
from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.metrics import EnrichMetrics, start_at_zero

# Each label is a series in Prometheus, and a feed may put anything into `source`.
MOST_SOURCES = 100
LONGEST_SOURCE = 64
NO_SOURCE, OTHER = "none", "other"


class FeedCounts:
    def __init__(self, metrics: EnrichMetrics, masker: Masker) -> None:
        self._metrics, self._masker = metrics, masker
        self._sources: set[str] = set()
        start_at_zero(metrics.by_language, [*LANGUAGES, OTHER])

    def add(self, ads: Collection[EnrichedAd]) -> None:
        metrics = self._metrics
        for language, count in Counter(language_of(ad.body) or OTHER for ad in ads).items():
            metrics.by_language.labels(language).inc(count)
        kinds = Counter((self._label(ad.source), not ad.text, bool(ad.city) and not ad.place) for ad in ads)
        for (source, is_empty, is_unplaced), count in kinds.items():
            metrics.by_source.labels(source).inc(count)
            metrics.without_text.labels(source).inc(count * is_empty)
            metrics.unknown_place.labels(source).inc(count * is_unplaced)
        metrics.with_contact.inc(sum(any(one.type not in ("image", "account") for one in ad.identifiers) for ad in ads))
        metrics.with_name.inc(sum(bool(ad.names) for ad in ads))
        metrics.ads_out.inc(len(ads))

    def add_empty(self, unmasked_source: str | None) -> None:
        """A record that was rejected for having neither text nor title."""
        source = self._label(unmasked_source and self._masker.mask_source(unmasked_source))
        self._metrics.by_source.labels(source).inc()
        self._metrics.without_text.labels(source).inc()

    def _label(self, masked_source: str | None) -> str:
        source = masked_source or NO_SOURCE
        if len(self._sources) < MOST_SOURCES and len(source) <= LONGEST_SOURCE:
            self._sources.add(source)
        return source if source in self._sources else OTHER
