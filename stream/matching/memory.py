"""The sketches of the texts that are in use. The store has them all, and gives the others as they are needed."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import Grams
from adwatch.models.links.sketch import TRAITS, Sketches, Traits
from adwatch.models.links.wording import Floats
from adwatch.models.style.encoder import Scale, comparable
from adwatch.models.words import Positions

# With more texts at hand than this, all are let go. One of 100 words takes 1.6 kB.
HELD_TEXTS = 200_000
_VECTORS_AT_ONCE = 128

Fetch = Callable[[Positions], Iterable[tuple[Positions, Sketches]]]


class TextMemory:
    """Texts are numbered from 1. Text 0, like any that the store lacks, is empty and resembles nothing."""

    def __init__(self, dimensions: int, scale: Scale, fetch: Fetch) -> None:
        self._dimensions, self._scale, self._fetch = dimensions, scale, fetch
        self.clear()

    def clear(self) -> None:
        # The arrays' pages take up memory only once they are written.
        self._slots = np.zeros(1 << 16, np.int32)
        self._vectors = np.zeros((2 * HELD_TEXTS, self._dimensions), np.int8)
        self._norms = np.zeros(2 * HELD_TEXTS)
        self._traits = np.zeros(2 * HELD_TEXTS, TRAITS)
        self._words = [b""]

    def trim(self) -> None:
        """Call it while the store has all that memory has."""
        if len(self._words) > HELD_TEXTS:
            self.clear()

    def put(self, numbers: Positions, sketches: Sketches) -> None:
        slots = slice(len(self._words), len(self._words) + len(numbers))
        if (last := int(numbers.max())) >= len(self._slots):
            self._slots = np.append(self._slots, np.zeros(last + 1, np.int32))
        self._slots[numbers] = np.arange(slots.start, slots.stop)
        self._vectors[slots], self._traits[slots] = sketches.vectors, sketches.traits
        floats = sketches.vectors.astype(np.float32)
        self._norms[slots] = np.sqrt(np.einsum("td,td->t", floats, floats))
        self._words += sketches.words

    def _find(self, numbers: Positions) -> NDArray[np.int32]:
        slots = self._slots.take(numbers, mode="clip") * (numbers < len(self._slots))
        if len(missing := numbers[(slots == 0) & (numbers > 0)]):
            for found, sketches in self._fetch(np.unique(missing)):
                self.put(found, sketches)
            slots = self._slots.take(numbers, mode="clip") * (numbers < len(self._slots))
        return slots

    def sketches(self, numbers: Positions) -> Sketches:
        slots = self._find(numbers)
        return Sketches(self._vectors[slots], self.words(numbers), self._traits.take(slots))

    def words(self, numbers: Positions) -> list[bytes]:
        return list(map(self._words.__getitem__, self._find(numbers).tolist()))

    def grams(self, numbers: Positions) -> Grams:
        return Grams(self.words(numbers))

    def traits(self, numbers: Positions) -> Traits:
        return self._traits.take(self._find(numbers))

    def set_words(self, numbers: Positions, words: Iterable[bytes]) -> None:
        for slot, coded in zip(self._find(numbers).tolist(), words, strict=True):
            self._words[slot] = coded

    def set_density(self, numbers: Positions, cosines: Floats) -> None:
        self._traits["density"][self._find(numbers)] = cosines

    def cosines(self, numbers: Positions, others: Positions) -> Floats:
        """Each text's cosine with each text in its row of `others`. The dot products are exact."""
        slots, other_slots = self._find(numbers), self._find(others)
        cosines = np.zeros(others.shape)
        rows = np.flatnonzero(other_slots.any(axis=1))
        slots, other_slots = slots[rows], other_slots[rows]
        # No sum passes 2**24, so floats hold it. A few rows at a time stay in the processor's cache.
        dots, step = np.empty(other_slots.shape, np.float32), _VECTORS_AT_ONCE // others.shape[1]
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            np.vecdot(self._floats(other_slots[part]), self._floats(slots[part, None]), out=dots[part])
        norms = self._norms[slots, None] * self._norms[other_slots]
        cosines[rows] = (other_slots > 0) * comparable(dots / np.maximum(norms, 1), self._scale)
        return cosines

    def _floats(self, slots: NDArray[np.int32]) -> Floats:
        return self._vectors.take(slots, axis=0).astype(np.float32)
