"""The latest texts' sketches, in memory, with statistics and indexes over them. All follows from the store."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.features import Floats
from adwatch.models.links.grams import PASSAGE, Codes, Grams, among
from adwatch.models.links.language import Language
from adwatch.models.links.rarity import WINDOW_TEXTS, Rarity
from adwatch.models.links.sketch import TRAITS, Sketches
from adwatch.models.style.encoder import Encoder
from adwatch.models.words import Positions
from adwatch.stream.linking.index import TextIndex

# This bounds memory. Older texts still link by identifiers and as exact reposts.
CAPACITY = 1 << 20
# With more texts at hand than this, the older ones are let go, to be fetched again as searches find them.
HELD_TEXTS = 400_000
# Statistics refresh when the number of texts reaches a checkpoint, so that batch sizes decide nothing.
FIRST_CHECKPOINT = 16
CHECKPOINT_TEXTS = 256
# When memory is full, the oldest texts leave this many at a time.
EVICTED_TEXTS = 16_384

# One passage n-gram in sixteen points to the latest text that had it.
_SAMPLED_BELOW = 1 << 28
_POINTER_BITS = 23

Fetch = Callable[[Positions], Iterable[tuple[Positions, Sketches]]]


def next_checkpoint(texts: int) -> int:
    if texts >= CHECKPOINT_TEXTS:
        return texts - texts % CHECKPOINT_TEXTS + CHECKPOINT_TEXTS
    return max(1 << texts.bit_length(), FIRST_CHECKPOINT)


def last_checkpoint(texts: int) -> int:
    if texts >= CHECKPOINT_TEXTS:
        return texts - texts % CHECKPOINT_TEXTS
    return 1 << (texts.bit_length() - 1) if texts >= FIRST_CHECKPOINT else 0


def first_kept(texts: int) -> int:
    """The oldest text in memory after `texts` have come."""
    return max((last_checkpoint(texts) // EVICTED_TEXTS + 1) * EVICTED_TEXTS - CAPACITY, 0) + 1


def _sampled(passages: Codes) -> Positions:
    return np.flatnonzero(passages < _SAMPLED_BELOW)


class TextMemory:
    """Texts are numbered from 1. Their arrays are rings, whose pages take up memory only once they are written.

    After a restart it holds the latest texts only, and gets older ones from `fetch` as searches find them.
    """

    def __init__(self, encoder: Encoder, language: Language, fetch: Fetch) -> None:
        self._fetch = fetch
        self.encoder = encoder
        self.words: dict[int, bytes] = {}
        self.index = TextIndex()
        self.rarity = Rarity(language)
        self.checkpoint = 0
        self._vectors = np.zeros((CAPACITY, encoder.dimensions), np.int8)
        self._numbers = np.zeros(CAPACITY, np.intp)
        self._norms = np.zeros(CAPACITY)
        self._traits = np.zeros(CAPACITY, TRAITS)
        self._pointers = np.zeros(1 << _POINTER_BITS, np.int64)

    def put(self, numbers: Positions, sketches: Sketches) -> None:
        slots = numbers % CAPACITY
        self._numbers[slots] = numbers
        self._vectors[slots], self._traits[slots] = sketches.vectors, sketches.traits
        floats = sketches.vectors.astype(np.float32)
        self._norms[slots] = np.sqrt(np.einsum("td,td->t", floats, floats))
        self.words.update(zip(numbers.tolist(), sketches.words, strict=True))

    def holds(self, numbers: Positions) -> NDArray[np.bool_]:
        return self._numbers.take(numbers % CAPACITY) == numbers

    def recall(self, numbers: Positions) -> None:
        """Fetches those of the texts that are not at hand, unless they are too old to keep."""
        missing = numbers[~self.holds(numbers) & (numbers >= first_kept(self.checkpoint))]
        if len(missing):
            for found, sketches in self._fetch(np.unique(missing)):
                self.put(found, sketches)

    def remove(self, numbers: Positions) -> None:
        self.index.remove(numbers)
        self._let_go(numbers)

    def _let_go(self, numbers: Positions) -> None:
        self._numbers[numbers[self.holds(numbers)] % CAPACITY] = 0
        for number in numbers.tolist():
            self.words.pop(number, None)

    def grams(self, numbers: Positions) -> Grams:
        return Grams([self.words.get(number, b"") for number in numbers.tolist()])

    def traits(self, numbers: Positions) -> NDArray[np.void]:
        return self._traits.take(numbers % CAPACITY)

    def note_density(self, numbers: Positions, cosines: Floats) -> None:
        self._traits["density"][numbers % CAPACITY] = cosines

    def cosines(self, numbers: Positions, others: Positions) -> Floats:
        """Each text's cosine with each text in its row of `others`, and 0 for text 0. The dot products are exact."""
        slots, other_slots = numbers % CAPACITY, others % CAPACITY
        dots = np.einsum("tkd,td->tk", self._vectors[other_slots], self._vectors[slots], dtype=np.int32)
        norms = self._norms[slots, None] * self._norms[other_slots]
        return (others > 0) * self.encoder.comparable(dots / np.maximum(norms, 1))

    def all_cosines(self, numbers: Positions) -> Floats:
        return self.cosines_among(self._vectors[numbers % CAPACITY])

    def cosines_among(self, vectors: NDArray[np.int8]) -> Floats:
        floats = vectors.astype(np.float32)
        dots = (floats @ floats.T).astype(float)
        return self.encoder.comparable(dots / np.maximum(np.sqrt(np.outer(dots.diagonal(), dots.diagonal())), 1))

    def without_passages(self, numbers: Positions, passages: Codes) -> Positions:
        """Those of the texts that are stored and have none of these sorted passage n-grams."""
        self.recall(numbers)
        grams = self.grams(numbers := numbers[self.holds(numbers)])
        return numbers[grams.total(np.flatnonzero(among(grams[PASSAGE], passages))) == 0]

    def refresh(self, numbers: Positions, grams: Grams) -> None:
        """Takes the texts from the last checkpoint to the next into the statistics."""
        checkpoint = int(numbers[-1])
        self.rarity.add(numbers, grams)
        self._point_from(numbers, grams)
        if (kept := first_kept(checkpoint)) > (before := first_kept(self.checkpoint)):
            self.remove(np.arange(before, kept))
        self.checkpoint = checkpoint
        if len(self.words) > HELD_TEXTS:
            self._let_go(self._numbers[(self._numbers > 0) & (self._numbers < self._first_needed())])

    def resume(self, checkpoint: int) -> None:
        """Builds the statistics at a checkpoint, in a memory that has none yet."""
        self.checkpoint = checkpoint
        for numbers, grams in self._point_afresh():
            if numbers[0] > checkpoint - WINDOW_TEXTS:
                self.rarity.add(numbers, grams)

    def revise(self, changed: Positions) -> None:
        """Leaves the statistics as a restart would build them, after some texts' words have changed."""
        self.rarity.revise(changed, self.grams)
        deque(self._point_afresh(), maxlen=0)

    def _first_needed(self) -> int:
        """The first text of the checkpoints that are counted or searched exactly."""
        first = max(min(self.checkpoint - WINDOW_TEXTS + 1, self.index.first_exact), first_kept(self.checkpoint))
        return last_checkpoint(first - 1) + 1

    def _point_afresh(self) -> Iterator[tuple[Positions, Grams]]:
        """Renews the pointers to the texts that are counted or searched exactly, and yields those texts."""
        first = self._first_needed()
        self.recall(np.arange(first, self.checkpoint + 1))
        self._pointers[self._pointers >= first << 8] = 0
        while first <= self.checkpoint:
            numbers = np.arange(first, next_checkpoint(first - 1) + 1)
            self._point_from(numbers, grams := self.grams(numbers))
            yield numbers, grams
            first += len(numbers)

    def pointing_passages(self, numbers: Positions) -> tuple[Codes, Positions]:
        """The passage n-grams that point to these texts, and where each text's start."""
        grams = self.grams(numbers)
        sampled = _sampled(grams[PASSAGE])
        return grams[PASSAGE].take(sampled), sampled.searchsorted(grams.offsets)

    def _point_from(self, numbers: Positions, grams: Grams) -> None:
        sampled = _sampled(grams[PASSAGE])
        self.point(grams[PASSAGE].take(sampled), numbers.take(grams.owners.take(sampled)))

    def point(self, passages: Codes, texts: Positions) -> None:
        hashes = passages.astype(np.int64)
        self._pointers[hashes % len(self._pointers)] = texts << 8 | hashes >> 20

    def pointed_to(self, passages: Codes) -> tuple[Positions, Positions]:
        """The positions of those passage n-grams that point to a text, and the texts."""
        sampled = _sampled(passages)
        hashes = passages.take(sampled).astype(np.int64)
        pointers = self._pointers.take(hashes % len(self._pointers))
        found = (pointers > 0) & (pointers & 255 == hashes >> 20)
        return sampled[found], pointers[found] >> 8
