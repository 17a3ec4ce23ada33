"""The exact evidence on pairs of texts, as one row of numbers for each pair."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import FAMILIES, PAIR, PASSAGE, WORD, Grams, GramSets, covered, runs
from adwatch.models.links.habits import CAPITALS, EMOJI, SINGULAR
from adwatch.models.links.rarity import Rarity
from adwatch.models.words import Positions

Floats = NDArray[np.float64]

# The shipped model learned in stores of up to about this many texts, and is told of no larger one.
LEARNED_TEXTS = 6400
FEW_POSTERS = (1, 4)
# The opening of a text, and its close, where footers stand.
END_SHARE = 0.3


class Pairs(NamedTuple):
    """New texts beside their candidates. `rows[i]` is the new text of pair i, and `old` has one text for each pair.

    `neighbourhood` holds, for each pair, the new text's cosines with its nearest neighbours, highest first.
    """

    new: Grams
    old: Grams
    rows: Positions
    new_traits: NDArray[np.void]
    old_traits: NDArray[np.void]
    cosines: Floats
    neighbourhood: Floats


def describe_pairs(pairs: Pairs, rarity: Rarity) -> dict[str, Floats]:
    return _wording(pairs, rarity) | _closeness(pairs, rarity) | _traits(pairs)


def _wording(pairs: Pairs, rarity: Rarity) -> dict[str, Floats]:
    new, old = pairs.new, pairs.old
    new_words, old_words = new.lengths.take(pairs.rows) + 1.0, old.lengths + 1.0
    partners = np.repeat(pairs.rows, old.lengths)
    shared = [GramSets(new, family).holds(partners, old) for family in FAMILIES]
    copied = covered(old, shared[PASSAGE])
    copied_words = old.total(np.flatnonzero(copied))
    starts, ends = runs(shared[PASSAGE], old.owners)
    # Where the passage that both texts end in starts. Strangers paste notices there, and a template goes beyond it.
    tails = old.offsets[1:].copy()
    closing = ends == old.offsets.take(old.owners.take(starts) + 1)
    tails[old.owners.take(starts[closing])] = starts[closing]
    title_ends = old.offsets[:-1] + pairs.old_traits["title_words"]
    features = {
        "shorter": np.log(np.minimum(new_words, old_words)),
        "length ratio": np.log(new_words / old_words),
        "copied share": copied_words / np.minimum(new_words, old_words),
        "tail": np.log1p(old.offsets[1:] - tails),
        "own words": np.log1p(np.maximum(np.minimum(new_words, old_words) - copied_words, 0)),
    }
    for family in FAMILIES:
        at = np.flatnonzero(shared[family])
        owners = old.owners.take(at)
        posters = rarity.posters(old[family].take(at))
        weights = rarity.weights(posters)
        whole = np.bincount(new.owners, rarity.weights(rarity.posters(new[family])), len(new)).take(pairs.rows) + 0.5
        weight = np.bincount(owners, weights, len(old))
        features[f"weight {family}"] = np.log1p(weight)
        features[f"overlap {family}"] = np.sqrt(weight / whole * np.sqrt(new_words / old_words))
        for few in FEW_POSTERS:
            features[f"rare {family} {few}"] = np.log1p(np.bincount(owners, posters <= few, len(old)))
        in_title = np.bincount(owners, weights * (at < title_ends.take(owners)), len(old))
        features[f"title {family}"] = np.sqrt(in_title / (pairs.old_traits["title_words"] + 1.0))
        if family != PASSAGE:
            rest = np.bincount(owners, weights * ~copied.take(at), len(old))
            features[f"rest {family}"] = np.sqrt(rest / (old_words - copied_words + 3))
        if family != WORD:
            before_tail = weights * (at < tails.take(owners))
            features[f"before tail {family}"] = np.log1p(np.bincount(owners, before_tail, len(old)))
            place = (at - old.offsets.take(owners)) / old_words.take(owners)
            features[f"opening {family}"] = np.log1p(np.bincount(owners, weights * (place < END_SHARE), len(old)))
            features[f"close {family}"] = np.log1p(np.bincount(owners, weights * (place > 1 - END_SHARE), len(old)))
        if family == PASSAGE:
            uses = np.bincount(owners, np.log1p(rarity.uses(old[family].take(at))), len(old))
            features["passage uses"] = uses / (np.bincount(owners, minlength=len(old)) + 0.5)
            features["same form"] = np.bincount(owners, shared[PAIR].take(at), len(old)) / (old.total(at) + 1)
    features["passages"] = np.log1p(old.total(starts))
    features["long passages"] = np.log1p(old.total(starts, (ends - starts) ** 2.0)) / 2
    return features


def _closeness(pairs: Pairs, rarity: Rarity) -> dict[str, Floats]:
    cosines, around = pairs.cosines, pairs.neighbourhood
    return {
        "cosine": cosines,
        "nearest": around[:, 0],
        "second nearest": around[:, 1],
        "near": around[:, 5],
        "far": around[:, -1],
        "closeness": (cosines - around[:, -1]) / (1.05 - around[:, -1]),
        "rank": np.log1p((around > cosines[:, None]).sum(axis=1)),
        **dict(zip(("its nearest", "its near", "its far"), pairs.old_traits["density"].T.astype(float), strict=True)),
        "texts": np.full(len(cosines), np.log(min(rarity.texts, LEARNED_TEXTS) + 16)),
    }


def _traits(pairs: Pairs) -> dict[str, Floats]:
    new, old = pairs.new_traits.take(pairs.rows), pairs.old_traits
    new_habits, old_habits = new["habits"] / 255, old["habits"] / 255
    features = {f"habit {habit}": gap for habit, gap in enumerate(np.abs(new_habits - old_habits).T)}
    features |= {f"both {h}": np.minimum(new_habits[:, h], old_habits[:, h]) for h in (CAPITALS, EMOJI, SINGULAR)}
    placed = (new["city"] != 0) & (old["city"] != 0)
    features["same city"] = 1.0 * (placed & (new["city"] == old["city"]))
    features["other city"] = 1.0 * (placed & (new["city"] != old["city"]))
    features["contacts"] = 1.0 * new["has_contact"] + old["has_contact"]
    return features
