"""The second stage: enriched ads become facts, and facts become clusters and alerts.

Each ad is decided from the ads before it, and earlier decisions are reviewed at set counts of ads.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from adwatch.models.links.judge import JOINING
from adwatch.models.links.sketch import sketch
from adwatch.models.style.encoder import load_encoder
from adwatch.schemas.alert import Alert
from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.clusters.reading import LargeClusters
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.clusters.summary import first_name_in
from adwatch.stream.intake import Arrival, take_in
from adwatch.stream.matching.boilerplate import distinctive_texts
from adwatch.stream.matching.hubs import find_hubs
from adwatch.stream.matching.photos import PhotoLinker
from adwatch.stream.matching.schedule import next_review
from adwatch.stream.matching.shared import first_reposted, register
from adwatch.stream.matching.sketching import adopt_models
from adwatch.stream.matching.texts import TextLinker
from adwatch.stream.store.models import judge_of
from adwatch.stream.store.store import Store
from adwatch.stream.store.watches import WatchHit
from adwatch.stream.watching import Watcher


class Linker:
    """Whoever makes one holds the store's linking lock, since each has an index of its own."""

    def __init__(self, store: Store, models: Path | None = None) -> None:
        self.store = store
        self.links_made: Counter[str] = Counter()
        self._encoder, self._watcher = load_encoder(models), Watcher(store)
        self._photos, self._large = PhotoLinker(store), LargeClusters()
        with store.transaction():
            adopt_models(store, models, self._encoder)
            self._texts: TextLinker | None = self._load()

    def link(self, ads: Sequence[EnrichedAd], positions: Mapping[str, int] | None = None) -> list[Alert]:
        """Commits the ads with their links, their alerts and the positions of their sources, or nothing at all."""
        store = self.store
        if self._texts is None:  # The last batch failed.
            self._photos = PhotoLinker(store)
        with store.transaction():
            # Memory is behind the store once texts have been removed, and ahead of it after a failure.
            texts, self._texts = self._texts if self._texts and self._texts.is_current() else None, None
            # The old index is gone by now, so memory never holds two.
            texts = texts or self._load()
            clusters = Reconciler(store, texts.judge, by_arrivals=True, large=self._large)
            for run in take_in(store, ads):
                self._link_run(run, texts, clusters)
                if (last := run[-1].stored.number) == next_review(last - 1):
                    self._review(texts, clusters)
            if late := self._photos.catch_up(ads):
                self._set_hubs_aside(texts, clusters, set(), late)
            clusters.save()
            for name, position in (positions or {}).items():
                store.set_position(name, position)
        self._texts = texts
        return clusters.alerts

    def _link_run(self, run: Sequence[Arrival], texts: TextLinker, clusters: Reconciler) -> None:
        store, by_text = self.store, defaultdict(list)
        if originals := [new for new in run if new.stored.original]:
            sketches = sketch([new.ad for new in originals], self._encoder)
            for link in texts.add(np.array([new.stored.text for new in originals]), sketches):
                by_text[link.ad].append(link)
        reposted = first_reposted(store, (new.stored for new in run))
        distinctive = distinctive_texts(store, reposted, texts.judge.language)
        identified = [self._photos.identify(new.ad, new.stored) if new.ad.photos else new.ad for new in run]
        watches = self._watcher.match(identified)
        for at, (_, ad, replaces, _) in enumerate(run):
            shared, disturbed = register(store, ad, replaces, distinctive)
            if scored := by_text.get(ad.number, []):
                store.links.put(scored)
            links = [*shared, *scored]
            self.links_made.update(link.kind for link in links if link.strength >= JOINING and link.kind != "edit")
            hits = [WatchHit(ad.number, watch) for watch in watches.get(at, ()) if store.watches.add_hit(ad, watch)]
            clusters.reconcile(store.ads.clusters_of(disturbed) if disturbed else (), links, ad, hits)

    def _review(self, texts: TextLinker, clusters: Reconciler) -> None:
        """Learns from the latest texts, sets hubs aside, and judges the links again that may have changed by that."""
        self._set_hubs_aside(texts, clusters, texts.learn())

    def _set_hubs_aside(
        self, texts: TextLinker, clusters: Reconciler, due: set[int], changed: Sequence[int] = ()
    ) -> None:
        """Also judges the texts that are `due` again, and reconciles the ads whose identifiers have `changed`."""
        carriers = find_hubs(self.store, self._encoder)
        judge_again(
            texts, clusters, due | self.store.ads.texts_of(carriers), self.store.ads.clusters_of([*carriers, *changed])
        )

    def _load(self) -> TextLinker:
        return TextLinker(self.store, judge_of(self.store))

    @property
    def indexed_texts(self) -> int:
        return len(self._texts.index) if self._texts else 0


def judge_again(texts: TextLinker, clusters: Reconciler, numbers: Collection[int], disturbed: set[int]) -> None:
    """Replaces the links of these texts, and reconciles what that touches together with the clusters `disturbed`."""
    gained, weakened, lost = texts.judge_again(numbers)
    ads = {ad.number: ad for ad in clusters.store.ads.by_number(end for link in weakened for end in link[:2])}
    # A cluster goes by the strength of a link only where that ties two names.
    lost += [link for link in weakened if first_name_in(ads[link.ad]) != first_name_in(ads[link.other])]
    clusters.reconcile(disturbed | clusters.store.ads.clusters_of(link.ad for link in lost), gained)
