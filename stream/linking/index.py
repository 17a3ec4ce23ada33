"""The FAISS index that proposes candidates: exact at first, and mostly approximate once it is large.

It holds one sign bit for each dimension of a rotated style vector. Hamming distances are whole numbers and ties go to
the older text, so exact search gives the same answer whatever the batch size.
"""

from typing import NamedTuple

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
MOST_LISTS_READ = 96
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


class Filed(NamedTuple):
    """Texts of the approximate part, each with the list whose centre is nearest."""

    numbers: Positions
    signs: Signs
    lists: Positions


class TextIndex:
    def __init__(self) -> None:
        self._recent = faiss.IndexBinaryFlat(BITS)
        self._numbers = np.empty(0, np.intp)
        self._older: faiss.IndexBinaryIVF | None = None
        self.centres: Signs = np.empty((0, BITS // 8), np.uint8)
        self.trained_on = 0

    def __len__(self) -> int:
        return len(self._numbers) + (self._older.ntotal if self._older else 0)

    @property
    def first_exact(self) -> int:
        return int(self._numbers[0]) if self._older and len(self._numbers) else 1

    def add(self, numbers: Positions, signs: Signs) -> None:
        """Adds texts that are newer than all it holds."""
        self._recent.add(signs)
        self._numbers = np.append(self._numbers, numbers)

    def remove(self, numbers: Positions) -> None:
        kept = ~np.isin(self._numbers, numbers)
        self._refill(self._numbers[kept], self._recent_signs()[kept])
        if self._older:
            self._older.remove_ids(faiss.IDSelectorBatch(numbers))

    def replace(self, numbers: Positions, signs: Signs) -> Filed | None:
        recent = np.isin(numbers, self._numbers)
        held = self._recent_signs()
        held[np.searchsorted(self._numbers, numbers[recent])] = signs[recent]
        self._refill(self._numbers, held)
        if not self._older or recent.all():
            return None
        self._older.remove_ids(faiss.IDSelectorBatch(numbers[~recent]))
        return self.file(Filed(numbers[~recent], signs[~recent], _nearest(signs[~recent], self.centres)))

    def search(self, signs: Signs, count: int, numbers: Positions | None = None) -> Positions:
        """The nearest texts to each query, nearest first, with 0 where there are too few.

        Where the queries are new texts, given by `numbers`, each also finds those before it.
        """
        distances, rows = self._recent.search(signs, count)
        found = [(np.where(rows < 0, _NOTHING, distances), np.append(self._numbers, 0).take(rows))]
        if self._older:
            distances, older = self._older.search(signs, count)
            found.append((np.where(older < 0, _NOTHING, distances), np.maximum(older, 0)))
        if numbers is not None:
            bits = np.unpackbits(signs, axis=1).astype(np.float32) - 0.5
            earlier = np.tri(len(signs), k=-1, dtype=bool)
            found.append((np.where(earlier, BITS // 2 - 2 * (bits @ bits.T), _NOTHING), numbers * earlier))
        keys = np.hstack([distances.astype(np.int64) << _NUMBER_BITS | texts for distances, texts in found])
        return np.sort(keys, axis=1)[:, :count] & ((1 << _NUMBER_BITS) - 1)

    def compact(self) -> Filed | None:
        """Files all but the latest texts in the approximate part, once there are too many for exact search.

        Each time that part has grown fourfold, its lists are drawn afresh and all its texts are filed again.
        """
        if len(self._numbers) <= (RECENT_TEXTS if self._older else EXACT_TEXTS):
            return None
        numbers, signs, kept = self._numbers, self._recent_signs(), RECENT_TEXTS // 2
        self._refill(numbers[-kept:], signs[-kept:])
        numbers, signs = numbers[:-kept], signs[:-kept]
        if self._older is None or self._older.ntotal > 4 * self.trained_on:
            if self._older:
                numbers, signs = map(np.concatenate, zip((numbers, signs), *_contents(self._older), strict=True))
            self.restore(_find_centres(signs), len(signs))
        return self.file(Filed(numbers, signs, _nearest(signs, self.centres)))

    def restore(self, centres: Signs, trained_on: int) -> None:
        """Starts an empty approximate part."""
        quantizer = faiss.IndexBinaryFlat(BITS)
        quantizer.add(centres)
        self._older = faiss.IndexBinaryIVF(quantizer, BITS, len(centres))
        self.centres, self.trained_on = centres, trained_on

    def file(self, filed: Filed) -> Filed:
        assert self._older is not None
        numbers, signs, lists = map(np.ascontiguousarray, filed)
        self._older.add_core(len(numbers), *map(faiss.swig_ptr, (signs, numbers, lists)))  # type: ignore[attr-defined]
        self._older.nprobe = min(max(LISTS * TEXTS_READ // self._older.ntotal, 1), MOST_LISTS_READ)
        return filed

    def _recent_signs(self) -> Signs:
        return faiss.vector_to_array(self._recent.xb).reshape(-1, BITS // 8)  # type: ignore[attr-defined]

    def _refill(self, numbers: Positions, signs: Signs) -> None:
        self._recent.reset()
        self._recent.add(signs)
        self._numbers = numbers


def _nearest(signs: Signs, centres: Signs) -> Positions:
    return faiss.knn_hamming(signs, centres, 1)[1][:, 0]


def _find_centres(signs: Signs) -> Signs:
    """k-means by majority vote on the bits. FAISS's own would turn every bit into a float."""
    sample = signs[np.random.RandomState(0).permutation(len(signs))[:TRAINING_TEXTS]]
    centres, bits = sample[:LISTS].copy(), np.unpackbits(sample, axis=1)
    for _ in range(TRAINING_ROUNDS):
        nearest = _nearest(sample, centres)
        order = np.argsort(nearest)
        lists, starts = np.unique(nearest[order], return_index=True)
        for centre, members in zip(lists, np.split(order, starts[1:]), strict=True):
            centres[centre] = np.packbits(bits[members].mean(axis=0) > 0.5)
    return centres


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
