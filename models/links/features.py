"""The evidence on pairs of texts and on their posters, as one row of numbers for each pair."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adwatch.models.links.grams import Mask
from adwatch.models.links.habits import CAPITALS, EMOJI, SINGULAR
from adwatch.models.links.rarity import USES, Rarity
from adwatch.models.links.sketch import Traits
from adwatch.models.links.wording import Evidence, Floats, Texts, Wording

# The shipped model learned in stores of up to about this many texts, and is told of no larger one.
LEARNED_TEXTS = 6400
# Likewise for the time between two ads. Some feeds give a far date for none.
LEARNED_DAYS = 60
DAY_SECONDS = 24 * 3600
KILOMETRES_PER_DEGREE = 111


class Side(NamedTuple):
    """One text of each pair, with a row of the latest other texts that have one of its contacts.

    `present` marks the places of that row that are filled. `own` and `across` are those texts' cosines with this text
    and with the pair's other one.
    """

    traits: Traits
    has_contact: Mask
    present: Mask
    others: Traits
    own: Floats
    across: Floats


class Pairs(NamedTuple):
    """`neighbourhood` has the later text's cosines with its nearest neighbours, the highest first. `kin` has the
    earlier text's cosines with the nearest of those, and NaN where that is itself."""

    texts: Texts
    later: Side
    earlier: Side
    cosines: Floats
    neighbourhood: Floats
    kin: Floats


def describe_pairs(pairs: Pairs, rarity: Rarity) -> Evidence:
    return Wording(pairs.texts, rarity).evidence() | _closeness(pairs, rarity) | _ads(pairs, rarity) | _posters(pairs)


def _closeness(pairs: Pairs, rarity: Rarity) -> Evidence:
    cosines, around = pairs.cosines, pairs.neighbourhood
    its = pairs.earlier.traits["density"].T.astype(float)
    known = ~np.isnan(pairs.kin)
    kin = np.nan_to_num(pairs.kin)
    return {
        "cosine": cosines,
        "nearest": around[:, 0],
        "second nearest": around[:, 1],
        "near": around[:, 5],
        "far": around[:, -1],
        "closeness": (cosines - around[:, -1]) / (1.05 - around[:, -1]),
        "its closeness": (cosines - its[2]) / (1.05 - its[2]),
        "rank": np.log1p((around > cosines[:, None]).sum(axis=1)),
        **dict(zip(("its nearest", "its near", "its far"), its, strict=True)),
        "kin": kin.sum(axis=1) / known.sum(axis=1),
        "nearest kin": np.where(known[:, 0], kin[:, 0], kin[:, 1]),
        "bridge": np.minimum(kin, around[:, : kin.shape[1]]).max(axis=1),
        "texts": np.full(len(cosines), np.log(min(rarity.texts, LEARNED_TEXTS) + 16)),
    }


def _ads(pairs: Pairs, rarity: Rarity) -> Evidence:
    new, old = pairs.later.traits, pairs.earlier.traits
    new_habits, old_habits = new["habits"] / 255, old["habits"] / 255
    evidence = {f"habit {habit}": gap for habit, gap in enumerate(np.abs(new_habits - old_habits).T)}
    evidence |= {f"both {h}": np.minimum(new_habits[:, h], old_habits[:, h]) for h in (CAPITALS, EMOJI, SINGULAR)}
    for trait in ("city", "age", "page"):
        known = (new[trait] != 0) & (old[trait] != 0)
        evidence[f"same {trait}"] = 1.0 * (known & (new[trait] == old[trait]))
        evidence[f"other {trait}"] = 1.0 * (known & (new[trait] != old[trait]))
    evidence["page uses"] = evidence["same page"] * np.log1p(np.minimum(rarity.counts(new["page"])[0][:, USES], 50))
    named = np.array([new["names"][:, 0] != 0, old["names"][:, 0] != 0])
    same_name = share_any(new["names"], old["names"])
    north, east = (new["position"] - old["position"]).T
    degrees = np.hypot(north, east * np.cos(np.radians(new["position"][:, 0])))
    return evidence | {
        "named": 1.0 * named.sum(axis=0),
        "same name": 1.0 * same_name,
        "other name": 1.0 * (named.all(axis=0) & ~same_name),
        "distance": np.log1p(np.nan_to_num(degrees * KILOMETRES_PER_DEGREE) / 50),
        "days": np.log1p(_days_apart(new["posted_at"], old["posted_at"]) / 14),
    }


def _posters(pairs: Pairs) -> Evidence:
    """Two posters who each keep a contact and a name, and write more like themselves than each other, are strangers."""
    later, earlier = _poster(pairs.later, pairs.earlier, pairs), _poster(pairs.earlier, pairs.later, pairs)
    evidence: Evidence = {"contacts": 1.0 * pairs.later.has_contact + pairs.earlier.has_contact}
    evidence["both contacts"] = 1.0 * (pairs.later.has_contact & pairs.earlier.has_contact)
    for name in later:
        evidence[f"least {name}"] = np.minimum(later[name], earlier[name])
        evidence[f"most {name}"] = np.maximum(later[name], earlier[name])
    return evidence


def _poster(side: Side, other: Side, pairs: Pairs) -> Evidence:
    present, names = side.present, side.others["names"]
    count = np.maximum(present.sum(axis=1), 1)
    keeps_name = share_any(names, side.traits["names"][:, None])
    named = (names[:, :, 0] != 0) & (side.traits["names"][:, :1] != 0)
    days = _days_apart(side.others["posted_at"], side.traits["posted_at"][:, None]) * present
    return {
        "texts": np.log1p(present.sum(axis=1)),
        "days kept": np.log1p(days.max(axis=1) / 7),
        "keeps name": keeps_name.sum(axis=1) / count,
        "changes name": (named & ~keeps_name).sum(axis=1) / count,
        "has their name": 1.0 * share_any(names, other.traits["names"][:, None]).any(axis=1),
        "likeness": side.own.sum(axis=1) / count,
        "likeness across": side.across.sum(axis=1) / count,
        "own lead": ((side.own - side.across) * present).sum(axis=1) / count,
        "pair lead": ((pairs.cosines[:, None] - side.across) * present).sum(axis=1) / count,
    }


def share_any(ones: NDArray[np.uint32], others: NDArray[np.uint32]) -> Mask:
    """Whether two rows of hashes have one in common. 0 is none."""
    shared = np.zeros(np.broadcast_shapes(ones.shape[:-1], others.shape[:-1]), bool)
    for one in np.moveaxis(ones, -1, 0):
        if one.any():
            for other in np.moveaxis(others, -1, 0):
                shared |= (one == other) & (one != 0)
    return shared


def _days_apart(ones: Floats, others: Floats) -> Floats:
    return np.minimum(np.nan_to_num(np.abs(ones - others)) / DAY_SECONDS, LEARNED_DAYS)
