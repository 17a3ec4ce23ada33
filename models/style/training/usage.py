"""Counts how vendors use each n-gram: how many do, and how faithfully. Vendors count, not ads, so reposts don't."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.style.fast import FastModel
from adwatch.models.style.grams import BUCKET_BITS, BUCKETS, LOYALTIES, RATES, Grams
from adwatch.models.words import Positions

WORD_BUCKETS = 1 << BUCKET_BITS
# An n-gram's loyalty starts from that of others of its rate, as if this many vendors had shown it.
LOYALTY_PRIOR = 8
# Brevity runs from 0 to 255 as ads shorten from the first of these lengths in words to the second.
LONG, SHORT = 200, 16
# The model that training goes on from weighs as a source of 3,600 vendors.
RECALLED_VENDORS = 60


class Usage(NamedTuple):
    """One source's counts, for each bucket that it uses.

    A vendor weighs one over the root of the source's vendors, so that a small source of another kind of ad is heard.
    """

    buckets: Positions
    users: NDArray[np.floating]
    chances: NDArray[np.floating]
    repeats: NDArray[np.floating]
    brevity_sums: NDArray[np.floating]
    vendors: float
    # The log2 of the loyalty to expect, where an earlier model knows it.
    leanings: NDArray[np.floating] | None = None


def count_usage(grams: Grams, vendors: Positions) -> Usage:
    """`vendors` numbers each text's vendor, from 0 with no gaps."""
    lengths, ads = np.diff(grams.offsets), np.bincount(vendors)
    weight, owners = len(ads) ** -0.5, np.arange(len(vendors)).repeat(lengths)
    brevities = np.interp(-np.log(np.bincount(vendors, lengths + 1) / ads), -np.log([LONG, SHORT]), [0, 255])
    counts = []
    for family in grams.buckets:
        texts, buckets = np.divmod(np.unique(owners * BUCKETS + family, return_counts=True)[0], BUCKETS)
        pairs, uses = np.unique(vendors[texts] * BUCKETS + buckets, return_counts=True)
        users, buckets = np.divmod(pairs, BUCKETS)
        buckets, columns = np.unique(buckets, return_inverse=True)
        # A vendor's say grows with its ads, up to three.
        chances = (ads[users] > 1) * np.minimum(uses, 3) / np.sqrt(np.minimum(ads[users], 3))
        repeats = chances * np.minimum((uses - 1) / np.maximum(ads[users] - 1, 1), 1)
        terms = np.full(len(users), weight), chances, repeats, weight * brevities[users]
        counts.append([buckets, *(np.bincount(columns, term).astype(np.float32) for term in terms)])
    return Usage._make([*map(np.concatenate, zip(*counts, strict=True)), weight * len(ads), None])


def recall_usage(model: FastModel) -> Usage:
    """The counts that would give a model's levels."""
    levels = model.levels.take(model.entries)
    buckets = np.flatnonzero(levels >= LOYALTIES)
    rates, loyalties = np.divmod(levels[buckets].astype(np.float32), LOYALTIES)
    users, nothing = RECALLED_VENDORS * 2 ** (rates + 1.5 - RATES), np.zeros(len(buckets), np.float32)
    brevity_sums = users * model.brevities.take(buckets, mode="clip")
    return Usage(buckets, users, nothing, nothing, brevity_sums, RECALLED_VENDORS, (loyalties - LOYALTIES // 2) / 4)


def tabulate(usages: Sequence[Usage]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Each bucket's level, and each word bucket's brevity."""
    buckets, columns = np.unique(np.concatenate([usage.buckets for usage in usages]), return_inverse=True)
    counts = zip(*((u.users, u.chances, u.repeats, u.brevity_sums) for u in usages), strict=True)
    users, chances, repeats, brevity_sums = (np.bincount(columns, np.concatenate(count)) for count in counts)
    shares = users / sum(usage.vendors for usage in usages)
    rates = np.clip(np.log2(shares) + RATES - 1, 1, RATES - 1).astype(np.intp)
    peers = (buckets >> BUCKET_BITS) * RATES + rates
    usual = ((np.bincount(peers, repeats) + 0.3) / (np.bincount(peers, chances) + 1))[peers]
    expected = usual.copy()
    for usage in usages:
        if usage.leanings is not None:
            expected[np.searchsorted(buckets, usage.buckets)] *= 2**usage.leanings
    loyalties = (repeats + LOYALTY_PRIOR * expected) / (chances + LOYALTY_PRIOR) / usual
    levels = np.full(BUCKETS, LOYALTIES // 2, np.uint8)
    levels[buckets] = rates * LOYALTIES + np.clip(np.rint(4 * np.log2(loyalties)) + LOYALTIES // 2, 0, LOYALTIES - 1)
    brevities = np.full(WORD_BUCKETS, 128, np.uint8)
    is_word = buckets < WORD_BUCKETS
    brevities[buckets[is_word]] = (brevity_sums / users)[is_word]
    return levels, brevities


def most_common(usages: Sequence[Usage], count: int) -> Positions:
    """The buckets used most widely. One that several sources share goes before one that is local to a source."""
    scores = np.zeros(BUCKETS, np.float32)
    for usage in usages:
        scores[usage.buckets] += np.sqrt(usage.users)
    used = np.flatnonzero(scores)
    return np.sort(used[np.argsort(-scores[used], kind="stable")[:count]])
