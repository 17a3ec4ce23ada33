"""What the fast encoder reads: seven hashed n-grams at each word, and the setting that the word stands in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.words import DIGIT, LOWER, SYMBOL, Positions, Words

# A shape is a symbol itself, or a word's class such as "Capitalised". Cased n-grams and shapes include the spacing.
FAMILIES = ("word", "cased word", "shape triple", "shape and word", "shape pair", "word pair", "stem")
STEM_CHARACTERS = 4
BUCKET_BITS = 19
BUCKETS = len(FAMILIES) << BUCKET_BITS

# An n-gram's level tells how training vendors used it: RATES steps of how many did, each with LOYALTIES steps of how
# often one who did repeated it in other ads. Rate 0 is an n-gram that none used.
RATES, LOYALTIES = 16, 8
LEVELS = RATES * LOYALTIES

# A word's setting is this many facts, each a number under FACT_VALUES.
FACTS, FACT_VALUES = 12, 16

_PUNCTUATION, _EMOJI, _NUMBER, _MIXED, _LOWER, _CAPITALISED, _UPPER = range(7)
_LINE_END, _TEXT_END = 3, 4
# Steps of a word's place after the title, of a text's length in words, and of its share of emoji.
_PLACES = np.searchsorted([3, 10, 25, 50, 100], np.arange(101), "right").astype(np.uint8) + 2
_LENGTHS = [16, 24, 40, 64, 100, 150]
_EMOJI_SHARES = [1e-6, 0.03, 0.1]
_SALTS = np.random.RandomState(0).randint(0, 2**31, (len(FAMILIES), 1)).astype(np.uint32) * 2 + 1
_FAMILY_STARTS = np.arange(len(FAMILIES), dtype=np.uint32)[:, None] << BUCKET_BITS
_NEXT = np.uint32(0x9E3779B1)


class Grams(NamedTuple):
    """Columns are words. `buckets` has a row for each family, and `facts` those facts that the text alone shows."""

    buckets: NDArray[np.uint32]
    facts: NDArray[np.uint8]
    offsets: Positions


def read_grams(words: Words) -> Grams:
    starts, ends, counts = words.starts, words.ends, np.diff(words.offsets)
    last = words.offsets[1:][counts > 0] - 1

    def following(values: NDArray) -> NDArray:
        shifted = np.roll(values, -1)
        shifted[last] = 0
        return shifted

    breaks = np.flatnonzero(words.chars == ord("\n"))
    gaps = np.minimum(np.roll(starts, -1) - ends, 2).astype(np.uint32)
    gaps[np.searchsorted(starts, breaks[breaks > starts[0]]) - 1 if len(starts) else []] = _LINE_END
    gaps[last] = _TEXT_END
    # The first line is the title, or stands in for one.
    title_ends = np.searchsorted(starts, breaks[np.searchsorted(breaks, words.char_offsets[:-1])])
    after_title = np.arange(len(starts)) - title_ends.repeat(counts)
    in_title = (after_title < 0) * np.uint32(977)

    classes = _classes(words)
    folded, cased = words.folded.astype(np.uint32), words.cased.astype(np.uint32)
    shapes = np.where(classes <= _EMOJI, cased, classes * np.uint32(0x51ED27)) + gaps
    pairs = shapes * _NEXT + following(shapes)
    hashes = np.empty((len(FAMILIES), len(starts)), np.uint32)
    hashes[0] = folded
    hashes[1] = cased + gaps + in_title
    hashes[4] = pairs + in_title
    hashes[2] = shapes * _NEXT * _NEXT + following(pairs) + in_title
    hashes[3] = shapes * _NEXT + following(cased)
    hashes[5] = folded * _NEXT + following(folded)
    hashes[6] = words.hash_folded_span(starts, np.minimum(starts + STEM_CHARACTERS, ends))
    hashes ^= hashes >> 15
    hashes *= _SALTS
    hashes >>= 32 - BUCKET_BITS
    hashes += _FAMILY_STARTS

    places = _PLACES.take(after_title, mode="clip")
    words_left = (words.offsets[1:] - 1).repeat(counts) - np.arange(len(starts))
    places[words_left < 24] = 9
    places[words_left < 8] = 8
    places[after_title < 0] = 1
    places[words.offsets[:-1][counts > 0]] = 0
    previous = np.where(places == 0, 0, np.roll(classes, 1))
    emoji = np.searchsorted(_EMOJI_SHARES, _means(classes == _EMOJI, words.offsets))
    of_text = np.stack([np.searchsorted(_LENGTHS, counts), emoji]).astype(np.uint8).repeat(counts, axis=1)
    facts = np.vstack([places, classes, following(classes), previous, gaps.astype(np.uint8), of_text])
    return Grams(hashes, facts, words.offsets)


def settings(grams: Grams, levels: NDArray[np.uint8], brevities: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A row for each fact. `levels` and `brevities` are those of the words themselves.

    A word's brevity tells how short the training ads that used it were. Its mean over a text tells the kind of ad.
    """
    counts, rates = np.diff(grams.offsets), levels // LOYALTIES
    rows = np.empty((FACTS, len(levels)), np.uint8)
    rows[:7] = grams.facts
    rows[7], rows[8], rows[9] = rates, levels % LOYALTIES, np.roll(rates, -1) * (grams.facts[4] != _TEXT_END)
    rows[10] = (_means(brevities, grams.offsets) // 16).astype(np.uint8).repeat(counts)
    rows[11] = brevities // 16
    return rows


def level_entries(buckets: NDArray, levels: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """One number for each pair of a family and a level."""
    return ((buckets >> BUCKET_BITS) * LEVELS + levels).astype(np.uint16)


def slots(buckets: NDArray[np.uint32], count: int) -> NDArray[np.integer]:
    """Spreads the buckets evenly over `count` slots."""
    return (buckets & ((1 << BUCKET_BITS) - 1)) * np.uint32(count) >> BUCKET_BITS


def _classes(words: Words) -> NDArray[np.uint8]:
    first, last = words.kinds.take(words.starts), words.kinds.take(words.ends - 1)
    classes = _CLASS_OF_KINDS.take(first * 6 + last)
    return classes + ((first == SYMBOL) & (words.chars.take(words.starts) > 127))


def _class_of(first: int, last: int) -> int:
    if first == SYMBOL:
        return _PUNCTUATION
    if DIGIT in (first, last):
        return _NUMBER if first == last else _MIXED
    return _LOWER if first == LOWER else _CAPITALISED if last == LOWER else _UPPER


_CLASS_OF_KINDS = np.array([_class_of(first, last) for first in range(6) for last in range(6)], np.uint8)


def _means(values: NDArray, offsets: Positions) -> NDArray[np.float64]:
    sums = np.concatenate([[0], np.cumsum(values, dtype=np.int64)])
    return np.diff(sums[offsets]) / np.maximum(np.diff(offsets), 1)
