"""A text as one 32-bit code for each word, and the n-grams that follow from those codes."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from adwatch.models.words import Positions, Words
from adwatch.schemas.enriched import MaskedText

Codes = NDArray[np.uint32]
Mask = NDArray[np.bool_]

# Three families of n-grams: a plain word, two words with their case and spacing, and four plain words.
WORD, PAIR, PASSAGE = FAMILIES = range(3)
PASSAGE_WORDS = 4

# From the top: 21 bits of the plain word, 8 of its form, and for each family whether this text brought the n-gram anew.
FRESH_BITS = 3
FORM_BITS = 8
GLUED, SPACED, WIDE, NEW_LINE = range(4)
GAP_MASK = 3 << FRESH_BITS

_PADDING = bytes(4 * (PASSAGE_WORDS - 1))
_ODD = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F], np.uint32)


def gaps_before(words: Words) -> NDArray[np.uint8]:
    """What stands before each word: GLUED, SPACED, WIDE or NEW_LINE. A text starts on a new line."""
    gaps = np.minimum(words.starts - np.append(0, words.ends[:-1]), WIDE).astype(np.uint8)
    after_break = np.searchsorted(words.starts, np.append(-1, np.flatnonzero(words.chars == ord("\n"))))
    gaps[after_break[after_break < len(gaps)]] = NEW_LINE
    return gaps


def encode(words: Words, gaps: NDArray[np.uint8]) -> Codes:
    """Each word's code. None is zero, which pads between texts."""
    plain = np.maximum(words.folded >> np.uint64(32 + FORM_BITS + FRESH_BITS), 1).astype(np.uint32)
    form = (words.cased >> np.uint64(66 - FORM_BITS)).astype(np.uint32) << 2 | gaps
    return (plain << FORM_BITS | form) << FRESH_BITS


def split(codes: Codes, offsets: Positions) -> list[bytes]:
    data, bounds = codes.astype("<u4", copy=False).tobytes(), (4 * offsets).tolist()
    return [data[start:end] for start, end in pairwise(bounds)]


class Grams:
    """The n-grams of several coded texts, end to end. Entry i of each family starts at word i."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self.lengths = np.fromiter(map(len, texts), np.intp, len(texts)) // 4
        self.offsets = np.append(0, self.lengths.cumsum())
        self._padded = np.frombuffer(_PADDING.join([*texts, b""]) + _PADDING, "<u4")
        self._real = self._padded[: 1 - PASSAGE_WORDS] != 0
        self._hashes: dict[int, Codes] = {}

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def codes(self) -> Codes:
        return self._padded[: 1 - PASSAGE_WORDS][self._real]

    @cached_property
    def owners(self) -> Positions:
        return np.repeat(np.arange(len(self)), self.lengths)

    def __getitem__(self, family: int) -> Codes:
        if family not in self._hashes:
            values = self._padded >> (FRESH_BITS if family == PAIR else FRESH_BITS + FORM_BITS)
            size = len(self._real)
            hashes = values[:size] * _ODD[family]
            for step in range(1, (1, 2, PASSAGE_WORDS)[family]):
                hashes ^= hashes >> 15
                hashes += values[step : step + size]
                hashes *= _ODD[step]
            self._hashes[family] = hashes[self._real]
        return self._hashes[family]

    def fresh(self, family: int) -> Mask:
        return (self.codes & (1 << family)) != 0

    def total(self, positions: Positions, weights: NDArray[np.floating] | None = None) -> np.ndarray:
        """For each text, the number of these positions that are its own, or the sum of their weights."""
        return np.bincount(self.owners.take(positions), weights, len(self))


def read_grams(texts: Sequence[MaskedText]) -> Grams:
    return grams_of(Words(texts))


def grams_of(words: Words) -> Grams:
    return Grams(split(encode(words, gaps_before(words)), words.offsets))


class GramSets:
    """Tests many n-grams for membership in many texts at once. Of two that collide in a text, the later one is kept."""

    BITS = 11

    def __init__(self, grams: Grams, family: int) -> None:
        self._family = family
        self._table = np.zeros(len(grams) << self.BITS, np.uint32)
        self._table[self._slots(grams.owners, grams[family])] = grams[family]

    @classmethod
    def _slots(cls, texts: Positions, hashes: Codes) -> Positions:
        return (texts << cls.BITS) + (hashes >> (32 - cls.BITS))

    def holds(self, texts: Positions, others: Grams) -> Mask:
        """For each n-gram of `others`, whether the text at the same place in `texts` has it."""
        hashes = others[self._family]
        return self._table.take(self._slots(texts, hashes)) == hashes

    @classmethod
    def repeats(cls, texts: Positions, hashes: Codes) -> NDArray[np.int32]:
        """For each pair of a text and an n-gram that it has, how often that pair is among those given."""
        slots = cls._slots(texts, hashes)
        counts = np.zeros(int(texts.max(initial=0) + 1) << cls.BITS, np.int32)
        np.add.at(counts, slots, np.int32(1))
        return counts.take(slots)


def among(hashes: Codes, known: Codes) -> Mask:
    """Which hashes are among `known`. A table of their top bits rules most out at one look."""
    tops = np.zeros(1 << 16, bool)
    tops[known >> 16] = True
    found = tops.take(hashes >> 16)
    likely = hashes[found]
    found[found] = np.isin(likely, known)
    return found


def runs(mask: Mask, owners: Positions, shortest: int = 1) -> tuple[Positions, Positions]:
    """The starts and ends of the unbroken stretches of `mask` within each text."""
    continues = np.zeros(len(mask) + 1, bool)
    continues[1:-1] = mask[1:] & mask[:-1] & (owners[1:] == owners[:-1])
    starts, ends = np.flatnonzero(mask & ~continues[:-1]), np.flatnonzero(mask & ~continues[1:]) + 1
    kept = ends - starts >= shortest
    return starts[kept], ends[kept]


def covered(grams: Grams, passages: Mask, shortest: int = 1) -> Mask:
    """The words that lie in a stretch of at least `shortest` of the marked passage n-grams."""
    starts, ends = runs(passages, grams.owners, shortest)
    ends = np.minimum(ends + PASSAGE_WORDS - 1, grams.offsets.take(grams.owners.take(starts) + 1))
    size = len(passages) + 1
    return (np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size)).cumsum()[:-1] > 0


def without_words(words: Words, unwanted: Mask) -> list[MaskedText]:
    """The texts without the marked words."""
    texts = list(words.texts)
    starts, ends = runs(unwanted, words.owners)
    for start, end in zip(starts[::-1].tolist(), ends[::-1].tolist(), strict=True):
        row = int(words.owners[start])
        text, origin = texts[row], words.char_offsets[row]
        texts[row] = MaskedText(text[: words.starts[start] - origin].rstrip() + text[words.ends[end - 1] - origin :])
    return texts
