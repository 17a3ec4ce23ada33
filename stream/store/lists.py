"""The queries behind the analyst's lists and searches."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time
from typing import Annotated, Literal

import msgspec

from adwatch.models.places.gazetteer import kilometres
from adwatch.schemas.alert import ClusterKind, Level
from adwatch.schemas.enriched import Identifier, Place
from adwatch.stream.store.database import IN_LIST, Database, listed
from adwatch.stream.store.records import as_seconds

Progress = Literal["open", "of_interest", "not_of_interest", "spam", "muted", "all"]
# The index `ads_of_high_priority` holds the ads from this priority up.
HIGH_PRIORITY = 0.5
# Up to this many ads near a place, reading them all takes under a tenth of a second.
FEW_ADS = 10_000

# One equality, so that the index on verdicts gives the order.
_HAS_VERDICT = "(verdict = iif(:status = 'muted', 'not_of_interest', :status) AND (muted OR :status != 'muted'))"
_HAS_STATUS = f"(:status = 'all' OR :status = 'open' AND NOT coalesce(settled, 0) OR {_HAS_VERDICT})"
_IN_PLACES = "place IN (SELECT value FROM json_each(:places))"
# The plus keeps SQLite from reading every ad of those places.
_IS_NEAR = f"+{_IN_PLACES}"


class Filters(msgspec.Struct, frozen=True, omit_defaults=True):
    """`open` is all that has no verdict, or has changed since. `city` is any part of a city's name.

    With a `centre`, some ad must be from a town within `km` of it.
    `since` and `until` go by the ads' dates. `new_since` keeps what has alerted or returned from then on, and of ads
    with no alert those that have arrived. It is UTC unless it has a zone.
    """

    status: Progress = "open"
    level: Level | None = None
    kind: ClusterKind | None = None
    city: str = ""
    since: date | None = None
    until: date | None = None
    centre: Place | None = None
    km: Annotated[int, msgspec.Meta(ge=0, le=20_000)] = 100
    new_since: datetime | None = None

    @property
    def narrowed(self) -> bool:
        return self != Filters(self.status, km=self.km)

    def parameters(self) -> dict[str, object]:
        return {
            "status": self.status,
            "level": self.level,
            "kind": self.kind,
            "city": self.city.strip().casefold(),
            "since": self.since and datetime.combine(self.since, time.min, UTC).timestamp(),
            "until": self.until and datetime.combine(self.until, time.max, UTC).timestamp(),
            "new_since": self.new_since and as_seconds(self.new_since),
        }


class Lists:
    def __init__(self, db: Database) -> None:
        self._db = db

    def alerted(self, filters: Filters, most: int, skipped: int) -> list[int]:
        """Urgent clusters first, then watched ones, then by priority."""
        parameters = self._parameters(filters) | {"most": most, "skipped": skipped}
        query = f"""
            SELECT number FROM clusters {self._shortest_way(filters, parameters["places"])} AND level IS NOT NULL
            AND (:level IS NULL OR level = :level) AND (:kind IS NULL OR kind = :kind)
            AND (:since IS NULL OR last_seen >= :since) AND (:until IS NULL OR first_seen <= :until)
            AND (:city = '' OR instr(cities, :city)) AND {_HAS_STATUS}
            AND (:places IS NULL OR EXISTS (SELECT 1 FROM ads WHERE cluster = clusters.number AND {_IS_NEAR}))
            AND (:new_since IS NULL OR news_at >= :new_since)
            ORDER BY level = 'urgent' DESC, watched DESC, priority DESC, level DESC, number DESC
            LIMIT :most OFFSET :skipped"""
        return [number for (number,) in self._db.execute(query, parameters)]

    def _shortest_way(self, filters: Filters, places: object) -> str:
        """Going through the alerts in their order ends soon only where many pass the filters."""
        if filters.status not in ("open", "all"):
            return "INDEXED BY judged_clusters WHERE verdict IS NOT NULL"
        if places and not self._db.value(f"SELECT 1 FROM ads WHERE place {IN_LIST} LIMIT 1 OFFSET ?", places, FEW_ADS):
            return f"NOT INDEXED WHERE number IN (SELECT cluster FROM ads WHERE {_IN_PLACES})"
        return "INDEXED BY alerted_clusters WHERE 1"

    def open_counts(self) -> dict[Level, int]:
        """How many alerts wait for review at each level."""
        query = "SELECT level, count(*) FROM clusters WHERE level IS NOT NULL AND NOT settled GROUP BY level"
        return dict(self._db.execute(query))

    def verdict_counts(self, since: float) -> dict[str, int]:
        """How many alerted clusters were given each verdict from then on."""
        query = """
            SELECT verdict, count(*) FROM clusters INDEXED BY judged_clusters
            CROSS JOIN decisions ON decisions.number = decision
            WHERE verdict IS NOT NULL AND level IS NOT NULL AND made_at >= ? GROUP BY verdict"""
        return dict(self._db.rows(query, since))

    def lone(self, filters: Filters, most: int) -> dict[int, int]:
        """The highest ad of each cluster that has no alert. Under a verdict it is of any priority, the latest first."""
        self._db.create_function("casefold", 1, str.casefold, deterministic=True)
        if filters.status in ("open", "all"):
            source = f"ads LEFT JOIN clusters ON clusters.number = cluster WHERE ads.priority >= {HIGH_PRIORITY}"
            order = "ads.priority DESC"
        else:
            source = f"clusters CROSS JOIN ads ON clusters.number = cluster WHERE {_HAS_VERDICT}"
            order = "decision DESC, ads.priority DESC"
        # SQLite lowers ASCII only, and far faster than a call to Python does.
        query = f"""
            SELECT ads.number, cluster FROM {source}
            AND (:city = ''
                OR instr(iif(length(city) < length(CAST(city AS BLOB)), casefold(city), lower(city)), :city))
            AND (:since IS NULL OR coalesce(posted_at, arrived_at) >= :since)
            AND (:until IS NULL OR coalesce(posted_at, arrived_at) <= :until)
            AND (:places IS NULL OR {_IS_NEAR})
            AND (:new_since IS NULL OR arrived_at >= :new_since)
            AND current AND level IS NULL AND {_HAS_STATUS} ORDER BY {order}"""
        highest: dict[int, int] = {}
        for ad, cluster in self._db.execute(query, self._parameters(filters)):
            highest.setdefault(cluster, ad)
            if len(highest) == most:
                break
        return highest

    def _parameters(self, filters: Filters) -> dict[str, object]:
        centre = filters.centre
        near = centre and listed(place.id for place in self.places() if kilometres(centre, place) <= filters.km)
        return filters.parameters() | {"places": near}

    def places(self) -> list[Place]:
        return [Place(*row) for row in self._db.rows("SELECT * FROM places")]

    def has_ads(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM ads"))

    def posters_of(self, token: str, most: int) -> int:
        """How many clusters the latest carriers of a token are in."""
        latest = "SELECT ad FROM carriers WHERE token = ? ORDER BY time DESC, ad DESC LIMIT ?"
        return self._db.value(f"SELECT count(DISTINCT cluster) FROM ads WHERE number IN ({latest})", token, most)

    def states_of(self, ads: Iterable[int]) -> list[bytes]:
        """Of the clusters that these ads are in, but for lone ads."""
        clusters = f"SELECT cluster FROM ads WHERE number {IN_LIST}"
        return self._db.values(f"SELECT state FROM clusters WHERE number IN ({clusters})", listed(ads))

    def starting_with(self, starts: Iterable[str]) -> list[Identifier]:
        """The contacts whose tokens start with any of these hex digits."""
        query = """
            SELECT identifiers.type, token FROM json_each(?)
            CROSS JOIN identifiers ON token BETWEEN value AND value || 'g'"""
        return [Identifier(*row) for row in self._db.rows(query, listed(starts))]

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

    def with_address(self, url: str, most: int) -> list[int]:
        """It reads every ad."""
        return self._newest(most, "url = ?", url)

    def in_city(self, places: Sequence[int], written: str, texts: Sequence[int] | None, most: int) -> list[int]:
        """The ads of these places, or of an unknown town that is written so. With `texts`, only those that have one."""
        if texts is not None:
            return self._newest(most, f"text {IN_LIST} AND +place {IN_LIST}", listed(texts), listed(places))
        known = f"SELECT number FROM ads WHERE place {IN_LIST}"
        unknown = "SELECT number FROM ads WHERE place IS NULL AND city = ? COLLATE NOCASE"
        return self._db.values(f"{known} UNION ALL {unknown} ORDER BY 1 DESC LIMIT ?", listed(places), written, most)

    def named_within(self, name: str, clusters: Iterable[int]) -> list[int]:
        query = f"SELECT ad FROM names CROSS JOIN ads ON number = ad WHERE name = ? AND cluster {IN_LIST}"
        return self._db.values(query, name, listed(clusters))

    def given_the_name(self, name: str) -> list[int]:
        """The ads to which an analyst has added it."""
        query = "SELECT CAST(other AS INTEGER) FROM decisions WHERE kind = 'name' AND subject = ?"
        return self._db.values(query, name)

    def with_own_id(self, written: str, hidden: str, most: int) -> list[int]:
        """The ads that have either for their id within a source. It reads every id."""
        ending = "SELECT id FROM ads INDEXED BY ads_by_id WHERE instr(id, ?1) OR instr(id, ?2)"
        return self._newest(
            most, f"id IN ({ending}) AND id IN (source || ?1, source || ?2)", f":{written}", f":{hidden}"
        )
