"""A search's ads, gathered by cluster."""

from collections.abc import Iterator, Sequence

import msgspec

from adwatch.stream.clusters.listing import ListedCluster, describe
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.search import Hits, Way
from adwatch.stream.store.store import Store


class FoundCluster(ListedCluster, kw_only=True):
    """A cluster or a lone ad, with those of its ads that a lookup matched, and the ways in which it did."""

    matched_ad_ids: list[str]
    found_by: list[Way]


def by_cluster(store: Store, ads: Sequence[int], ranked: bool) -> dict[int, list[int]]:
    """Unless the ads are `ranked` already, alerted clusters come first, by priority."""
    rows = store.lists.clusters_and_priorities(ads)
    present = [ad for ad in ads if ad in rows]
    groups: dict[int, list[int]] = {}
    for ad in present if ranked else sorted(present, key=lambda ad: -rows[ad][1]):
        groups.setdefault(rows[ad][0], []).append(ad)
    return groups


def found_clusters(store: Store, found: Sequence[Hits]) -> Iterator[FoundCluster]:
    clusters = Clusters(store)
    ways = {ad: hits.way for hits in reversed(found) for ad in hits.ads}
    ads = list(dict.fromkeys(ad for hits in found for ad in hits.ads))
    for number, matched in by_cluster(store, ads, ranked=any(hits.likeness for hits in found)).items():
        yield FoundCluster(
            **msgspec.structs.asdict(describe(store, clusters.get(number))),
            matched_ad_ids=store.ads.ids_of(matched),
            found_by=list(dict.fromkeys(ways[ad] for ad in matched)),
        )
