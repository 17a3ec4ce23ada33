"""The FAISS index that proposes candidates: exact at first, and mostly approximate once it is large.

It holds one sign bit for each dimension of a rotated style vector. Hamming distances are whole numbers and ties go to
the older text, so exact search gives the same answer whatever the batch size.
"""

from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from adwatch.models.recent import Recent
from adwatch.models.words import Positions
from adwatch.stream.matching.pairing import paired, unpaired

BITS = 1024
NEIGHBOURS = 24
Signs = NDArray[np.uint8]

# The cost of exact search grows with the store, and at this size it is the largest part of linking.
EXACT_TEXTS = 65_536
# Beyond that, between half this many of the latest texts and all of them are still searched exactly.
RECENT_TEXTS = 16_384
LISTS = 1024
# An approximate search reads the nearest lists: as many as hold this many texts if all were of one size, within these
# bounds. The fewest were chosen on generated ads, to give over 95% of exact search's links at ten million texts.
TEXTS_READ = 32_768
LISTS_READ = (32, 96)
TRAINING_TEXTS = 40 * LISTS
TRAINING_ROUNDS = 4
# Lists drawn among this many texts stay. Drawing them again would hold up linking for minutes, in twice the memory.
SETTLED_TEXTS = 500_000
# Most texts are searched for again within this many searches, when their links are reviewed.
REMEMBERED_SEARCHES = 16_384

_NOTHING = BITS + 1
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
        self._found_in_older: Recent[bytes, Positions] = Recent(REMEMBERED_SEARCHES)

    def __len__(self) -> int:
        return len(self._numbers) + (self.older.ntotal if self.older else 0)

    def add(self, numbers: Positions, signs: Signs) -> None:
        """Adds texts that are newer than all it holds."""
        self._recent.add(signs)
        self._numbers = np.append(self._numbers, numbers)

    def search(self, signs: Signs, numbers: Positions | None = None) -> Positions:
        """The nearest texts to each query, nearest first, with 0 where there are too few.

        Where the queries are new texts, given by `numbers`, each also finds those before it. Where not, each may find
        itself, and gets one more.
        """
        distances, rows = self._recent.search(signs, NEIGHBOURS + 1)
        found = [_with_distances(distances, np.append(self._numbers, 0).take(rows))]
        if self.older:
            found.append(np.array(self._found_in_older.get(list(map(bytes, signs)), self._search_older)))
        if numbers is not None:
            found.append(_with_distances(_distances_among(signs), numbers * np.tri(len(signs), k=-1, dtype=bool)))
        return unpaired(np.sort(np.hstack(found), axis=1)[:, : NEIGHBOURS + (numbers is None)])[1]

    def _search_older(self, queries: list[bytes]) -> Positions:
        assert self.older
        self.older.nprobe = int(np.clip(LISTS * TEXTS_READ // max(self.older.ntotal, 1), *LISTS_READ))
        signs = np.frombuffer(b"".join(queries), np.uint8).reshape(len(queries), -1)
        distances, texts = self.older.search(signs, NEIGHBOURS + 1)
        return _with_distances(distances, np.maximum(texts, 0))

    def compact(self) -> bool:
        """Moves all but the latest texts to the approximate part, if there are too many for exact search.

        Each time that part has grown fourfold, its lists are drawn afresh, until they are settled.
        """
        if len(self._numbers) <= (RECENT_TEXTS if self.older else EXACT_TEXTS):
            return False
        numbers, signs, kept = self._numbers, self._recent_signs(), RECENT_TEXTS // 2
        self._refill(numbers[-kept:], signs[-kept:])
        self.first_recent = int(numbers[-kept])
        parts = [(numbers[:-kept], signs[:-kept])]
        if self.older is None or (self.older.ntotal > 4 * self.trained_on and self.trained_on < SETTLED_TEXTS):
            parts += _contents(self.older) if self.older else []
            self.trained_on = sum(len(numbers) for numbers, _ in parts)
            step = max(self.trained_on // TRAINING_TEXTS, 1)
            self.older = _trained(np.concatenate([signs[::step] for _, signs in parts]))
        for numbers, signs in parts:
            self.older.add_with_ids(signs, numbers)
        self._found_in_older.clear()
        return True

    def _recent_signs(self) -> Signs:
        return self._recent.reconstruct_n(0, self._recent.ntotal).reshape(-1, BITS // 8)

    def _refill(self, numbers: Positions, signs: Signs) -> None:
        self._recent.reset()
        self._recent.add(signs)
        self._numbers = numbers


def _with_distances(distances: np.ndarray, texts: Positions) -> Positions:
    return paired(np.where(texts > 0, distances, _NOTHING), texts)


def _distances_among(signs: Signs) -> NDArray[np.int32]:
    distances, codes = np.empty((len(signs), len(signs)), np.int32), faiss.swig_ptr(signs)
    faiss.hammings(codes, codes, *distances.shape, BITS // 8, faiss.swig_ptr(distances))  # type: ignore[attr-defined]
    return distances


def _trained(sample: Signs) -> faiss.IndexBinaryIVF:
    """The lists' centres are floats, with the direction that all texts share taken out. For the same reading, that
    misses about a third fewer links than binary centres do. They are rounded, so scores are exact in any batch."""
    # Each bit as FAISS gives it to the centres.
    points = 2 * np.unpackbits(sample, axis=1, bitorder="little").astype(np.float32) - 1
    mean = points.mean(axis=0)
    points -= np.outer(points @ mean / max(mean @ mean, 1e-9), mean)
    means: Any = faiss.Kmeans(BITS, LISTS, niter=TRAINING_ROUNDS, spherical=True, min_points_per_centroid=1)
    means.train(points)
    centres = faiss.IndexFlatIP(BITS)
    centres.add(np.rint(BITS * means.centroids))
    return faiss.IndexBinaryIVF(faiss.IndexBinaryFromFloat(centres), BITS, LISTS)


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
