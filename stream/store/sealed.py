"""Ads' original records, which nothing that runs beside the store can read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from adwatch.stream.store.database import IN_LIST, Database, listed


class SealedAd(NamedTuple):
    """`sealed` is None for an ad that came while nothing was sealed."""

    id: str
    arrived_at: float
    sealed: bytes | None


class SealedOriginals:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, originals: Iterable[tuple[int, bytes]]) -> None:
        """Each by its ad's number. An ad keeps its first."""
        self._db.executemany("INSERT OR IGNORE INTO sealed VALUES (?, ?)", originals)

    def in_cluster(self, cluster: int) -> Iterator[SealedAd]:
        query = "SELECT id, arrived_at, record FROM ads LEFT JOIN sealed ON ad = number WHERE cluster = ?"
        return map(SealedAd._make, self._db.execute(f"{query} ORDER BY number", (cluster,)))

    def delete(self, ads: Iterable[int]) -> None:
        self._db.execute(f"DELETE FROM sealed WHERE ad {IN_LIST}", (listed(ads),))
