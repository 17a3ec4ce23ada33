"""Analysts' decisions, and the ads that each is about."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from adwatch.stream.store.database import IN_LIST, Database, listed
from adwatch.stream.store.records import Decision, Seen

_decode_seen = msgspec.msgpack.Decoder(Seen).decode


class Covered(NamedTuple):
    ad: int
    decision: int
    side: int


class Decisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _where(self, condition: str, *parameters: object) -> list[Decision]:
        rows = self._db.rows(f"SELECT * FROM decisions WHERE {condition}", *parameters)
        return [replace(Decision(*row[:-1]), seen=row[-1] and _decode_seen(row[-1])) for row in rows]

    def get(self, numbers: Iterable[int]) -> list[Decision]:
        return self._where(f"number {IN_LIST} ORDER BY number", listed(numbers))

    def of_kind(self, kind: str) -> list[Decision]:
        return self._where("kind = ? ORDER BY number", kind)

    def latest(self, most: int, skipped: int) -> list[Decision]:
        return self._where("1 ORDER BY number DESC LIMIT ? OFFSET ?", most, skipped)

    def covering(self, ads: Iterable[int]) -> list[Covered]:
        return list(
            map(Covered._make, self._db.rows(f"SELECT ad, decision, side FROM decided WHERE ad {IN_LIST}", listed(ads)))
        )

    def clusters_under(self, decisions: Iterable[int]) -> set[int]:
        query = f"SELECT DISTINCT cluster FROM decided CROSS JOIN ads ON number = ad WHERE decision {IN_LIST}"
        return set(self._db.values(query, listed(decisions)))

    def clusters_across(self, cluster: int, decisions: Iterable[int]) -> set[int]:
        """The clusters that are on the other side from this one, in any of the decisions."""
        query = f"""
            SELECT DISTINCT decision, side, cluster FROM decided CROSS JOIN ads ON number = ad
            WHERE decision {IN_LIST}"""
        rows = self._db.rows(query, listed(decisions))
        own = {(decision, side) for decision, side, number in rows if number == cluster}
        return {number for decision, side, number in rows if (decision, 1 - side) in own}

    def ends(self, decision: int) -> list[int]:
        """For each side, the ad that was clicked, or else its oldest."""
        query = "SELECT ad FROM decided WHERE decision = ? AND side = ? ORDER BY chosen DESC, ad LIMIT 1"
        return [ad for side in (0, 1) for ad in self._db.values(query, decision, side)]

    def put(self, decision: Decision) -> int:
        """A decision whose number is 0 is new, and is given one."""
        seen = decision.seen and msgspec.msgpack.encode(decision.seen)
        row = (decision.number or None, *msgspec.structs.astuple(decision)[1:-1], seen)
        return self._db.execute("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def cover(self, decision: int, sides: Sequence[Iterable[int]], chosen: Collection[int] = ()) -> None:
        rows = [(ad, decision, side, ad in chosen) for side, ads in enumerate(sides) for ad in ads]
        self._db.executemany("INSERT OR IGNORE INTO decided VALUES (?, ?, ?, ?)", rows)

    def uncover(self, ads: Iterable[int]) -> None:
        self._db.execute(f"DELETE FROM decided WHERE ad {IN_LIST}", (listed(ads),))

    def delete(self, decision: int) -> None:
        self._db.execute("DELETE FROM decisions WHERE number = ?", (decision,))
        self._db.execute("DELETE FROM decided WHERE decision = ?", (decision,))
