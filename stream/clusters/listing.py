"""Clusters as the command and the library give them."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from adwatch.models.links.judge import DOUBTFUL
from adwatch.schemas.alert import ClusterKind, Level, Person, Verdict
from adwatch.schemas.row import Row
from adwatch.stream.clusters.cluster import Cluster, decode_cluster
from adwatch.stream.clusters.components import SEPARATIONS
from adwatch.stream.store.records import StoredLink, as_seconds, as_time
from adwatch.stream.store.store import Store

MAX_RELATED = 20


class ListedCluster(msgspec.Struct, Row, kw_only=True):
    """`related` has the clusters that may be the same vendor's, the likeliest first. A lone ad stands by its id.
    `watches` are the ids of those that its ads matched."""

    cluster_id: str | None
    ad_ids: list[str]
    people: list[Person]
    level: Level | None
    confidence: float
    priority: float
    kind: ClusterKind
    ad_count: int
    names: list[str]
    unnamed_people: int
    names_in_doubt: list[str]
    cities: list[str]
    first_seen: datetime | None
    last_seen: datetime | None
    verdict: Verdict | None
    related: list[str]
    muted: bool
    watches: list[int]


def list_clusters(store: Store, since: datetime | None = None) -> Iterator[ListedCluster]:
    """Every cluster that has two ads or an alert, the most pressing first. With `since`, those that gained an ad,
    alerted or returned to the queue from then on, which is UTC unless it has a zone."""
    for cluster in map(decode_cluster, store.clusters.listed_states()):
        if since is None or max(cluster.summary.arrived.last or 0, cluster.news_at or 0) >= as_seconds(since):
            yield describe(store, cluster)


def describe(store: Store, cluster: Cluster) -> ListedCluster:
    (kind, _, priority), people, standing = cluster.assess(), cluster.people(), cluster.standing()
    return ListedCluster(
        cluster_id=cluster.id or None,
        ad_ids=store.ads.ids_in(cluster.number),
        people=people,
        level=cluster.level,
        confidence=cluster.confidence,
        priority=priority,
        kind=kind,
        ad_count=cluster.summary.ads,
        names=[person.name for person in people],
        unnamed_people=cluster.unnamed_people,
        names_in_doubt=[person.name for person in cluster.people(in_doubt=True)],
        cities=cluster.cities(),
        first_seen=as_time(cluster.summary.posted.first),
        last_seen=as_time(cluster.summary.posted.last),
        verdict=standing.verdict if standing else None,
        related=list(map(store.clusters.label_of, related_to(store, cluster))),
        muted=bool(standing and standing.muted),
        watches=sorted(cluster.summary.watches),
    )


def related_to(store: Store, cluster: Cluster) -> dict[int, StoredLink]:
    """The clusters that a doubtful link leads to, each with the strongest, but for those that analysts keep apart."""
    related: dict[int, StoredLink] = {}
    for number, link in store.links.doubtful(cluster.number):
        if link.strength >= DOUBTFUL:
            related.setdefault(number, link)
    apart = kept_apart(store, cluster) if related else set()
    return dict([(number, link) for number, link in related.items() if number not in apart][:MAX_RELATED])


def kept_apart(store: Store, cluster: Cluster) -> set[int]:
    """The clusters on the far side of its separations."""
    return store.decisions.clusters_across(
        cluster.number, [one.number for one in cluster.decisions if one.kind in SEPARATIONS]
    )
