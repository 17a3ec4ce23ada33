"""Keyed hashes of pictures, and which ads show each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from adwatch.schemas.enriched import HashKind
from adwatch.stream.store.database import IN_LIST, Database, listed

HASHES_AT_ONCE = 50_000


class StoredPhoto(NamedTuple):
    number: int
    token: str
    hash: bytes


class Showing(NamedTuple):
    """An ad's picture, which came with `own_token` and links by `token`. `likeness` is to an earlier copy, or 1."""

    ad: int
    own_token: str
    token: str
    position: int
    photo: int
    likeness: float


class Photos:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, kind: HashKind, token: str, hash: bytes) -> int:
        return self._db.execute("INSERT INTO photos VALUES (NULL, ?, ?, ?)", (kind, token, hash)).lastrowid or 0

    def ever_added(self) -> int:
        return self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'photos'") or 0

    def get(self, numbers: Iterable[int]) -> list[StoredPhoto]:
        query = f"SELECT number, token, hash FROM photos WHERE number {IN_LIST}"
        return list(map(StoredPhoto._make, self._db.rows(query, listed(numbers))))

    def count_with(self, token: str) -> int:
        return self._db.value("SELECT count(*) FROM photos WHERE token = ?", token)

    def hashes(self, kind: HashKind) -> Iterator[tuple[list[int], bytes]]:
        """All of one kind, some at a time: their numbers, and the hashes end to end."""
        query, last = "SELECT number, hash FROM photos WHERE number > ? AND kind = ? ORDER BY number LIMIT ?", 0
        while rows := self._db.rows(query, last, kind, HASHES_AT_ONCE):
            last = rows[-1][0]
            yield [row[0] for row in rows], b"".join(row[1] for row in rows)

    def show(self, showings: Iterable[Showing]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO showings VALUES (?, ?, ?, ?, ?, ?)", showings)

    def shown_in(self, ads: Iterable[int]) -> list[Showing]:
        query = f"SELECT * FROM showings WHERE ad {IN_LIST} ORDER BY ad, position"
        return list(map(Showing._make, self._db.rows(query, listed(ads))))

    def remove(self, ads: Iterable[int]) -> None:
        """Forgets what these ads show, and the hashes that no other ad needs."""
        photos = self._db.values(f"SELECT photo FROM showings WHERE ad {IN_LIST}", gone := listed(ads))
        self._db.execute(f"DELETE FROM showings WHERE ad {IN_LIST}", (gone,))
        unused = "NOT EXISTS (SELECT 1 FROM showings WHERE photo = number)"
        self._db.execute(f"DELETE FROM photos WHERE number {IN_LIST} AND {unused}", (listed(set(photos)),))
