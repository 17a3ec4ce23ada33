"""Who viewed, searched, decided, exported or erased. It holds tokens and numbers, and never a contact."""

import getpass
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.store.database import listed, open_side_file
from adwatch.stream.store.records import as_time

FILE = "audit.sqlite"
Action = Literal[
    "login",
    "login_refused",
    "logout",
    "view",
    "search",
    "decide",
    "undo",
    "export",
    "erase",
    "expire",
    "watch",
    "unwatch",
    "reveal",
    "reveal_refused",
    "backup",
    "restore",
]

_SCHEMA = """CREATE TABLE IF NOT EXISTS events (
    at REAL NOT NULL, who TEXT NOT NULL, action TEXT NOT NULL, what TEXT, cluster_id TEXT, decision INTEGER,
    ads INTEGER, tokens TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS ended_sessions (digest TEXT PRIMARY KEY) WITHOUT ROWID;
-- The tombstones that the erasure at each time left, so that it can be repeated on a backup once the store is lost.
CREATE TABLE IF NOT EXISTS erased (at REAL, digest TEXT, PRIMARY KEY (at, digest)) WITHOUT ROWID"""


class Event(msgspec.Struct):
    """`what` is a fixed word: the page, the kind of decision or search, or the format of an export. For a reveal it
    is the reason that was given, masked."""

    at: datetime | None
    who: str
    action: Action
    what: str | None
    cluster_id: str | None
    decision: int | None
    ads: int | None
    tokens: list[str]


class AuditLog:
    """Threads may share one."""

    def __init__(self, state: Path | None) -> None:
        self._db = open_side_file(state and state / FILE, _SCHEMA)
        self._writing = threading.Lock()

    def close(self) -> None:
        self._db.close()

    def record(
        self,
        who: str,
        action: Action,
        what: str | None = None,
        *,
        cluster_id: str | None = None,
        decision: int | None = None,
        ads: int | None = None,
        tokens: Sequence[str] = (),
        erased: Iterable[str] = (),
    ) -> None:
        row = (time.time(), who, action, what, cluster_id, decision, ads, listed(tokens))
        try:
            with self._writing, self._db.transaction():
                self._db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
                self._db.executemany("INSERT OR IGNORE INTO erased VALUES (?, ?)", ((row[0], one) for one in erased))
        except sqlite3.Error as error:
            raise AdwatchError(f"the audit log can't be written: {error}") from error

    def end_session(self, who: str, digest: str) -> None:
        """A cookie is good wherever it is copied to, so the server keeps those that were signed out."""
        with self._writing:
            self._db.execute("INSERT OR IGNORE INTO ended_sessions VALUES (?)", (digest,))
        self.record(who, "logout")

    def has_ended(self, digest: str) -> bool:
        with self._writing:
            return bool(self._db.value("SELECT 1 FROM ended_sessions WHERE digest = ?", digest))

    def add_from(self, state: Path) -> bool:
        """Gains the events that another folder's log has besides. False unless that log goes on from this one's end."""
        if not (state / FILE).exists():
            return False
        try:
            with closing(open_side_file(state / FILE, _SCHEMA)) as other, self._db.transaction():
                known = set(self._db.values("SELECT at FROM events"))
                goes_on = not known or bool(other.value("SELECT 1 FROM events WHERE at = ?", max(known)))
                events = (row for row in other.execute("SELECT * FROM events ORDER BY rowid") if row[0] not in known)
                self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", events)
                self._db.executemany("INSERT OR IGNORE INTO erased VALUES (?, ?)", other.rows("SELECT * FROM erased"))
                ended = other.rows("SELECT * FROM ended_sessions")
                self._db.executemany("INSERT OR IGNORE INTO ended_sessions VALUES (?)", ended)
        except (AdwatchError, sqlite3.DatabaseError):
            return False
        return goes_on

    def erased(self) -> list[str]:
        return self._db.values("SELECT digest FROM erased")

    def latest(self) -> float:
        return self._db.value("SELECT max(at) FROM events") or 0

    def erasures_without_digests(self, since: float) -> int:
        """A store of format 1 kept none."""
        query = """
            SELECT count(*) FROM events WHERE action = 'erase' AND ads AND at > ?
            AND at NOT IN (SELECT at FROM erased)"""
        return self._db.value(query, since)

    def events(self, since: float = 0) -> Iterator[Event]:
        rows = self._db.execute("SELECT * FROM events WHERE at >= ? ORDER BY rowid", (since,))
        for at, who, action, what, cluster_id, decision, ads, tokens in rows:
            yield Event(as_time(at), who, action, what, cluster_id, decision, ads, msgspec.json.decode(tokens))


def operator() -> str:
    """Who is running this command."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"
