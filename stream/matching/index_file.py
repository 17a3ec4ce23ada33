"""Keeps the approximate part of the index in a file, so that a restart need not build it. The file may be deleted."""

import secrets
from collections.abc import Sequence
from typing import Any

import faiss
import msgspec
import numpy as np

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.matching.index import TextIndex
from adwatch.stream.store.store import Store

# The file is written again once the index has grown by this share. A restart adds the rest from the store.
STALE_SHARE = 0.05


class Saved(msgspec.Struct):
    """The store's record of the file. A file that it doesn't name is another store's, or from a batch that failed."""

    name: str
    first_recent: int
    trained_on: int


class IndexFile:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._saved_texts = 0

    def load(self) -> TextIndex:
        """It lacks the texts from its `first_recent` on."""
        written, folder = self._store.setting("index"), self._store.folder
        if written and folder and (path := folder / (saved := msgspec.json.decode(written, type=Saved)).name).exists():
            try:
                older: Any = faiss.read_index_binary(str(path))
            except RuntimeError:
                return TextIndex()
            self._saved_texts = older.ntotal
            return TextIndex(older, saved.trained_on, saved.first_recent)
        return TextIndex()

    def save(self, index: TextIndex, only_if_stale: bool = False) -> None:
        folder, older = self._store.folder, index.older
        if not folder or (only_if_stale and older and older.ntotal < (1 + STALE_SHARE) * self._saved_texts):
            return
        discard_index(self._store)
        if older:
            saved = Saved(f"index-{secrets.token_hex(4)}.faiss", index.first_recent, index.trained_on)
            (path := folder / saved.name).touch(0o600)
            try:
                faiss.write_index_binary(older, str(path))
            except RuntimeError as error:
                path.unlink()
                raise AdwatchError(f"{path} can't be written. Is the disk full?") from error
            self._store.set("index", msgspec.json.encode(saved))
            self._saved_texts = older.ntotal


def discard_index(store: Store) -> None:
    store.set("index", None)
    for path in store.folder.glob("index-*.faiss") if store.folder else ():
        path.unlink()


def remove_from_index(store: Store, texts: Sequence[int]) -> None:
    file = IndexFile(store)
    if (index := file.load()).older:
        index.older.remove_ids(faiss.IDSelectorBatch(np.array(texts, np.int64)))
        file.save(index)
