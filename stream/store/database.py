"""One connection to the store's file: its transactions, locks and settings."""

import fcntl
import os
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec

from adwatch.schemas.errors import AdwatchError

DatabaseError = sqlite3.Error

# Longer than the slowest write by another process, which is the rebuilding of a huge cluster.
BUSY_SECONDS = 120
# Binds a whole list, made by `listed`, to one parameter.
IN_LIST = "IN (SELECT value FROM json_each(?))"


def listed(values: Iterable[int | str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def make_private_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if folder.stat().st_mode & stat.S_ISVTX:
        raise AdwatchError(f"{folder} is shared by all users, and can't be made private. Give a folder inside it")
    folder.chmod(0o700)


class Database(sqlite3.Connection):
    """For one thread at a time. Other processes may have the same file open. With no path it is a temporary one."""

    def __init__(self, path: Path | None) -> None:
        if path and not path.exists():
            path.touch(0o600)
        super().__init__(path or "", BUSY_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=512)
        self.folder = path and path.parent

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def values(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(query, parameters)]

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self.execute(query, parameters).fetchall()

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set(self, name: str, value: str | int | bytes | None) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self:
                with self.turn():
                    self.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.OperationalError as error:
            raise AdwatchError(f"the store in {self.folder} can't be written: {error}") from error

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside it see one state of the store, whatever is written meanwhile."""
        with self:
            self.execute("BEGIN")
            yield

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Makes this the next writer. SQLite only polls for its lock, which a busy linker would never leave free."""
        if self.folder is None:
            yield
            return
        with self._lock_file("writer.lock") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    @contextmanager
    def linking_lock(self) -> Iterator[None]:
        """Held by the one process that may link or reindex. The system frees it if that process dies."""
        if self.folder is None:
            yield
            return
        with self._lock_file("linker.lock") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise AdwatchError(
                    f"another link worker, scan or reindex is using {self.folder}. Only one may at a time"
                ) from None
            yield

    def _lock_file(self, name: str) -> IO[bytes]:
        assert self.folder is not None
        return os.fdopen(os.open(self.folder / name, os.O_CREAT | os.O_WRONLY, 0o600), "wb")


def open_side_file(path: Path | None, schema: str) -> Database:
    """A database beside the store. It is a file of its own, so that writing it never holds up the linker."""
    db = Database(path)
    try:
        db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; {schema}")
    except sqlite3.Error as error:
        db.close()
        raise AdwatchError(f"{path} can't be opened: {error}") from error
    return db


def is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CORRUPT
