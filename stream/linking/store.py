"""The SQLite store: the only truth about ads, links, clusters and alerts."""

import fcntl
import os
import sqlite3
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from adwatch.schemas.alert import Alert
from adwatch.schemas.enriched import EnrichedAd, MaskedText, join_body
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.linking.forest import Forest
from adwatch.stream.linking.records import StoredAd, StoredLink

FORMAT = 1
FILE = "store.sqlite"
# Longer than the slowest write by another process, which is the regrouping of a huge cluster.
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


class Store:
    """One connection, for one thread at a time. Other processes may have the same store open."""

    def __init__(self, db: sqlite3.Connection, folder: Path | None) -> None:
        self.db = db
        self.folder = folder

    @staticmethod
    def exists(state: Path | None) -> bool:
        return state is not None and (state / FILE).exists()

    @classmethod
    def open(cls, state: Path | None, key_fingerprint: str | None, create: bool = False) -> Self:
        """Opens the store in `state`, or with None a temporary one. With no fingerprint, the key is not checked."""
        if state is not None and not cls.exists(state):
            if not create:
                raise AdwatchError(f"{state} holds no store. Make one with `adwatch scan FILE --state {state}`")
            make_private_folder(state)
            (state / FILE).touch(0o600)
        try:
            db = sqlite3.connect(
                state / FILE if state else "", BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            store = cls(db, state)
            try:
                store._prepare()
                if key_fingerprint is not None:
                    store.check_key(key_fingerprint)
            except BaseException:
                db.close()
                raise
        except sqlite3.Error as error:
            raise AdwatchError(f"the store in {state} can't be opened: {error}") from error
        return store

    def _prepare(self) -> None:
        found = self.value("PRAGMA user_version")
        if found > FORMAT:
            raise AdwatchError(
                f"the store in {self.folder} has format {found}, and this adwatch reads up to {FORMAT}. Upgrade adwatch"
            )
        self.db.executescript(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            "PRAGMA cache_size = -200000; PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 100000000;"
        )
        if not found:
            schema = Path(__file__).with_name("schema.sql").read_text()
            with self.turn():
                # Another process may have been making the same store.
                if not self.value("PRAGMA user_version"):
                    self.db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {FORMAT}; COMMIT;")

    def check_key(self, fingerprint: str) -> None:
        """The first key that a store meets is its key for good."""
        if self.setting("key") is None:
            self.db.execute("INSERT OR IGNORE INTO meta VALUES ('key', ?)", (fingerprint,))
        if (own := self.setting("key")) != fingerprint:
            raise AdwatchError(
                f"the store in {self.folder} was made with another key (fingerprint {own}, not {fingerprint}), so no"
                " contact would match. Set ADWATCH_KEY to that key, or use a new state folder"
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self.db:
                with self.turn():
                    self.db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.OperationalError as error:
            raise AdwatchError(f"the store in {self.folder} can't be written: {error}") from error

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
    def snapshot(self) -> Iterator[None]:
        """Reads inside it see one state of the store, whatever is written meanwhile."""
        with self.db:
            self.db.execute("BEGIN")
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

    def backup(self, target: Path) -> None:
        """Writes a consistent copy of each database into a new folder, which then works as a state folder."""
        assert self.folder is not None
        if target.exists() and any(target.iterdir()):
            raise AdwatchError(f"{target} is not empty. Give a new folder for the backup")
        make_private_folder(target)
        for source in self.folder.glob("*.sqlite"):
            unfinished = target / f"{source.name}.part"
            unfinished.touch(0o600)
            try:
                with closing(sqlite3.connect(source, BUSY_SECONDS)) as db:
                    db.execute("VACUUM INTO ?", (str(unfinished),))
            except sqlite3.Error as error:
                raise AdwatchError(f"the backup to {target} failed: {error}") from error
            unfinished.rename(target / source.name)

    def value(self, query: str, *parameters: object) -> Any:
        row = self.db.execute(query, parameters).fetchone()
        return row[0] if row else None

    def values(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, parameters)]

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set(self, name: str, value: str | int | bytes) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))

    def position(self, name: str) -> int | None:
        """Where a source was read up to, as committed with its ads."""
        return self.setting(f"position {name}")

    def stored_ads(self, condition: str, *parameters: object) -> list[StoredAd]:
        return list(map(StoredAd.from_row, self.db.execute(f"SELECT * FROM ads WHERE {condition}", parameters)))

    def stored_links(self, condition: str, *parameters: object) -> list[StoredLink]:
        return list(map(StoredLink._make, self.db.execute(f"SELECT * FROM links WHERE {condition}", parameters)))

    def add_links(self, links: Iterable[StoredLink]) -> None:
        self.db.executemany("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?)", links)

    def first_ad(self, text: int) -> tuple[int, int]:
        """The oldest ad that has a text, and its cluster."""
        return self.db.execute("SELECT number, cluster FROM ads WHERE text = ? ORDER BY number", (text,)).fetchone()

    def first_ads(self, texts: Iterable[int]) -> list[StoredAd]:
        """The oldest ad of each text, in the order of the texts' numbers."""
        firsts = "SELECT (SELECT min(number) FROM ads WHERE text = value) FROM json_each(?)"
        return self.stored_ads(f"number IN ({firsts}) ORDER BY text", listed(texts))

    def originals(self, texts: Sequence[int]) -> list[EnrichedAd]:
        """As `first_ads`, with their texts."""
        rows = self.db.execute(
            f"SELECT title, text FROM texts WHERE number {IN_LIST} ORDER BY number", (listed(texts),)
        )
        return [ad.enriched(*row) for ad, row in zip(self.first_ads(texts), rows, strict=True)]

    def boilerplate(self) -> NDArray[np.uint32]:
        return np.array(self.values("SELECT gram FROM boilerplate ORDER BY gram"), np.uint32)

    def bodies(self, texts: Iterable[int]) -> dict[int, MaskedText]:
        rows = self.db.execute(f"SELECT number, title, text FROM texts WHERE number {IN_LIST}", (listed(texts),))
        return {number: join_body(title, text) for number, title, text in rows}

    def unsent_alerts(self) -> list[Alert]:
        rows = self.values("SELECT alert FROM outbox ORDER BY number")
        return [msgspec.json.decode(row, type=Alert) for row in rows]

    def mark_sent(self, alerts: Sequence[Alert]) -> None:
        if alerts:
            with self.transaction():
                self.db.execute(f"DELETE FROM outbox WHERE alert_id {IN_LIST}", (listed(a.alert_id for a in alerts),))

    def _current_ads(self) -> Iterator[tuple[StoredAd, EnrichedAd]]:
        query = "SELECT ads.*, title, texts.text FROM ads JOIN texts ON texts.number = ads.text WHERE current"
        for row in self.db.execute(f"{query} ORDER BY ads.number"):
            stored = StoredAd.from_row(row[:-2])
            yield stored, stored.enriched(*row[-2:])

    def ads(self) -> Iterator[EnrichedAd]:
        """The current version of every ad, masked, in order of arrival."""
        return (ad for _, ad in self._current_ads())

    def labelled_ads(self) -> Iterator[tuple[EnrichedAd, int | None]]:
        """Every ad, with 1 where its cluster's verdict is of interest, and 0 where a dismissal still holds."""
        query = "SELECT cluster, verdict = 'of_interest' FROM standings WHERE holds OR verdict = 'of_interest'"
        labels = dict(self.db.execute(query))
        return ((ad, labels.get(stored.cluster)) for stored, ad in self._current_ads())

    def vendor_ads(self) -> Iterator[tuple[EnrichedAd, str | None]]:
        """Every ad, with a label for the set of ads that contacts connect it to. Hubs connect nothing."""
        vendors = Forest()
        connected = set()
        for link in self.stored_links("exact AND token IS NOT NULL AND kind != 'image'"):
            vendors.join(link.ad, link.other)
            connected |= {link.ad, link.other}
        for stored, ad in self._current_ads():
            yield ad, str(vendors.root(stored.number)) if stored.number in connected else None
