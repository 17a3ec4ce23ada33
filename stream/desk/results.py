"""A search's ads, gathered by cluster."""

from collections.abc import Iterator, Sequence
from typing import Any

from adwatch.stream.desk.search import Hits
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.store import IN_LIST, Store, listed


def by_cluster(store: Store, ads: Sequence[int], ranked: bool) -> dict[int, list[int]]:
    """Unless the ads are `ranked` already, alerted clusters come first, by priority."""
    query = f"""
        SELECT ads.number, cluster, iif(level IS NULL, -1, clusters.priority) FROM ads
        LEFT JOIN clusters ON clusters.number = cluster WHERE ads.number {IN_LIST}"""
    rows = {ad: (cluster, priority) for ad, cluster, priority in store.db.execute(query, (listed(ads),))}
    present = [ad for ad in ads if ad in rows]
    groups: dict[int, list[int]] = {}
    for ad in present if ranked else sorted(present, key=lambda ad: -rows[ad][1]):
        groups.setdefault(rows[ad][0], []).append(ad)
    return groups


def lookup_rows(store: Store, found: Sequence[Hits]) -> Iterator[dict[str, Any]]:
    """One row for each cluster or lone ad, as `adwatch lookup` prints it."""
    clusters = Clusters(store)
    ways = {ad: hits.way for hits in reversed(found) for ad in hits.ads}
    ads = list(dict.fromkeys(ad for hits in found for ad in hits.ads))
    for number, matched in by_cluster(store, ads, ranked=any(hits.likeness for hits in found)).items():
        cluster = clusters.counted(number)
        yield {
            "cluster_id": cluster.id or None,
            "ad_ids": store.values("SELECT id FROM ads WHERE cluster = ? AND current ORDER BY number", number),
            "matched_ad_ids": store.values(
                f"SELECT DISTINCT id FROM ads WHERE number {IN_LIST} ORDER BY number", listed(matched)
            ),
            "found_by": list(dict.fromkeys(ways[ad] for ad in matched)),
            "level": cluster.level,
            "people": cluster.persons(),
            "names": [person[0] for person in cluster.people],
            "ad_count": cluster.summary.ads,
            "cities": cluster.cities(),
        }
