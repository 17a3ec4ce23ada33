"""The databases beside the store. They are files of their own, so that writing them never holds up the linker."""

import sqlite3
from pathlib import Path

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.linking.store import BUSY_SECONDS


def connect(path: Path | None, schema: str) -> sqlite3.Connection:
    """Opens a database that only its owner can read, or with None a temporary one."""
    if path and not path.exists():
        path.touch(0o600)
    db = sqlite3.connect(path or "", BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; {schema}")
    except sqlite3.Error as error:
        db.close()
        raise AdwatchError(f"{path} can't be opened: {error}") from error
    return db
