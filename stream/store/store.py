"""The SQLite store: the only truth about ads, links, decisions and alerts."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from adwatch.schemas.enriched import EnrichedAd
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.store.ads import Ads
from adwatch.stream.store.clusters import ClusterRows, Outbox
from adwatch.stream.store.database import STORE_FILE, Database, make_private_folder
from adwatch.stream.store.decisions import Decisions
from adwatch.stream.store.identifiers import Identifiers
from adwatch.stream.store.links import Links
from adwatch.stream.store.lists import Lists
from adwatch.stream.store.notices import Notices
from adwatch.stream.store.photos import Photos
from adwatch.stream.store.sealed import SealedOriginals
from adwatch.stream.store.texts import StoredTexts
from adwatch.stream.store.watches import WatchRows

FORMAT = 2
SCHEMA_FILE = Path(__file__).with_name("schema.sql")


class Store:
    """Each attribute reads and writes one subject's tables. Open one with `adwatch.stream.upgrade.open_store`."""

    def __init__(self, state: Path | None, create: bool = False) -> None:
        if state is not None and not self.exists(state):
            if not create:
                raise AdwatchError(f"{state} holds no store. Make one with `adwatch scan FILE --state {state}`")
            make_private_folder(state)
        self.folder = state
        try:
            self.db = db = Database(state and state / STORE_FILE)
            try:
                self._prepare()
            except BaseException:
                db.close()
                raise
        except sqlite3.Error as error:
            raise AdwatchError(f"the store in {state} can't be opened: {error}") from error
        self.transaction, self.snapshot, self.linking_lock = db.transaction, db.snapshot, db.linking_lock
        self.setting, self.set = db.setting, db.set
        self.ads, self.texts, self.identifiers, self.links = Ads(db), StoredTexts(db), Identifiers(db), Links(db)
        self.decisions, self.clusters, self.outbox, self.lists = Decisions(db), ClusterRows(db), Outbox(db), Lists(db)
        self.watches, self.notices, self.sealed = WatchRows(db), Notices(db), SealedOriginals(db)
        self.photos = Photos(db)

    @staticmethod
    def exists(state: Path | None) -> bool:
        return state is not None and (state / STORE_FILE).exists()

    @property
    def format(self) -> int:
        return self.db.value("PRAGMA user_version")

    def _prepare(self) -> None:
        if (found := self.format) > FORMAT:
            raise AdwatchError(
                f"the store in {self.folder} has format {found}, and this adwatch reads up to {FORMAT}. Upgrade adwatch"
            )
        self.db.executescript("PRAGMA page_size = 8192; PRAGMA cache_size = -200000")
        self.db.use_journal("FULL")
        if not found:
            with self.db.turn():
                # Another process may have been making the same store.
                if not self.format:
                    schema = SCHEMA_FILE.read_text()
                    self.db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {FORMAT}; COMMIT;")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def check_key(self, fingerprint: str) -> None:
        """The first key that a store meets is its key for good."""
        if self.setting("key") is None:
            self.db.execute("INSERT OR IGNORE INTO meta VALUES ('key', ?)", (fingerprint,))
        if (own := self.setting("key")) != fingerprint:
            raise AdwatchError(
                f"the store in {self.folder} was made with another key (fingerprint {own}, not {fingerprint}), so no"
                " contact would match. Set ADWATCH_KEY to that key, or use a new state folder"
            )

    def position(self, name: str) -> int | None:
        """Where a source was read up to, as committed with its ads."""
        return self.setting(f"position {name}")

    def set_position(self, name: str, position: int) -> None:
        self.set(f"position {name}", position)

    def labelled_ads(self) -> Iterator[tuple[EnrichedAd, int | None]]:
        """Every ad, with 1 where its cluster's verdict is of interest, and 0 where a dismissal still holds."""
        query = "SELECT number, verdict = 'of_interest' FROM clusters WHERE settled OR verdict = 'of_interest'"
        labels = dict(self.db.execute(query))
        return ((ad.enriched(text), labels.get(ad.cluster)) for ad, text in self.ads.with_texts() if ad.current)
