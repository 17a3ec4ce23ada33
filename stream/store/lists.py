"""The queries behind the analyst's lists and searches."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time
from typing import Literal

import msgspec

from adwatch.schemas.alert import ClusterKind, Level
from adwatch.stream.store.database import IN_LIST, Database, listed

Progress = Literal["open", "of_interest", "not_of_interest", "spam", "all"]
# The index `ads_of_high_priority` holds the ads from this priority up.
HIGH_PRIORITY = 0.5

_HAS_STATUS = "(:status = 'all' OR :status = 'open' AND NOT coalesce(settled, 0) OR verdict = :status)"


class Filters(msgspec.Struct, frozen=True, omit_defaults=True):
    """`open` is all that has no verdict, or has changed since. `city` is any part of a city's name."""

    status: Progress = "open"
    level: Level | None = None
    kind: ClusterKind | None = None
    city: str = ""
    since: date | None = None
    until: date | None = None

    @property
    def narrowed(self) -> bool:
        return self != Filters(self.status)

    def parameters(self) -> dict[str, object]:
        return {
            "status": self.status,
            "level": self.level,
            "kind": self.kind,
            "city": self.city.strip().casefold(),
            "since": self.since and datetime.combine(self.since, time.min, UTC).timestamp(),
            "until": self.until and datetime.combine(self.until, time.max, UTC).timestamp(),
        }


class Lists:
    def __init__(self, db: Database) -> None:
        self._db = db

    def alerted(self, filters: Filters, most: int, skipped: int) -> list[int]:
        """Urgent clusters first, then by priority."""
        query = f"""
            SELECT number FROM clusters INDEXED BY alerted_clusters WHERE level IS NOT NULL
            AND (:level IS NULL OR level = :level) AND (:kind IS NULL OR kind = :kind)
            AND (:since IS NULL OR last_seen >= :since) AND (:until IS NULL OR first_seen <= :until)
            AND (:city = '' OR instr(cities, :city)) AND {_HAS_STATUS}
            ORDER BY level = 'urgent' DESC, priority DESC, level DESC, number DESC LIMIT :most OFFSET :skipped"""
        rows = self._db.execute(query, filters.parameters() | {"most": most, "skipped": skipped})
        return [number for (number,) in rows]

    def open_counts(self) -> dict[Level, int]:
        """How many alerts wait for review at each level."""
        query = "SELECT level, count(*) FROM clusters WHERE level IS NOT NULL AND NOT settled GROUP BY level"
        return dict(self._db.execute(query))

    def lone(self, filters: Filters, most: int) -> dict[int, int]:
        """The highest ad of each cluster that has no alert. Under a verdict it is of any priority, the latest first."""
        self._db.create_function("casefold", 1, str.casefold, deterministic=True)
        if filters.status in ("open", "all"):
            source = f"ads LEFT JOIN clusters ON clusters.number = cluster WHERE ads.priority >= {HIGH_PRIORITY}"
            order = "ads.priority DESC"
        else:
            source = "clusters CROSS JOIN ads ON clusters.number = cluster WHERE verdict = :status"
            order = "decision DESC, ads.priority DESC"
        # SQLite lowers ASCII only, and far faster than a call to Python does.
        query = f"""
            SELECT ads.number, cluster FROM {source}
            AND (:city = ''
                OR instr(iif(length(city) < length(CAST(city AS BLOB)), casefold(city), lower(city)), :city))
            AND (:since IS NULL OR coalesce(posted_at, arrived_at) >= :since)
            AND (:until IS NULL OR coalesce(posted_at, arrived_at) <= :until)
            AND current AND level IS NULL AND {_HAS_STATUS} ORDER BY {order}"""
        highest: dict[int, int] = {}
        for ad, cluster in self._db.execute(query, filters.parameters()):
            highest.setdefault(cluster, ad)
            if len(highest) == most:
                break
        return highest

    def clusters_and_priorities(self, ads: Iterable[int]) -> dict[int, tuple[int, float]]:
        """Each stored ad's cluster, with that cluster's priority if it has an alert, or else -1."""
        query = f"""
            SELECT ads.number, cluster, iif(level IS NULL, -1, clusters.priority) FROM ads
            LEFT JOIN clusters ON clusters.number = cluster WHERE ads.number {IN_LIST}"""
        return {ad: (cluster, priority) for ad, cluster, priority in self._db.rows(query, listed(ads))}

    def _newest(self, most: int, condition: str, *parameters: object) -> list[int]:
        return self._db.values(
            f"SELECT number FROM ads WHERE {condition} ORDER BY number DESC LIMIT ?", *parameters, most
        )

    def with_tokens(self, tokens: Sequence[str], most: int) -> list[int]:
        return self._newest(most, f"number IN (SELECT ad FROM carriers WHERE token {IN_LIST})", listed(tokens))

    def with_ids(self, ids: Sequence[str], most: int) -> list[int]:
        return self._newest(most, f"id {IN_LIST}", listed(ids))

    def with_texts(self, texts: Sequence[int], most: int) -> list[int]:
        return self._newest(most, f"text {IN_LIST}", listed(texts))

    def with_own_id(self, written: str, hidden: str, most: int) -> list[int]:
        """The ads that have either for their id within a source. It reads every id."""
        ending = "SELECT id FROM ads INDEXED BY ads_by_id WHERE instr(id, ?1) OR instr(id, ?2)"
        return self._newest(
            most, f"id IN ({ending}) AND id IN (source || ?1, source || ?2)", f":{written}", f":{hidden}"
        )
