"""Clears removed ads out of the files of the state folder."""

import sqlite3
import time
from contextlib import suppress

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.store.database import BUSY_SECONDS, IN_LIST, Database, listed
from adwatch.stream.store.records import DAY_SECONDS
from adwatch.stream.store.store import Store
from adwatch.stream.store.word_index import WordIndex

# A rewrite holds up linking. One that took longer than this is followed by a rest, so that rewrites take a hundredth
# of the link worker's time, or come once a day.
QUICK_SECONDS = 36
REST_FACTOR = 100
# The link worker must not wait for a backup to end. Its next sweep takes up what is left.
PATIENCE_SECONDS = 5


def has_unscrubbed(store: Store) -> bool:
    return bool(store.db.value("SELECT 1 FROM unscrubbed_texts"))


def scrub(store: Store, patience: float) -> bool:
    """Clears the search index and the journals. Says whether it could; if not, the next call takes up the rest."""
    texts = store.db.values("SELECT number FROM unscrubbed_texts")
    if texts and WordIndex.exists(store):
        with WordIndex(store) as index:
            index.forget(texts)
            if not _empty_journal(index.db, patience):
                return False
    if texts:
        with store.transaction():
            store.db.execute(f"DELETE FROM unscrubbed_texts WHERE number {IN_LIST}", (listed(texts),))
    return _empty_journal(store.db, patience)


def _empty_journal(db: Database, patience: float) -> bool:
    """A journal holds former states of pages, and can't be emptied while someone is reading those."""
    deadline = time.monotonic() + patience
    while not (emptied := db.checkpoint(empty=True)) and time.monotonic() < deadline:
        time.sleep(0.2)
    return emptied


def scrub_fully(store: Store, rewrite: bool) -> None:
    """With `rewrite`, the store's file is also written afresh, while other writers wait."""
    try:
        (_rewrite if rewrite else _scrub_or_fail)(store, BUSY_SECONDS)
    except AdwatchError as error:
        raise AdwatchError(f"{error}. Run the command again") from error


def rewrite_if_due(store: Store) -> None:
    """Writes the store's file afresh if ads have left it since the last time, and the rest after that is over."""
    has_scraps = store.setting("deletions") != store.setting("deletions at last rewrite")
    if has_scraps and time.time() >= (store.setting("no rewrite before") or 0):
        _rewrite(store, PATIENCE_SECONDS)


def _rewrite(store: Store, patience: float) -> None:
    """SQLite zeroes a deleted row, but not the copies that it left behind when it moved that row between pages."""
    deletions = store.setting("deletions")
    # Under a long read, the whole new file would stay in the journal.
    _scrub_or_fail(store, patience)
    start = time.monotonic()
    try:
        with store.db.turn():
            # The draft is a copy of the store, so it belongs in the private folder.
            store.db.execute("PRAGMA temp_store_directory = '{}'".format(str(store.folder or "").replace("'", "''")))
            store.db.execute("VACUUM")
    except sqlite3.Error as error:
        # The part that was written would keep the disk full.
        with suppress(sqlite3.Error):
            store.db.checkpoint(empty=True)
        raise AdwatchError(
            f"the ads are removed, but the store's file could not be written afresh: {error}. That needs free"
            " space of twice its size"
        ) from error
    finally:
        store.db.execute("PRAGMA temp_store_directory = ''")
    _scrub_or_fail(store, patience)
    seconds = time.monotonic() - start
    rest = min(REST_FACTOR * seconds, DAY_SECONDS) if seconds > QUICK_SECONDS else 0
    with store.transaction():
        store.set("deletions at last rewrite", deletions)
        store.set("no rewrite before", int(time.time() + rest))


def _scrub_or_fail(store: Store, patience: float) -> None:
    if not scrub(store, patience):
        raise AdwatchError(
            "the ads are removed, but a long read, such as a backup or training, keeps them in the store's journal"
            " until it ends"
        )
