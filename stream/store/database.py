"""One connection to the store's file: its transactions, locks and settings."""

import fcntl
import os
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, Literal

import msgspec

from adwatch.schemas.errors import AdwatchError

DatabaseError = sqlite3.Error

STORE_FILE = "store.sqlite"
# Longer than the slowest write by another process, which is the rebuilding of a huge cluster.
BUSY_SECONDS = 120
# The oldest that was tried, and that of RHEL 9 and Debian 11. It needs the usual JSON and FTS5 extensions.
OLDEST_SQLITE = (3, 34)
# A journal that has grown past this is copied into its database.
JOURNAL_BYTES = 64 * 2**20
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
    """For one thread at a time. Other processes may have the same file open. With no path it is a temporary one.

    A statement that may fail after it has written, such as INSERT OR REPLACE, first copies each page that it changes,
    which triples its cost. A failure rolls the whole transaction back anyway, so frequent ones delete and insert, or
    say OR FAIL.
    """

    def __init__(self, path: Path | None) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise AdwatchError(
                f"adwatch needs SQLite {OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or later, and this Python has"
                f" {sqlite3.sqlite_version}. Use a newer Python, such as the one that `uv python install` gives"
            )
        if path and not path.exists():
            path.touch(0o600)
        super().__init__(path or "", BUSY_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=512)
        self.path, self.folder = path, path and path.parent
        self._file = path and path.stat()
        # Only `checkpoint` does it safely.
        self.execute("PRAGMA wal_autocheckpoint = 0")

    def use_journal(self, synchronous: Literal["FULL", "NORMAL"]) -> None:
        self.executescript(
            f"PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = {JOURNAL_BYTES};"
            f"PRAGMA synchronous = {synchronous}; PRAGMA secure_delete = ON;"
        )

    def check_in_place(self) -> None:
        """SQLite would go on writing a deleted file, and all of it would be lost at the process's end."""
        if self.path and self._file and not (self.path.exists() and os.path.samestat(self.path.stat(), self._file)):
            raise AdwatchError(
                f"{self.path} was deleted or replaced while in use. `adwatch restore` puts a backup there"
            )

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
        self.check_in_place()
        try:
            with self:
                with self.turn():
                    self.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.OperationalError as error:
            raise AdwatchError(f"{self.path or 'the temporary store'} can't be written: {error}") from error
        # The commit stands, and the next one tries again.
        with suppress(sqlite3.OperationalError, FileNotFoundError):
            if self.path and Path(f"{self.path}-wal").stat().st_size > JOURNAL_BYTES:
                self.checkpoint()

    def checkpoint(self, empty: bool = False) -> bool:
        """Copies the journal into the file. `empty` also empties the journal, and says whether readers let it.

        Before 3.51.3, SQLite can corrupt a file whose journal one connection starts anew while another is copying it
        (sqlite.org/wal.html#the_wal_reset_bug). So a second connection holds the write lock meanwhile.
        """
        if self.path is None:
            return True
        with self.turn():
            with closing(Database(self.path)) as guard:
                guard.execute("BEGIN IMMEDIATE")
                _, written, copied = self.rows("PRAGMA wal_checkpoint(PASSIVE)")[0]
            if not empty or copied < written:
                return copied == written
            # This takes the write lock itself, and keeps writers out while it waits for readers.
            self.execute("PRAGMA busy_timeout = 1000")
            try:
                return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside it see one state of the store, whatever is written meanwhile."""
        with self:
            self.execute("BEGIN")
            yield

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Makes this the next writer. SQLite only polls for its lock, which a busy linker would never leave free."""
        if self.path is None:
            yield
            return
        name = "writer.lock" if self.path.name == STORE_FILE else f"{self.path.stem}.lock"
        with _lock_file(self.path.with_name(name)) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def linking_lock(self) -> AbstractContextManager[None]:
        return linking_lock(self.folder) if self.folder else nullcontext()


@contextmanager
def linking_lock(folder: Path) -> Iterator[None]:
    """Held by the one process that may link, reindex or restore. The system frees it if that process dies."""
    with _lock_file(folder / "linker.lock") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AdwatchError(
                f"another link worker, scan or reindex is using {folder}. Only one may at a time"
            ) from None
        yield


def _lock_file(path: Path) -> IO[bytes]:
    return os.fdopen(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600), "wb")


def open_side_file(path: Path | None, schema: str) -> Database:
    """A database beside the store. It is a file of its own, so that writing it never holds up the linker."""
    db = Database(path)
    try:
        db.use_journal("NORMAL")
        db.executescript(schema)
    except sqlite3.Error as error:
        db.close()
        raise AdwatchError(f"{path} can't be opened: {error}") from error
    return db


def is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CORRUPT
