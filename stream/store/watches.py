"""Analysts' watches, the terms by which each finds ads, and the ads that have matched."""

from collections.abc import Iterable
from typing import NamedTuple

from adwatch.schemas.alert import WatchKind
from adwatch.stream.store.database import IN_LIST, Database, listed
from adwatch.stream.store.records import StoredAd


class Term(NamedTuple):
    """A contact's token, a name's sound, or a phrase's plain words."""

    kind: WatchKind
    text: str


class StoredWatch(NamedTuple):
    number: int
    kind: WatchKind
    label: str
    analyst: str
    made_at: float
    note: str


class WatchHit(NamedTuple):
    ad: int
    watch: int


class WatchRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    @property
    def revision(self) -> int:
        """Rises whenever a watch is added or deleted."""
        return self._db.setting("watches") or 0

    def get(self, numbers: Iterable[int]) -> list[StoredWatch]:
        query = f"SELECT * FROM watches WHERE number {IN_LIST} ORDER BY number"
        return list(map(StoredWatch._make, self._db.rows(query, listed(numbers))))

    def latest(self, most: int = -1, skipped: int = 0) -> list[tuple[StoredWatch, int, float | None]]:
        """The newest first, each with its number of matching ads and the arrival of the last."""
        query = """
            SELECT watches.*, (SELECT count(*) FROM watch_hits WHERE watch = watches.number), (
                SELECT arrived_at FROM ads WHERE number = (SELECT max(ad) FROM watch_hits WHERE watch = watches.number)
            ) FROM watches ORDER BY number DESC LIMIT ? OFFSET ?"""
        return [(StoredWatch._make(row[:-2]), row[-2], row[-1]) for row in self._db.rows(query, most, skipped)]

    def add(self, watch: StoredWatch, terms: Iterable[Term]) -> int:
        number = self._db.execute("INSERT INTO watches VALUES (NULL, ?, ?, ?, ?, ?)", watch[1:]).lastrowid or 0
        self._db.executemany("INSERT OR IGNORE INTO watch_terms VALUES (?, ?, ?)", [(*term, number) for term in terms])
        self._db.set("watches", self.revision + 1)
        return number

    def delete(self, number: int) -> None:
        for table, column in (("watches", "number"), ("watch_terms", "watch"), ("watch_hits", "watch")):
            self._db.execute(f"DELETE FROM {table} WHERE {column} = ?", (number,))
        self._db.set("watches", self.revision + 1)

    def terms_of(self, watch: int) -> set[Term]:
        return set(map(Term._make, self._db.rows("SELECT kind, text FROM watch_terms WHERE watch = ?", watch)))

    def phrases(self) -> list[tuple[str, int]]:
        """Each with its watch."""
        return self._db.rows("SELECT text, watch FROM watch_terms WHERE kind = 'phrase'")

    def among(self, kind: WatchKind, texts: Iterable[str]) -> dict[str, list[int]]:
        """The watches on each of these terms that has any."""
        query = "SELECT text, watch FROM json_each(?) CROSS JOIN watch_terms ON kind = ? AND text = value"
        found: dict[str, list[int]] = {}
        for text, watch in self._db.rows(query, listed(texts), kind):
            found.setdefault(text, []).append(watch)
        return found

    def add_hit(self, ad: StoredAd, watch: int) -> bool:
        """Declines, and says so, where an earlier version of the ad has matched the watch."""
        query = """
            INSERT INTO watch_hits SELECT ?1, ?2 WHERE ?1 = ?4 OR NOT EXISTS (
                SELECT 1 FROM ads CROSS JOIN watch_hits ON ad = number WHERE id = ?3 AND origin = ?4 AND watch = ?2
            )"""
        return bool(self._db.execute(query, (ad.number, watch, ad.id, ad.origin)).rowcount)

    def hits_on(self, ads: Iterable[int]) -> list[WatchHit]:
        query = f"SELECT ad, watch FROM watch_hits WHERE ad {IN_LIST}"
        return list(map(WatchHit._make, self._db.rows(query, listed(ads))))

    def matched_by(self, watch: int, most: int = -1) -> list[int]:
        """Its ads, the newest first."""
        return self._db.values("SELECT ad FROM watch_hits WHERE watch = ? ORDER BY ad DESC LIMIT ?", watch, most)

    def delete_hits_on(self, ads: Iterable[int]) -> None:
        self._db.execute(f"DELETE FROM watch_hits WHERE ad {IN_LIST}", (listed(ads),))
