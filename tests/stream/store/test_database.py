import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.store import database
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.store import Store


def test_an_old_sqlite_is_refused_with_the_version_that_is_needed(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(AdwatchError, match=r"needs SQLite 3\.34"):
        Store(None)


def test_no_statement_uses_syntax_that_the_oldest_sqlite_lacks():
    newer = re.compile(r"RETURNING|MATERIALIZED|STRICT|DROP COLUMN|(?:RIGHT|FULL) JOIN|IS DISTINCT|->>|unixepoch")
    files = [path for path in Path(database.__file__).parent.iterdir() if path.is_file()]
    assert len(files) > 10
    assert {path.name: found for path in files if (found := newer.findall(path.read_text()))} == {}


def test_the_journal_stays_bounded_and_is_copied_only_while_no_one_can_write(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "JOURNAL_BYTES", 100_000)
    locked = []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(store.db.path, timeout=0)) as other:
                try:
                    other.execute("BEGIN IMMEDIATE")
                    locked.append(False)
                except sqlite3.OperationalError:
                    locked.append(True)

    with Store(tmp_path, create=True) as store:
        assert store.db.value("PRAGMA wal_autocheckpoint") == 0
        store.db.set_trace_callback(try_to_write)
        for number in range(50):
            with store.transaction():
                store.set(str(number), bytes(30_000))
        assert len(locked) > 5 and all(locked)
        assert (tmp_path / "store.sqlite-wal").stat().st_size < 200_000


def test_the_audit_logs_journal_stays_bounded_too(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "JOURNAL_BYTES", 100_000)
    with closing(AuditLog(tmp_path)) as audit:
        for _ in range(200):
            audit.record("ana", "view")
        assert (tmp_path / "audit.sqlite-wal").stat().st_size < 200_000


def test_a_store_that_was_deleted_takes_no_more_writes(store):
    store.db.path.unlink()
    with pytest.raises(AdwatchError, match="deleted or replaced"), store.transaction():
        pass
