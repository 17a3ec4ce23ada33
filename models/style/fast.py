"""The fast encoder. Its vector has two parts: a sketch of the text's own n-grams, and a learned summary of its manner.

The sketch gives each n-gram a slot and a learned weight, which comes from the n-gram's level and the word's setting,
so an n-gram that training never met has one too. A slot keeps its heaviest n-gram, so repeats count once. Two slots
make one dimension, with opposite signs. The summary is the sum of a learned row for each common n-gram.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from adwatch.models.style.grams import FACT_VALUES, FACTS, FAMILIES, LEVELS, read_grams, settings, slots
from adwatch.models.words import Positions, Words

Floats = NDArray[np.float32]

SKETCH, SUMMARY = 960, 64
DIMENSIONS = SKETCH + SUMMARY
# The summary reads only this many families, from the first.
SUMMARY_FAMILIES = 4
# Entries below this stand for a family and a level. Each from here on is one common n-gram.
FIRST_COMMON = len(FAMILIES) * LEVELS
# The setting network's weights are multiples of this, so that its sums are exact in any order of adding.
NETWORK_STEP = 2.0**-7
# A unit sketch's values level off at one over this, so that no single n-gram, or clash of two, decides a cosine.
SATURATION = 12
# Texts are embedded in runs of this many, whose arrays stay in the processor's cache.
RUN_TEXTS = 128
WEIGHTS_FILE = "weights.npz"


@dataclass
class FastModel:
    entries: NDArray[np.uint16]  # For each bucket.
    brevities: NDArray[np.uint8]  # For each bucket of the word family.
    levels: NDArray[np.uint8]  # For each entry.
    log_weights: Floats  # For each entry.
    rows: NDArray[np.int8]  # For each common n-gram.
    hidden: Floats  # For each value of each fact.
    output: Floats  # For each family.
    centre: Floats
    scales: Floats  # For each dimension: sets each part's share of the cosine.

    @classmethod
    def load(cls, folder: Path) -> "FastModel":
        with np.load(folder / WEIGHTS_FILE) as arrays:
            return cls(**arrays)

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / WEIGHTS_FILE, **{field.name: getattr(self, field.name) for field in fields(self)})

    def embed(self, words: Words) -> Floats:
        vectors = self.parts(words)
        vectors -= self.centre
        vectors *= self.scales
        return unit_rows(vectors)

    def parts(self, words: Words) -> Floats:
        """Each text's sketch beside its summary, both of unit length."""
        grams = read_grams(words)
        entries = self.entries.take(grams.buckets)
        facts = settings(grams, self.levels.take(entries[0]), self.brevities.take(grams.buckets[0]))
        vectors = np.empty((len(words), DIMENSIONS), np.float32)
        for first in range(0, len(words), RUN_TEXTS):
            offsets = grams.offsets[first : first + RUN_TEXTS + 1]
            run = slice(offsets[0], offsets[-1])
            weights = self._weights(entries[:, run], facts[:, run])
            vectors[first : first + RUN_TEXTS, :SKETCH] = _sketch(grams.buckets[:, run], weights, offsets)
        vectors[:, SKETCH:] = unit_rows(self._summaries(entries, grams.offsets))
        return vectors

    def _summaries(self, entries: NDArray[np.uint16], offsets: Positions) -> Floats:
        """Sums of whole numbers, so exact in any order of adding."""
        by_word = entries[:SUMMARY_FAMILIES].T.astype(np.intp, order="C").ravel()
        ones, sums = np.ones(len(by_word), np.float32), np.empty((len(offsets) - 1, SUMMARY), np.float32)
        for text, (start, end) in enumerate(pairwise((offsets * SUMMARY_FAMILIES).tolist())):
            sums[text] = ones[start:end].dot(self._rows.take(by_word[start:end], axis=0).astype(np.float32))
        return sums

    def _weights(self, entries: NDArray[np.uint16], facts: NDArray[np.uint8]) -> Floats:
        triples = (facts[0::3] * np.uint16(FACT_VALUES) + facts[1::3]) * np.uint16(FACT_VALUES) + facts[2::3]
        hidden = self._hidden_by_three[0].take(triples[0], axis=0)
        for table, values in zip(self._hidden_by_three[1:], triples[1:], strict=True):
            hidden += table.take(values, axis=0)
        weights = self.output @ np.maximum(hidden, 0, out=hidden).T
        weights += self.log_weights.take(entries)
        return np.exp(weights, out=weights)

    @cached_property
    def _hidden_by_three(self) -> Floats:
        """`hidden`, summed ahead for every value of each three facts, so that a word takes a third of the look-ups."""
        first, second, third = self.hidden.reshape(FACTS // 3, 3, FACT_VALUES, -1).swapaxes(0, 1)
        sums = first[:, :, None, None] + second[:, None, :, None] + third[:, None, None, :]
        return sums.reshape(FACTS // 3, FACT_VALUES**3, -1)

    @cached_property
    def _rows(self) -> NDArray[np.int8]:
        """A row for each entry: zeros for those that are no common n-gram."""
        return np.pad(self.rows, ((FIRST_COMMON, 0), (0, 0)))


def _sketch(buckets: NDArray[np.uint32], weights: Floats, offsets: Positions) -> Floats:
    heaviest = np.zeros((len(offsets) - 1, 2 * SKETCH), np.float32)
    np.maximum.at(heaviest.ravel(), sketch_places(buckets, offsets).ravel(), weights.ravel())
    return unit_rows(np.tanh(SATURATION * unit_rows(heaviest[:, :SKETCH] - heaviest[:, SKETCH:])))


def sketch_places(buckets: NDArray[np.uint32], offsets: Positions) -> Positions:
    """Where each n-gram falls, among the slots of all texts."""
    return slots(buckets, 2 * SKETCH) + (np.arange(len(offsets) - 1) * 2 * SKETCH).repeat(np.diff(offsets))


def unit_rows(vectors: Floats) -> Floats:
    """Scales in place. A row of zeros stays so."""
    vectors *= 1 / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]
    return vectors
