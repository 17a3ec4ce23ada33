"""The words that the tagger knows. Each has a row in the model's tables, found by the word's hash."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from adwatch.models.names.spelling import readings
from adwatch.models.words import Hashes, Positions, hashes_of

# After the known words come the rows that unknown words share by their ending, and then one row for padding.
ENDING_ROWS = 1024
_BUCKET_BITS = 19
_LAST_KEY = np.iinfo(np.uint32).max

Keys = NDArray[np.uint32]


def keys_of(hashes: Hashes) -> Keys:
    return np.minimum(hashes.astype(np.uint32), _LAST_KEY - 1)


def word_keys(words: Sequence[str]) -> Keys:
    return keys_of(hashes_of(words))


class Lexicon:
    def __init__(self, keys: Keys) -> None:
        """`keys` is sorted, and a key's position is its row."""
        self.keys = keys
        self.padding_row = len(keys) + ENDING_ROWS
        self._closed = np.append(keys, np.uint32(_LAST_KEY))
        sizes = np.bincount(keys >> (32 - _BUCKET_BITS), minlength=2**_BUCKET_BITS)
        self._first_in_bucket = (sizes.cumsum() - sizes).astype(np.int32)
        self.read = lru_cache(20_000)(self._read)

    def rows(self, keys: Keys) -> Positions:
        """Each key's row, or -1. Nine in ten are the first of their bucket, which spares them a binary search."""
        rows = self._first_in_bucket.take(keys >> (32 - _BUCKET_BITS)).astype(np.intp)
        found = self._closed.take(rows)
        behind = np.flatnonzero(found < keys)
        while len(behind):
            rows[behind] += 1
            found[behind] = self._closed.take(rows[behind])
            behind = behind[found[behind] < keys[behind]]
        rows[found != keys] = -1
        return rows

    def _read(self, written: str) -> tuple[str, int]:
        """A distorted word's plain spelling and its row: the first reading that is known, or else the likeliest."""
        options = readings(written)
        rows = self.rows(word_keys(options)).tolist()
        return next(((option, row) for option, row in zip(options, rows, strict=True) if row >= 0), (options[0], -1))
