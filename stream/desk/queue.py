"""What to review next: alerted clusters, and apart from them, the ads of high priority that have raised no alert."""

from datetime import UTC, date, datetime, time
from typing import Literal, NamedTuple

import msgspec

from adwatch.schemas.alert import ClusterKind, Level
from adwatch.stream.desk.verdicts import Standing, standings_of
from adwatch.stream.linking.cluster import Cluster
from adwatch.stream.linking.clusters import Clusters
from adwatch.stream.linking.store import Store

Status = Literal["open", "of_interest", "not_of_interest", "spam", "all"]
PAGE_ROWS = 50
# The index `ads_of_high_priority` holds the ads from this priority up.
HIGH_PRIORITY = 0.5


class Filters(msgspec.Struct, frozen=True, omit_defaults=True):
    """`open` is all that has no verdict, or has changed since. `city` is any part of a city's name."""

    status: Status = "open"
    level: Level | None = None
    kind: ClusterKind | None = None
    city: str = ""
    since: date | None = None
    until: date | None = None

    @property
    def narrowed(self) -> bool:
        return self != Filters(self.status)

    def parameters(self, page: int) -> dict[str, object]:
        return {
            "status": self.status,
            "level": self.level,
            "kind": self.kind,
            "city": self.city.strip().casefold(),
            "since": self.since and datetime.combine(self.since, time.min, UTC).timestamp(),
            "until": self.until and datetime.combine(self.until, time.max, UTC).timestamp(),
            "rows": PAGE_ROWS + 1,
            "skipped": (page - 1) * PAGE_ROWS,
        }


class Entry(NamedTuple):
    """`ad` is the number of the ad that put a cluster on the list of lone ads."""

    cluster: Cluster
    standing: Standing | None
    ad: int | None = None


class Page(NamedTuple):
    entries: list[Entry]
    more: bool


_STATUSES = {
    "open": "NOT EXISTS (SELECT 1 FROM standings WHERE standings.cluster = {} AND holds)",
    "all": "1",
}
_JUDGED = "EXISTS (SELECT 1 FROM standings WHERE standings.cluster = {} AND verdict = :status)"


class _Places(msgspec.Struct):
    cities: dict[str, msgspec.Raw] = {}


class _Placed(msgspec.Struct):
    summary: _Places


_decode_places = msgspec.msgpack.Decoder(_Placed).decode


def _visits(state: bytes, city: str) -> bool:
    return any(city in place for place in _decode_places(state).summary.cities)


def alerted_clusters(store: Store, filters: Filters, page: int = 1) -> Page:
    """Urgent alerts first, then by priority."""
    store.db.create_function("visits", 2, _visits, deterministic=True)
    query = f"""
        SELECT number FROM clusters INDEXED BY alerted_clusters WHERE level IS NOT NULL
        AND (:level IS NULL OR level = :level) AND (:kind IS NULL OR kind = :kind)
        AND (:since IS NULL OR last_seen >= :since) AND (:until IS NULL OR first_seen <= :until)
        AND (:city = '' OR instr(state, CAST(:city AS BLOB)) AND visits(state, :city))
        AND {_STATUSES.get(filters.status, _JUDGED).format("clusters.number")}
        ORDER BY level = 'urgent' DESC, priority DESC, level DESC, number DESC LIMIT :rows OFFSET :skipped"""
    numbers = [number for (number,) in store.db.execute(query, filters.parameters(page))]
    clusters = list(map(Clusters(store).counted, numbers[:PAGE_ROWS]))
    standings = standings_of(store, clusters)
    return Page([Entry(cluster, standings.get(cluster.number)) for cluster in clusters], len(numbers) > PAGE_ROWS)


def open_counts(store: Store) -> dict[Level, int]:
    """How many alerts wait for review at each level."""
    condition = _STATUSES["open"].format("clusters.number")
    return dict(
        store.db.execute(f"SELECT level, count(*) FROM clusters WHERE level IS NOT NULL AND {condition} GROUP BY 1")
    )


def lone_ads(store: Store, filters: Filters, page: int = 1) -> Page:
    """The highest ad of each cluster that has no alert. Under a verdict it is any priority, the latest first."""
    store.db.create_function("casefold", 1, str.casefold, deterministic=True)
    if filters.status in _STATUSES:
        source, order = f"ads WHERE priority >= {HIGH_PRIORITY}", "priority DESC"
    else:
        source = "verdicts INDEXED BY verdicts_by_decision CROSS JOIN ads USING (cluster) WHERE verdict = :status"
        order = "decision DESC, priority DESC"
    # SQLite lowers ASCII only, and far faster than a call to Python does.
    query = f"""
        SELECT number, cluster FROM {source}
        AND (:city = '' OR instr(iif(length(city) < length(CAST(city AS BLOB)), casefold(city), lower(city)), :city))
        AND (:since IS NULL OR coalesce(posted_at, arrived_at) >= :since)
        AND (:until IS NULL OR coalesce(posted_at, arrived_at) <= :until) AND current
        AND NOT EXISTS (SELECT 1 FROM clusters WHERE clusters.number = cluster AND level IS NOT NULL)
        AND {_STATUSES.get(filters.status, _JUDGED).format("ads.cluster")}
        ORDER BY {order}"""
    highest: dict[int, int] = {}
    for ad, number in store.db.execute(query, filters.parameters(page)):
        highest.setdefault(number, ad)
        if len(highest) > page * PAGE_ROWS:
            break
    numbers = list(highest)[(page - 1) * PAGE_ROWS :]
    clusters = list(map(Clusters(store).counted, numbers[:PAGE_ROWS]))
    standings = standings_of(store, clusters)
    entries = [Entry(cluster, standings.get(cluster.number), highest[cluster.number]) for cluster in clusters]
    return Page(entries, len(numbers) > PAGE_ROWS)
