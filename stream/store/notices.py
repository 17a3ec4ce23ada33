"""Notices that wait for each of the addresses to be notified. They are committed together with their alerts."""

import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from adwatch.schemas.alert import Alert, Change, Level
from adwatch.stream.store.database import IN_LIST, Database, listed

_COLUMNS = "pressing, cluster_id, alert_id, level, change, people, ads"


class Notice(NamedTuple):
    """All that may leave for another service. One that is not `pressing` waits for the digest."""

    pressing: bool
    cluster_id: str
    alert_id: str
    level: Level
    change: Change
    people: int
    ads: int


class Notices:
    def __init__(self, db: Database) -> None:
        self._db = db

    def set_addresses(self, addresses: Collection[str]) -> None:
        """Addresses go by keyed digest. A new one takes over what waited for those that are gone."""
        db, given = self._db, listed(addresses)
        for new in set(addresses).difference(db.values("SELECT address FROM addresses")):
            db.execute("INSERT INTO addresses VALUES (?)", (new,))
            left = f"SELECT ?, queued_at, {_COLUMNS} FROM notices WHERE address NOT {IN_LIST}"
            db.execute(f"INSERT OR IGNORE INTO notices {left}", (new, given))
        for table in ("notices", "addresses"):
            db.execute(f"DELETE FROM {table} WHERE address NOT {IN_LIST}", (given,))

    def put(self, alert: Alert) -> None:
        """A cluster's later notice replaces one of the same kind that still waits."""
        if not self._db.value("SELECT 1 FROM addresses"):
            return
        pressing = alert.change == "watch" or alert.level == "urgent"
        is_news = alert.change != "withdrawn" and (alert.level == "lead" or alert.change in ("contact", "place"))
        outdated = alert.merged_from + [alert.cluster_id] * (alert.change == "withdrawn" and alert.level != "lead")
        query = f"DELETE FROM notices WHERE address IN addresses AND pressing = 0 AND cluster_id {IN_LIST}"
        self._db.execute(query, (listed(outdated),))
        if alert.level and (pressing or is_news):
            people = len(alert.people) + alert.unnamed_people
            notice = Notice(
                pressing, alert.cluster_id, alert.alert_id, alert.level, alert.change, people, alert.ad_count
            )
            query = f"""
                INSERT INTO notices SELECT address, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 FROM addresses WHERE 1
                ON CONFLICT (address, pressing, cluster_id) DO UPDATE SET ({_COLUMNS}) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)"""
            self._db.execute(query, (time.time(), *notice))

    def waiting(self, address: str, pressing: bool, most: int = -1) -> list[Notice]:
        """Urgent ones first, then those of the most people."""
        query = f"""
            SELECT {_COLUMNS} FROM notices WHERE address = ? AND pressing = ?
            ORDER BY level = 'urgent' DESC, people DESC, queued_at LIMIT ?"""
        return list(map(Notice._make, self._db.rows(query, address, pressing, most)))

    def digest_begun_at(self, address: str) -> float | None:
        return self._db.value("SELECT min(queued_at) FROM notices WHERE address = ? AND pressing = 0", address)

    def count_due(self, digest_begun_by: float) -> int:
        """Once for each address."""
        return self._db.value("SELECT count(*) FROM notices WHERE pressing OR queued_at <= ?", digest_begun_by)

    def mark_delivered(self, address: str, notices: Iterable[Notice]) -> None:
        """One that was replaced meanwhile stays."""
        query = "DELETE FROM notices WHERE address = ? AND pressing = ? AND cluster_id = ? AND alert_id = ?"
        with self._db.transaction():
            self._db.executemany(query, [(address, *notice[:3]) for notice in notices])
