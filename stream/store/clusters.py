"""Clusters' rows and ids, and the alerts that wait to be sent."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from adwatch.schemas.alert import Alert
from adwatch.stream.store.database import IN_LIST, Database, listed
from adwatch.stream.store.records import ClusterId, ClusterRow

_decode_alert = msgspec.json.Decoder(Alert).decode
_INSERT = f"INSERT INTO clusters VALUES ({', '.join('?' * len(ClusterRow._fields))})"
_ASSIGNED = ", ".join(f"{field} = ?{at}" for at, field in enumerate(ClusterRow._fields[1:], 2))
_UPDATE = f"UPDATE clusters SET {_ASSIGNED} WHERE number = ?1"


class ClusterRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def state(self, number: int) -> bytes | None:
        return self._db.value("SELECT state FROM clusters WHERE number = ?", number)

    def listed_states(self) -> Iterator[bytes]:
        """Of every cluster that has two ads or an alert, the most pressing first."""
        query = "SELECT number FROM clusters WHERE ad_count > 1 OR level IS NOT NULL"
        return filter(
            None,
            map(
                self.state,
                self._db.values(
                    f"{query} ORDER BY level IS NULL, level = 'urgent' DESC, watched DESC, priority DESC, id"
                ),
            ),
        )

    def alerted(self) -> list[int]:
        return self._db.values("SELECT number FROM clusters WHERE level IS NOT NULL")

    def all_numbers(self) -> list[int]:
        return self._db.values("SELECT DISTINCT cluster FROM ads")

    def largest(self) -> int:
        return self._db.value("SELECT max(ad_count) FROM clusters") or 0

    def label_of(self, number: int) -> str:
        """Its id, or for a lone ad the ad's."""
        query = "SELECT coalesce((SELECT id FROM clusters WHERE number = ?1), (SELECT id FROM ads WHERE cluster = ?1))"
        return self._db.value(query, number)

    def put(self, rows: Iterable[ClusterRow]) -> None:
        """An update rewrites only the pages that differ, if the row keeps its size."""
        for row in rows:
            if not self._db.execute(_UPDATE, row).rowcount:
                self._db.execute(_INSERT, row)

    def delete(self, number: int) -> None:
        self._db.execute("DELETE FROM clusters WHERE number = ?", (number,))

    def resolve(self, id: str) -> int | None:
        """The cluster that has this id, or that took it over in a merge."""
        return self._db.value(
            "SELECT cluster FROM cluster_ids JOIN ads ON ads.number = ad WHERE cluster_ids.id = ?", id
        )

    def ids_on(self, ads: Iterable[int]) -> list[ClusterId]:
        rows = self._db.rows(f"SELECT * FROM cluster_ids WHERE ad {IN_LIST} ORDER BY number", listed(ads))
        return [ClusterId(number, id, ad, revision, bool(raised)) for number, id, ad, revision, raised in rows]

    def add_id(self, id: str, ad: int) -> ClusterId | None:
        """None if the id is taken."""
        cursor = self._db.execute("INSERT OR IGNORE INTO cluster_ids VALUES (NULL, ?, ?, 0, 0)", (id, ad))
        return ClusterId(cursor.lastrowid or 0, id, ad) if cursor.rowcount else None

    def count_alert(self, id: ClusterId) -> None:
        query = "UPDATE cluster_ids SET revision = ?, raised = ? WHERE number = ?"
        self._db.execute(query, (id.revision, id.raised, id.number))

    def move_id(self, id: ClusterId, ad: int) -> None:
        self._db.execute("UPDATE cluster_ids SET ad = ? WHERE number = ?", (ad, id.number))

    def delete_ids_on(self, ads: Iterable[int]) -> None:
        self._db.execute(f"DELETE FROM cluster_ids WHERE ad {IN_LIST}", (listed(ads),))


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def unsent(self) -> list[Alert]:
        return list(map(_decode_alert, self._db.values("SELECT alert FROM outbox ORDER BY number")))

    def put(self, alert: Alert) -> None:
        """An alert that is there already keeps its place."""
        query = "INSERT INTO outbox VALUES (NULL, ?, ?) ON CONFLICT (alert_id) DO UPDATE SET alert = excluded.alert"
        self._db.execute(query, (alert.alert_id, msgspec.json.encode(alert)))

    def delete(self, alerts: Iterable[Alert]) -> None:
        self._db.execute(f"DELETE FROM outbox WHERE alert_id {IN_LIST}", (listed(alert.alert_id for alert in alerts),))

    def mark_sent(self, alerts: Sequence[Alert]) -> None:
        if alerts:
            with self._db.transaction():
                self.delete(alerts)
