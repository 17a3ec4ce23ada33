"""The FAISS index that proposes candidates: exact at first, and mostly approximate once it is large.

It holds one sign bit for each dimension of a rotated style vector. Hamming distances are whole numbers and ties go to
the older text, so exact search gives the same answer whatever the batch size.
"""

from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from adwatch.models.words import Positions

BITS = 1024
Signs = NDArray[np.uint8]

# The cost of exact search grows with the store, and at this size it is the largest part of linking.
EXACT_TEXTS = 65_536
# Beyond that, between half this many of the latest texts and all of them are still searched exactly.
RECENT_TEXTS = 16_384
LISTS = 1024
# An approximate search reads up to about this many older texts, however many there are. In a generated feed, 32 lists
# held the nearest text for 95% of those with a close one, and 80 lists for 98%.
TEXTS_READ = 32_768
LISTS_READ = (16, 96)
TRAINING_TEXTS = 40 * LISTS
TRAINING_ROUNDS = 4

_NOTHING = BITS + 1
_NUMBER_BITS = 40
_HADAMARD = 1 - 2 * (np.bitwise_count(np.arange(32)[:, None] & np.arange(32)) % 2).astype(np.float32)
_FLIPS = np.random.RandomState(0).choice(np.array([-1, 1], np.float32), BITS)


def signs_of(vectors: NDArray[np.int8]) -> Signs:
    """The rotation spreads a sparse vector over all dimensions. Its sums are whole numbers, so it is exact."""
    padded = np.zeros((len(vectors), BITS), np.float32)
    np.multiply(vectors, _FLIPS[: vectors.shape[1]], out=padded[:, : vectors.shape[1]])
    rotated = _HADAMARD @ (padded.reshape(-1, 32) @ _HADAMARD).reshape(-1, 32, 32)
    return np.packbits(rotated.reshape(-1, BITS) > 0, axis=1)


class TextIndex:
    """`older` is the approximate part, whose lists were drawn when it had `trained_on` texts. It has the
    texts before `first_recent`."""

    def __init__(self, older: faiss.IndexBinaryIVF | None = None, trained_on: int = 0, first_recent: int = 1) -> None:
        self._recent = faiss.IndexBinaryFlat(BITS)
        self._numbers = np.empty(0, np.intp)
        self.older, self.trained_on, self.first_recent = older, trained_on, first_recent

    def __len__(self) -> int:
        return len(self._numbers) + (self.older.ntotal if self.older else 0)

    def add(self, numbers: Positions, signs: Signs) -> None:
        """Adds texts that are newer than all it holds."""
        self._recent.add(signs)
        self._numbers = np.append(self._numbers, numbers)

    def search(self, signs: Signs, count: int, numbers: Positions | None = None) -> Positions:
        """The nearest texts to each query, nearest first, with 0 where there are too few.

        Where the queries are new texts, given by `numbers`, each also finds those before it.
        """
        distances, rows = self._recent.search(signs, count)
        found = [(np.where(rows < 0, _NOTHING, distances), np.append(self._numbers, 0).take(rows))]
        if self.older:
            self.older.nprobe = int(np.clip(LISTS * TEXTS_READ // max(self.older.ntotal, 1), *LISTS_READ))
            distances, older = self.older.search(signs, count)
            found.append((np.where(older < 0, _NOTHING, distances), np.maximum(older, 0)))
        if numbers is not None:
            bits = np.unpackbits(signs, axis=1).astype(np.float32) - 0.5
            earlier = np.tri(len(signs), k=-1, dtype=bool)
            found.append((np.where(earlier, BITS // 2 - 2 * (bits @ bits.T), _NOTHING), numbers * earlier))
        keys = np.hstack([distances.astype(np.int64) << _NUMBER_BITS | texts for distances, texts in found])
        return np.sort(keys, axis=1)[:, :count] & ((1 << _NUMBER_BITS) - 1)

    def compact(self) -> bool:
        """Moves all but the latest texts to the approximate part, if there are too many for exact search.

        Each time that part has grown fourfold, its lists are drawn afresh.
        """
        if len(self._numbers) <= (RECENT_TEXTS if self.older else EXACT_TEXTS):
            return False
        numbers, signs, kept = self._numbers, self._recent_signs(), RECENT_TEXTS // 2
        self._refill(numbers[-kept:], signs[-kept:])
        self.first_recent = int(numbers[-kept])
        parts = [(numbers[:-kept], signs[:-kept])]
        if self.older is None or self.older.ntotal > 4 * self.trained_on:
            parts += _contents(self.older) if self.older else []
            self.trained_on = sum(len(numbers) for numbers, _ in parts)
            step = max(self.trained_on // TRAINING_TEXTS, 1)
            self.older = _trained(np.concatenate([signs[::step] for _, signs in parts]))
        for numbers, signs in parts:
            self.older.add_with_ids(signs, numbers)
        return True

    def _recent_signs(self) -> Signs:
        return self._recent.reconstruct_n(0, self._recent.ntotal).reshape(-1, BITS // 8)

    def _refill(self, numbers: Positions, signs: Signs) -> None:
        self._recent.reset()
        self._recent.add(signs)
        self._numbers = numbers


def _trained(sample: Signs) -> faiss.IndexBinaryIVF:
    index: Any = faiss.index_binary_factory(BITS, f"BIVF{LISTS}")
    index.cp.niter, index.cp.min_points_per_centroid = TRAINING_ROUNDS, 1
    index.train(sample)
    return index


def _contents(index: faiss.IndexBinaryIVF) -> list[tuple[Positions, Signs]]:
    lists = index.invlists
    return [
        (
            faiss.rev_swig_ptr(lists.get_ids(at), size).copy(),
            faiss.rev_swig_ptr(lists.get_codes(at), size * index.code_size).reshape(size, -1).copy(),
        )
        for at in range(index.nlist)
        if (size := lists.list_size(at))
    ]
