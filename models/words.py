"""Splits a batch of masked texts into words, once for all models, as flat numpy arrays."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from adwatch.schemas.enriched import MaskedText

Hashes = NDArray[np.uint64]
Positions = NDArray[np.intp]

UNSEEN, SPACE, SYMBOL, DIGIT, LOWER, UPPER = range(6)

# Filled as characters turn up: classifying all of Unicode would take a second at each start.
_KINDS = np.zeros(sys.maxunicode + 1, np.uint8)
_FOLDED = np.zeros(sys.maxunicode + 1, np.uint32)
_BASE = 0x9E3779B97F4A7C15
_HALF, _MIXER = np.uint64(32), np.uint64(0xD6E8FEB86659FD93)


def _classify(char: str) -> tuple[int, str]:
    """A character's kind, and the plain lower-case character that it stands for."""
    category = unicodedata.category(char)
    if category[0] == "Z" or category in ("Cc", "Cf") or "\ufe00" <= char <= "\ufe0f":
        return SPACE, " "
    decomposed = [part for part in unicodedata.normalize("NFKD", char) if not unicodedata.combining(part)]
    plain = decomposed[0] if len(decomposed) == 1 else char
    name = unicodedata.name(char, "")
    # Small capitals and boxed letters have no decomposition, but their names end in the letter.
    if name[-2:-1] == " " and ("LATIN LETTER SMALL CAPITAL" in name or "LATIN CAPITAL LETTER" in name):
        plain = name[-1].lower() if "SMALL" in name else name[-1]
    if plain.isdigit():
        return DIGIT, plain
    if (plain.isalpha() and not name.startswith("CJK")) or category in ("Mn", "Mc"):
        return (UPPER if plain.isupper() else LOWER), plain.lower()[0]
    return SYMBOL, "'" if char in "’‘`" else char


def _characters(text: str) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """The text's code points and their kinds. `_FOLDED` knows them all from then on."""
    chars = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _KINDS.take(chars)
    if np.count_nonzero(kinds) < len(kinds):
        for point in set(chars[kinds == UNSEEN].tolist()):
            kind, plain = _classify(chr(point))
            _FOLDED[point], _KINDS[point] = ord(plain), kind
        kinds = _KINDS.take(chars)
    return chars, kinds


def _folded(text: str) -> NDArray[np.uint32]:
    return _FOLDED.take(_characters(text)[0])


def _offsets(lengths: Iterable[int]) -> Positions:
    return np.fromiter(accumulate(lengths, initial=0), np.intp)


def mix(hashes: Hashes) -> Hashes:
    """Spreads a hash over all 64 bits, so that any of them can pick a bucket."""
    hashes = (hashes ^ (hashes >> _HALF)) * _MIXER
    return hashes ^ (hashes >> _HALF)


class _Powers:
    """Powers of the hash base and of its inverse modulo 2**64, grown on demand."""

    def __init__(self) -> None:
        self.tables = (np.ones(0, np.uint64), np.ones(0, np.uint64))

    def up_to(self, count: int) -> tuple[Hashes, Hashes]:
        if count > len(self.tables[0]):
            rising, falling = (np.full(2 * count, base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 2**64)))
            self.tables = (rising, falling)
        return self.tables


_POWERS = _Powers()


class SpanHasher:
    """Hashes any span of a sequence in constant time. Equal spans hash alike wherever they stand."""

    def __init__(self, values: NDArray[np.unsignedinteger]) -> None:
        rising, self._falling = _POWERS.up_to(len(values) + 1)
        self._sums = np.zeros(len(values) + 1, np.uint64)
        np.multiply(values, rising[: len(values)], out=self._sums[1:])
        np.add.accumulate(self._sums, out=self._sums)

    def __call__(self, starts: Positions, ends: Positions) -> Hashes:
        return mix((self._sums.take(ends) - self._sums.take(starts)) * self._falling.take(starts))


class Words:
    """The words of a batch of texts. A word is a run of letters and digits, or one symbol such as an emoji.

    `chars` holds the code points of all texts, each text followed by a line break. Word i is
    `joined[starts[i]:ends[i]]`. Text t has the characters from `char_offsets[t]` and the words from `offsets[t]`.
    """

    def __init__(self, texts: Sequence[MaskedText]) -> None:
        self.texts = texts
        self.joined = "\n".join([*texts, ""])
        self.chars, self.kinds = _characters(self.joined)
        self.char_offsets = _offsets(len(text) + 1 for text in texts)
        in_run = self.kinds >= DIGIT
        joins_previous = np.zeros(len(in_run) + 1, bool)
        joins_previous[1:-1] = in_run[1:] & in_run[:-1]
        visible = self.kinds != SPACE
        self.starts = np.flatnonzero(visible & ~joins_previous[:-1])
        self.ends = np.flatnonzero(visible & ~joins_previous[1:]) + 1
        self.offsets = np.searchsorted(self.starts, self.char_offsets)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def owners(self) -> Positions:
        """The text that each word belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def folded_chars(self) -> NDArray[np.uint32]:
        """`chars` in plain lower case: no accents, no styled letters."""
        return _FOLDED.take(self.chars)

    @cached_property
    def hash_folded_span(self) -> SpanHasher:
        return SpanHasher(self.folded_chars)

    @cached_property
    def folded(self) -> Hashes:
        """Each word's hash in plain lower case."""
        return self.hash_folded_span(self.starts, self.ends)

    @cached_property
    def cased(self) -> Hashes:
        """Each word's hash as written."""
        return SpanHasher(self.chars)(self.starts, self.ends)


def fold(text: str) -> str:
    """The text in plain lower case, character for character as `Words` folds it."""
    return _folded(text).tobytes().decode("utf-32-le", "surrogatepass")


def hashes_of(spellings: Iterable[str]) -> Hashes:
    """Each whole spelling's hash in plain lower case."""
    listed = list(spellings)
    offsets = _offsets(map(len, listed))
    return SpanHasher(_folded("".join(listed)))(offsets[:-1], offsets[1:])
