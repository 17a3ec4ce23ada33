"""Clears removed ads out of the files of the state folder."""

import sqlite3
import time

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.store.database import BUSY_SECONDS, IN_LIST, listed
from adwatch.stream.store.store import Store
from adwatch.stream.store.word_index import WordIndex


def has_unscrubbed(store: Store) -> bool:
    return bool(store.db.value("SELECT 1 FROM unscrubbed_texts"))


def scrub(store: Store, patience: float) -> bool:
    """Clears the search index and the journals. Says whether it could; if not, the next call takes up the rest."""
    texts = store.db.values("SELECT number FROM unscrubbed_texts")
    if texts and WordIndex.exists(store):
        with WordIndex(store) as index:
            index.forget(texts)
            if not _empty_journal(store, index.db, patience):
                return False
    if texts:
        with store.transaction():
            store.db.execute(f"DELETE FROM unscrubbed_texts WHERE number {IN_LIST}", (listed(texts),))
    return _empty_journal(store, store.db, patience)


def _empty_journal(store: Store, db: sqlite3.Connection, patience: float) -> bool:
    """A journal holds former states of pages, and can't be emptied while someone is reading those."""
    deadline = time.monotonic() + patience
    # A checkpoint keeps writers out while it waits, so it waits a little at a time.
    db.execute("PRAGMA busy_timeout = 1000")
    try:
        while True:
            with store.db.turn():
                busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            if not busy or time.monotonic() > deadline:
                return not busy
            time.sleep(0.2)
    finally:
        db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def scrub_fully(store: Store, rewrite: bool) -> None:
    """With `rewrite`, the store's file is also written afresh, while other writers wait.

    SQLite zeroes a deleted row, but not the copies that it left behind when it moved that row between pages.
    """
    if rewrite:
        try:
            with store.db.turn():
                # The draft is a copy of the store, so it belongs in the private folder.
                store.db.execute("PRAGMA temp_store_directory = '{}'".format(str(store.folder).replace("'", "''")))
                store.db.execute("VACUUM")
        except sqlite3.Error as error:
            raise AdwatchError(
                f"the ads are removed, but the store's file could not be written afresh: {error}. That needs free"
                " space of twice its size. Run the command again"
            ) from error
        finally:
            store.db.execute("PRAGMA temp_store_directory = ''")
    if not scrub(store, BUSY_SECONDS):
        raise AdwatchError(
            "the ads are removed, but a long read, such as a backup or training, keeps them in the store's journal."
            " Run the command again when it has ended"
        )
