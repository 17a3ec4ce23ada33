"""Ads, with their names, places and tombstones."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from adwatch.schemas.enriched import Place
from adwatch.stream.store.database import IN_LIST, Database, listed
from adwatch.stream.store.records import StoredAd, StoredFindings, Text

decode_findings = msgspec.msgpack.Decoder(StoredFindings).decode
_encode = msgspec.msgpack.Encoder().encode


class Post(NamedTuple):
    """The little that a page reads of every ad of a cluster, which may have tens of thousands."""

    number: int
    text: int
    city: str | None
    place: int | None
    posted_at: float | None
    arrived_at: float
    under_18: bool

    @property
    def where(self) -> str:
        return str(self.place or (self.city or "").casefold())


class Ads:
    # Of the different ads under one id, so many of the latest are tried as the one that an arrival edits.
    NAMESAKES = 4

    def __init__(self, db: Database) -> None:
        self._db = db
        self._places: dict[int, Place] = {}

    def _read(self, row: Sequence[Any]) -> StoredAd:
        place = row[-1]
        if place and place not in self._places:
            self._places[place] = Place(*self._db.rows("SELECT * FROM places WHERE id = ?", place)[0])
        fields: tuple[Any, ...] = (*row[:-2], decode_findings(row[-2]), self._places.get(place))
        return StoredAd(*fields)

    def _where(self, condition: str, *parameters: object) -> list[StoredAd]:
        return list(map(self._read, self._db.rows(f"SELECT * FROM ads WHERE {condition} ORDER BY number", *parameters)))

    def get(self, number: int) -> StoredAd | None:
        rows = self._db.rows("SELECT * FROM ads WHERE number = ?", number)
        return self._read(rows[0]) if rows else None

    def by_number(self, numbers: Iterable[int]) -> list[StoredAd]:
        return self._where(f"number {IN_LIST}", listed(numbers))

    def in_clusters(self, clusters: Iterable[int]) -> list[StoredAd]:
        return self._where(f"cluster {IN_LIST}", listed(clusters))

    def current_with_ids(self, ids: Iterable[str]) -> list[StoredAd]:
        latest = "SELECT number FROM ads own WHERE own.id = value AND current = 1 ORDER BY number DESC"
        each = f"SELECT number FROM json_each(?) CROSS JOIN ads ON number IN ({latest} LIMIT {self.NAMESAKES})"
        return self._where(f"number IN ({each})", listed(ids))

    def originals(self, texts: Iterable[int]) -> dict[int, int]:
        """The oldest ad of each text that is stored."""
        query = "SELECT value, (SELECT min(number) FROM ads WHERE text = value) FROM json_each(?)"
        return {text: ad for text, ad in self._db.execute(query, (listed(texts),)) if ad}

    def latest_of_each_text(self, numbers: Iterable[int], most: int) -> list[int]:
        query = f"SELECT max(number) FROM ads WHERE number {IN_LIST} GROUP BY text ORDER BY 1 DESC LIMIT ?"
        return self._db.values(query, listed(numbers), most)

    def with_texts(self, after: int = 0, most: int = -1) -> Iterator[tuple[StoredAd, Text]]:
        query = "SELECT ads.*, title, texts.text FROM ads CROSS JOIN texts ON texts.number = ads.text"
        for row in self._db.execute(f"{query} WHERE ads.number > ? ORDER BY ads.number LIMIT ?", (after, most)):
            yield self._read(row[:-2]), Text(*row[-2:])

    def posts(self, cluster: int) -> list[Post]:
        query = "SELECT number, text, city, place, posted_at, arrived_at, under_18 FROM ads WHERE cluster = ?"
        return list(map(Post._make, self._db.execute(f"{query} ORDER BY number", (cluster,))))

    def names_by_text(self, cluster: int) -> list[tuple[int, str]]:
        """The names that the first ad of each of a cluster's texts may be advertising."""
        query = "SELECT text, findings, min(number) FROM ads WHERE cluster = ? GROUP BY text"
        return [
            (text, name)
            for text, packed, _ in self._db.rows(query, cluster)
            for name in decode_findings(packed).name_chances
        ]

    def numbers_in(self, cluster: int, latest: int = -1) -> list[int]:
        return self._db.values("SELECT number FROM ads WHERE cluster = ? ORDER BY number DESC LIMIT ?", cluster, latest)

    def ids_in(self, cluster: int) -> list[str]:
        return self._db.values("SELECT id FROM ads WHERE cluster = ? AND current ORDER BY number", cluster)

    def ids_of(self, numbers: Iterable[int]) -> list[str]:
        return self._db.values(f"SELECT DISTINCT id FROM ads WHERE number {IN_LIST} ORDER BY number", listed(numbers))

    def cluster_of(self, ad: int) -> int | None:
        return self._db.value("SELECT cluster FROM ads WHERE number = ?", ad)

    def clusters_of(self, ads: Iterable[int]) -> set[int]:
        return set(self._db.values(f"SELECT cluster FROM ads WHERE number {IN_LIST}", listed(ads)))

    def texts_of(self, ads: Iterable[int]) -> set[int]:
        return set(self._db.values(f"SELECT text FROM ads WHERE number {IN_LIST}", listed(ads)))

    def all_versions(self, numbers: Iterable[int]) -> list[StoredAd]:
        chosen = f"SELECT id, origin FROM ads WHERE number {IN_LIST}"
        return self._where(f"(id, origin) IN ({chosen})", listed(numbers))

    def named(self, name: str) -> list[int]:
        return self._db.values("SELECT ad FROM names WHERE name = ?", name)

    def countries(self) -> list[str]:
        return self._db.values("SELECT code FROM countries")

    def count(self) -> int:
        """Of current versions."""
        return self._db.value("SELECT (SELECT count(*) FROM ads) - (SELECT count(*) FROM ads WHERE NOT current)")

    def count_with_texts(self, texts: Iterable[int]) -> int:
        return self._db.value(f"SELECT count(DISTINCT origin) FROM ads WHERE text {IN_LIST}", listed(texts))

    def arrived_before(self, time: float, most: int) -> list[int]:
        """The oldest ads that arrived before a time, but for those in a cluster of interest."""
        query = """
            SELECT number FROM ads INDEXED BY ads_by_arrival WHERE arrived_at < ?
            AND cluster NOT IN (SELECT number FROM clusters WHERE verdict = 'of_interest')
            ORDER BY arrived_at LIMIT ?"""
        return self._db.values(query, time, most)

    def versions(self, versions: Iterable[str]) -> dict[str, int]:
        """The numbers of those that are stored."""
        return dict(self._db.rows(f"SELECT version, number FROM ads WHERE version {IN_LIST}", listed(versions)))

    def has_tombstones(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM tombstones"))

    def buried(self, digests: Iterable[str]) -> set[str]:
        """Those that have a tombstone."""
        return set(self._db.values(f"SELECT version FROM tombstones WHERE version {IN_LIST}", listed(digests)))

    def bury(self, digests: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", zip(digests))

    def put(self, ads: Sequence[StoredAd]) -> None:
        rows = [(*msgspec.structs.astuple(ad)[:-2], _encode(ad.findings), ad.place and ad.place.id) for ad in ads]
        self._db.executemany(f"INSERT INTO ads VALUES ({', '.join('?' * 18)})", rows)
        places = map(msgspec.structs.astuple, {ad.place for ad in ads if ad.place})
        self._db.executemany("INSERT OR IGNORE INTO places VALUES (?, ?, ?, ?, ?)", places)
        countries = zip({ad.country for ad in ads if ad.country})
        self._db.executemany("INSERT OR IGNORE INTO countries VALUES (?)", countries)
        self._db.executemany("INSERT INTO names VALUES (?, ?)", _names(ads))

    def replace(self, before: Sequence[StoredAd], after: Sequence[StoredAd]) -> None:
        self._db.executemany("DELETE FROM names WHERE name = ? AND ad = ?", _names(before))
        self._db.executemany("DELETE FROM ads WHERE number = ?", zip(ad.number for ad in before))
        self.put(after)

    def make_current(self, numbers: Sequence[int]) -> None:
        """Makes each in turn the current version of its ad."""
        query = f"SELECT number, id, origin, current FROM ads WHERE number {IN_LIST}"
        rows = {row[0]: row for row in self._db.rows(query, listed(numbers))} if numbers else {}
        last = {rows[number][2]: rows[number] for number in numbers}
        query = "UPDATE ads SET current = number = ? WHERE id = ? AND origin = ?"
        self._db.executemany(query, [row[:3] for row in last.values() if not row[3]])

    def move(self, ads: Iterable[StoredAd], cluster: int) -> None:
        moving = [ad for ad in ads if ad.cluster != cluster]
        self._db.executemany("UPDATE ads SET cluster = ? WHERE number = ?", [(cluster, ad.number) for ad in moving])
        for ad in moving:
            ad.cluster = cluster

    def move_cluster(self, number: int, into: int) -> None:
        self._db.execute("UPDATE OR FAIL ads SET cluster = ? WHERE cluster = ?", (into, number))

    def delete(self, ads: Sequence[StoredAd]) -> dict[int, int]:
        """Returns the ad that is now the original of each text whose original went."""
        db = self._db
        self.bury(ad.version for ad in ads)
        db.set("deletions", (db.setting("deletions") or 0) + 1)
        db.execute(f"DELETE FROM ads WHERE number {IN_LIST}", (listed(ad.number for ad in ads),))
        db.executemany("DELETE FROM names WHERE name = ? AND ad = ?", _names(ads))
        # What is left of an ad keeps a current version.
        query = "UPDATE ads SET current = 1 WHERE number = (SELECT max(number) FROM ads WHERE id = ? AND origin = ?)"
        db.executemany(query, [(ad.id, ad.origin) for ad in ads if ad.current])
        query = "DELETE FROM places WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM ads WHERE place = ?1)"
        db.executemany(query, zip({ad.place.id for ad in ads if ad.place}))
        heirs = self.originals({ad.text for ad in ads if ad.original})
        db.execute(f"UPDATE ads SET original = 1 WHERE number {IN_LIST}", (listed(heirs.values()),))
        return heirs


class RunningCount:
    """`Ads.count` for whoever asks often. That reads every ad, and this only the new ones, unless some have gone."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._count, self._last, self._deletions = 0, 0, -1

    def __call__(self) -> int:
        db = self._db
        with db.snapshot():
            if (deletions := db.setting("deletions")) == self._deletions:
                self._count += db.value("SELECT count(*) FROM ads WHERE number > ? AND origin = number", self._last)
            else:
                self._count = Ads(db).count()
            self._last, self._deletions = db.setting("ads") or 0, deletions
        return self._count


def _names(ads: Iterable[StoredAd]) -> list[tuple[str, int]]:
    return [(name, ad.number) for ad in ads for name in ad.findings.name_chances]
