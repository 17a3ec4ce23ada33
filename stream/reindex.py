"""Brings a store up to other models. Decisions stay as they are."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from adwatch.models.masking.key import Key
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.enrich import Enricher
from adwatch.stream.matching.sketching import sketch_again
from adwatch.stream.store.models import use_link_model
from adwatch.stream.store.records import StoredFindings
from adwatch.stream.store.store import Store
from adwatch.stream.store.word_index import discard_word_index

ADS_AT_ONCE = 512
CLUSTERS_AT_ONCE = 2000


def reindex(store: Store, models: Path | None, advance: Callable[[int], object]) -> None:
    """Finds every ad's names and priority and every text's vector again, in one transaction. Links by text are made
    anew only for another link model than the one that made them. `advance` is told of each batch of texts."""
    # Nothing is masked here, so any key will do.
    enricher = Enricher(Key.random(), models=models)
    with store.transaction():
        last = 0
        while batch := list(store.ads.with_texts(after=last, most=ADS_AT_ONCE)):
            before, last = [ad for ad, _ in batch], batch[-1][0].number
            found = enricher.analyse_again([ad.enriched(text) for ad, text in batch])
            after = zip(before, found, strict=True)
            store.ads.replace(
                before, [replace(ad, priority=new.priority, findings=StoredFindings.of(new)) for ad, new in after]
            )
        link_model = use_link_model(store, models)
        sketch_again(store, enricher.style, store.setting("linked by") != link_model, advance)
        store.set("linked by", link_model)
        numbers = store.clusters.all_numbers()
        for start in range(0, len(numbers), CLUSTERS_AT_ONCE):
            clusters = Reconciler(store)
            clusters.reconcile(numbers[start : start + CLUSTERS_AT_ONCE])
            clusters.save()
    discard_word_index(store)
