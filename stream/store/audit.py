"""Who viewed, searched, decided, exported or erased. It holds tokens and numbers, and never a contact."""

import getpass
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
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
]

_SCHEMA = """CREATE TABLE IF NOT EXISTS events (
    at REAL NOT NULL, who TEXT NOT NULL, action TEXT NOT NULL, what TEXT, cluster_id TEXT, decision INTEGER,
    ads INTEGER, tokens TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS ended_sessions (digest TEXT PRIMARY KEY) WITHOUT ROWID"""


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
    ) -> None:
        row = (time.time(), who, action, what, cluster_id, decision, ads, listed(tokens))
        try:
            with self._writing:
                self._db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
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
