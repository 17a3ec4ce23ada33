"""Masked texts, their sketches, and the wording that many posters use."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b

import numpy as np

from adwatch.models.links.grams import Codes
from adwatch.models.links.sketch import TRAITS, Sketches, Traits
from adwatch.models.words import Positions
from adwatch.stream.store.database import IN_LIST, Database, listed
from adwatch.stream.store.records import Text

SKETCHES_AT_ONCE = 8192


def digest_of(title: str, text: str) -> int:
    """Of masked text only, so it needs no key."""
    return int.from_bytes(blake2b(f"{title}\0{text}".encode(), digest_size=8).digest(), signed=True)


class StoredTexts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, numbers: Iterable[int]) -> dict[int, Text]:
        rows = self._db.rows(f"SELECT number, title, text FROM texts WHERE number {IN_LIST}", listed(numbers))
        return {number: Text(title, text) for number, title, text in rows}

    def numbers_of(self, digests: Iterable[int]) -> dict[int, int]:
        return dict(self._db.execute(f"SELECT digest, number FROM texts WHERE digest {IN_LIST}", (listed(digests),)))

    def count(self) -> int:
        return self._db.value("SELECT count(*) FROM texts")

    def numbers_after(self, text: int, most: int) -> list[int]:
        return self._db.values("SELECT number FROM texts WHERE number > ? ORDER BY number LIMIT ?", text, most)

    def add(self, rows: Iterable[tuple[int, int, str, str]]) -> None:
        """Each row has a text's number, digest, title and text."""
        self._db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", rows)

    def delete_unused(self, texts: Iterable[int]) -> list[int]:
        """Deletes those that no ad has, and returns them."""
        query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM ads WHERE text = value)"
        if unused := self._db.values(query, listed(texts)):
            for statement in (
                f"DELETE FROM texts WHERE number {IN_LIST}",
                f"DELETE FROM sketches WHERE text {IN_LIST}",
                "INSERT OR IGNORE INTO unscrubbed_texts SELECT value FROM json_each(?)",
            ):
                self._db.execute(statement, (listed(unused),))
            self._db.set("removals", (self._db.setting("removals") or 0) + 1)
        return unused

    def sketches(self, numbers: Positions) -> Iterator[tuple[Positions, Sketches]]:
        query = f"SELECT text, vector, words, traits FROM sketches WHERE text {IN_LIST} ORDER BY text"
        for start in range(0, len(numbers), SKETCHES_AT_ONCE):
            if rows := self._db.rows(query, listed(numbers[start : start + SKETCHES_AT_ONCE].tolist())):
                texts, vectors, words, traits = zip(*rows, strict=True)
                matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
                yield np.array(texts), Sketches(matrix, list(words), np.frombuffer(b"".join(traits), TRAITS))

    def put_sketches(self, numbers: Positions, sketches: Sketches) -> None:
        rows = zip(numbers.tolist(), map(bytes, sketches.vectors), sketches.words, _each(sketches.traits), strict=True)
        self._db.executemany("INSERT INTO sketches VALUES (?, ?, ?, ?)", rows)

    def put_traits(self, numbers: Positions, traits: Traits) -> None:
        rows = zip(_each(traits), numbers.tolist(), strict=True)
        self._db.executemany("UPDATE sketches SET traits = ? WHERE text = ?", rows)

    def delete_sketches(self) -> None:
        self._db.execute("DELETE FROM sketches")

    def boilerplate_among(self, passages: Codes) -> Codes:
        query = "SELECT gram FROM json_each(?) CROSS JOIN boilerplate ON gram = value"
        return np.array(self._db.values(query, listed(passages.tolist())), np.uint32)

    def add_boilerplate(self, passages: Codes) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO boilerplate SELECT value FROM json_each(?)", (listed(passages.tolist()),)
        )


def _each(traits: Traits) -> list[bytes]:
    data, size = traits.tobytes(), TRAITS.itemsize
    return [data[start : start + size] for start in range(0, len(data), size)]
