"""Maps one encoder's cosines onto another's, so that the link model reads a user's as it does the shipped one's."""

import numpy as np

from adwatch.models.style.encoder import Vectors
from adwatch.models.words import Positions

# Bounds the pairs compared.
MAX_TEXTS = 4000
# The furthest point of the tail rests on this many pairs.
LEAST_PAIRS = 20


def match_scale(
    vectors: Vectors, reference: Vectors, vendors: Positions, fresh: Positions
) -> list[tuple[float, float]]:
    """Pairs of cosines that equally many strangers exceed: half of them, a quarter, and so on to the nearest few.

    A false link comes from a near stranger, so the tail is what has to agree. One side of each pair is a `fresh` text,
    kept out of training, since an encoder holds the strangers that it was trained on further apart than it will others.
    """
    others = np.random.default_rng(0).permutation(len(vendors))[:MAX_TEXTS]
    strangers = vendors[fresh, None] != vendors[others]
    tails = 0.5 ** np.arange(1, max(np.log2(strangers.sum() / LEAST_PAIRS), 2))
    own, theirs = (np.quantile((v[fresh] @ v[others].T)[strangers], [0.01, *1 - tails]) for v in (vectors, reference))
    rising = (np.diff(own.round(4), prepend=-1) > 0) & (own.round(4) < 1)
    inner = zip(
        own[rising].astype(float).round(4).tolist(), theirs[rising].astype(float).round(4).tolist(), strict=True
    )
    return [(-1.0, -1.0), *inner, (1.0, 1.0)]
