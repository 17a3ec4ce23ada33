"""The full-text index over the store's texts. Whoever searches brings it up to date, so the linker pays nothing.

FTS5 keeps a deleted text's words until it next merges, and can erase them at once only from SQLite 3.42. So the index
is cut into shards, and a shard that loses a text is dropped whole and built again.
"""

import re
from collections.abc import Collection, Sequence
from typing import Self

import numpy as np

from adwatch.models.words import SYMBOL, Words
from adwatch.schemas.enriched import PLACEHOLDER, MaskedText
from adwatch.stream.store.database import open_side_file
from adwatch.stream.store.store import Store

FILE = "search.sqlite"
SHARD_TEXTS = 16_384
# One transaction's worth, so that a search never waits long for another's.
STEP_TEXTS = 2048

# `digest` is that of the shard's last text. It tells an index from another store's, as after a restore.
_SCHEMA = "CREATE TABLE IF NOT EXISTS shards (number INTEGER PRIMARY KEY, last_text INTEGER, digest INTEGER)"
_COLUMNS = "words, names, content = '', tokenize = 'ascii', columnsize = 0"
# A flag is two signs, which stay together.
_FLAG = re.compile("([\U0001f1e6-\U0001f1ff])  ([\U0001f1e6-\U0001f1ff])")


def plain_words(texts: Sequence[str]) -> list[str]:
    """Each text as it is both indexed and asked for: plain lower case, no placeholders, and emoji set apart."""
    words = Words([MaskedText(PLACEHOLDER.sub(" ", text)) for text in texts])
    chars = words.folded_chars.copy()
    chars[words.char_offsets[1:] - 1] = ord("\n")
    symbols = np.flatnonzero((words.kinds == SYMBOL) & (chars > 127))
    spaced = np.insert(chars, np.concatenate([symbols, symbols + 1]), ord(" "))
    return _FLAG.sub(r"\1\2", spaced.tobytes().decode("utf-32-le", "replace")).split("\n")[:-1]


def phrase(plain: str) -> str:
    """Plain words as an FTS5 phrase, in which nothing is an operator."""
    return '"{}"'.format(plain.replace('"', " "))


class WordIndex:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.db = open_side_file(store.folder and store.folder / FILE, _SCHEMA)

    @staticmethod
    def exists(store: Store) -> bool:
        return store.folder is not None and (store.folder / FILE).exists()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.db.close()

    def catch_up(self) -> None:
        """Indexes every text that the store has now. In a snapshot, it could bring back a text erased since."""
        assert not self.store.db.in_transaction
        first = self.store.db.value("SELECT min(number) FROM texts") or 0
        last = self.store.db.value("SELECT max(number) FROM texts") or 0
        for last_text, digest in self.db.execute("SELECT last_text, digest FROM shards").fetchall():
            if self.store.db.value("SELECT digest FROM texts WHERE number = ?", last_text) != digest:
                self.forget([last_text])
        for shard in range(first // SHARD_TEXTS, last // SHARD_TEXTS + 1):
            while self._unindexed(shard, last, 1):
                with self.db.transaction():
                    self._add(shard, self._unindexed(shard, last, STEP_TEXTS))

    def forget(self, texts: Collection[int]) -> None:
        with self.db.transaction():
            for shard in {text // SHARD_TEXTS for text in texts}:
                self.db.execute(f"DROP TABLE IF EXISTS shard_{shard}")
                self.db.execute("DELETE FROM shards WHERE number = ?", (shard,))

    def find(self, expression: str, most: int | None) -> list[int]:
        """The texts that match an FTS5 expression, the newest first."""
        found: list[int] = []
        with self.db:
            self.db.execute("BEGIN")
            for (shard,) in self.db.execute("SELECT number FROM shards ORDER BY number DESC").fetchall():
                query = f"SELECT rowid FROM shard_{shard}(?) ORDER BY rowid DESC LIMIT ?"
                found += [text for (text,) in self.db.execute(query, (expression, most - len(found) if most else -1))]
                if len(found) == most:
                    break
        return found

    def _unindexed(self, shard: int, last: int, most: int) -> list[int]:
        (done,) = self.db.execute("SELECT max(last_text) FROM shards WHERE number = ?", (shard,)).fetchone()
        start, end = done + 1 if done else shard * SHARD_TEXTS, min(last, (shard + 1) * SHARD_TEXTS - 1)
        return self.store.db.values("SELECT number FROM texts WHERE number BETWEEN ? AND ? LIMIT ?", start, end, most)

    def _add(self, shard: int, texts: Sequence[int]) -> None:
        with self.store.snapshot():
            stored = self.store.texts.get(texts)
            if not stored:
                return
            ads = sorted(self.store.ads.by_number(self.store.ads.originals(stored).values()), key=lambda ad: ad.text)
            digest = self.store.db.value("SELECT digest FROM texts WHERE number = ?", ads[-1].text)
        words = plain_words([stored[ad.text].body for ad in ads])
        names = plain_words([" ".join(ad.findings.advertised + ad.findings.names) for ad in ads])
        self.db.execute(f"CREATE VIRTUAL TABLE IF NOT EXISTS shard_{shard} USING fts5({_COLUMNS})")
        rows = zip((ad.text for ad in ads), words, names, strict=True)
        self.db.executemany(f"INSERT INTO shard_{shard} (rowid, words, names) VALUES (?, ?, ?)", rows)
        self.db.execute("INSERT OR REPLACE INTO shards VALUES (?, ?, ?)", (shard, ads[-1].text, digest))


def discard_word_index(store: Store) -> None:
    """For when stored texts or their names have changed. Whoever searches next builds it again."""
    if WordIndex.exists(store):
        with WordIndex(store) as index:
            index.forget(index.db.values("SELECT last_text FROM shards"))
            with index.db.turn():
                index.db.execute("VACUUM")
            index.db.checkpoint(empty=True)
