"""Keeps the approximate part of the index in the store, so that a restart reads it and builds nothing."""

import numpy as np

from adwatch.models.links.grams import split
from adwatch.stream.linking.index import BITS, Filed
from adwatch.stream.linking.memory import TextMemory, first_kept
from adwatch.stream.linking.store import Store

AT_ONCE = 16_384


def shelve(store: Store, memory: TextMemory, filed: Filed) -> None:
    """Records the lists of texts that the index has filed. Those in memory are written in full."""
    held = memory.holds(filed.numbers)
    numbers = filed.numbers[held]
    parts = (numbers[start : start + AT_ONCE] for start in range(0, len(numbers), AT_ONCE))
    pointers = (passages for part in parts for passages in split(*memory.pointing_passages(part)))
    rows = zip(numbers.tolist(), filed.lists[held].tolist(), map(bytes, filed.signs[held]), pointers, strict=True)
    store.db.executemany("INSERT OR REPLACE INTO postings VALUES (?, ?, ?, ?)", rows)
    moves = zip(filed.lists[~held].tolist(), filed.numbers[~held].tolist(), strict=True)
    store.db.executemany("UPDATE postings SET list = ? WHERE text = ?", moves)
    store.db.execute("DELETE FROM postings WHERE text < ?", (first_kept(memory.checkpoint),))
    store.set("centres", memory.index.centres.tobytes())
    store.set("centres trained on", memory.index.trained_on)


def unshelve(store: Store, memory: TextMemory, first: int) -> int:
    """Puts the filed texts from `first` on back into the index. Returns the first text that is not filed."""
    if (centres := store.setting("centres")) is None:
        return first
    memory.index.restore(np.frombuffer(centres, np.uint8).reshape(-1, BITS // 8), store.setting("centres trained on"))
    cursor = store.db.execute("SELECT * FROM postings WHERE text >= ? ORDER BY text", (first,))
    while rows := cursor.fetchmany(AT_ONCE):
        texts, lists, signs, pointers = zip(*rows, strict=True)
        numbers, counts = np.array(texts), np.fromiter(map(len, pointers), np.intp) // 4
        memory.index.file(
            Filed(numbers, np.frombuffer(b"".join(signs), np.uint8).reshape(len(rows), -1), np.array(lists))
        )
        memory.point(np.frombuffer(b"".join(pointers), "<u4"), numbers.repeat(counts))
        first = texts[-1] + 1
    return first


def clear_shelf(store: Store) -> None:
    store.db.execute("DELETE FROM postings")
    store.db.execute("DELETE FROM meta WHERE name IN ('centres', 'centres trained on')")
