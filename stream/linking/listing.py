"""The clusters as `adwatch clusters` prints them."""

from collections.abc import Iterator
from typing import Any

from adwatch.stream.linking.cluster import decode_cluster
from adwatch.stream.linking.records import as_time
from adwatch.stream.linking.store import Store


def list_clusters(store: Store) -> Iterator[dict[str, Any]]:
    query = """
        SELECT state, kind, priority FROM clusters WHERE ad_count > 1 OR level IS NOT NULL
        ORDER BY level IS NULL, priority DESC, id"""
    for state, kind, priority in store.db.execute(query):
        cluster = decode_cluster(state)
        yield {
            "cluster_id": cluster.id,
            "ad_ids": store.values("SELECT id FROM ads WHERE cluster = ? AND current ORDER BY number", cluster.number),
            "people": cluster.persons(),
            "level": cluster.level,
            "priority": priority,
            "kind": kind,
            "ad_count": cluster.summary.ads,
            "names": [person[0] for person in cluster.people],
            "cities": cluster.cities(),
            "first_seen": as_time(cluster.summary.posted.first),
            "last_seen": as_time(cluster.summary.posted.last),
        }
