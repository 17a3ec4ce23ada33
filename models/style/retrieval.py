"""The IDTraffickers measures: search for a vendor's other ads, and name the vendor among those known."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from adwatch.models.words import Positions

# The paper's least number of ads for a vendor, and the Ks of its table that a person would read down to.
VENDOR_ADS = 5
KS = (1, 3, 5, 10, 20)
# Cosines are worked out this many at a time.
BLOCK = 1 << 23

Scores = NDArray[np.float64]


def search_scores(vectors: Any, vendors: Positions, queries: Positions) -> dict[str, Scores]:
    """Each measure, for each query searched among all other ads. `vectors` are unit rows, dense or sparse.

    R is the number of the vendor's other ads. Average precision at K is over the lesser of K and R.
    """
    others = np.bincount(vendors)[vendors[queries]] - 1
    names = ["r_precision", *(f"{measure}_at_{k}" for measure in ("precision", "recall", "map") for k in KS)]
    scores = np.empty((len(queries), len(names)))
    ks = np.array(KS)
    for row, cosines in enumerate(_cosines(vectors, queries, np.arange(len(vendors)))):
        cosines[queries[row]] = -np.inf
        r, hits = others[row], np.zeros(max(others[row], *KS))
        nearest = _nearest(cosines, len(hits))
        hits[: len(nearest)] = vendors[nearest] == vendors[queries[row]]
        found = hits.cumsum()
        summed_precisions = (hits * found / np.arange(1, len(hits) + 1)).cumsum()
        at_k = found[ks - 1]
        scores[row] = found[r - 1] / r, *at_k / ks, *at_k / r, *summed_precisions[ks - 1] / np.minimum(ks, r)
    return dict(zip(names, scores.T, strict=True))


def closed_set_f1(vectors: Any, vendors: Positions, known: Positions, tested: Positions) -> float:
    """Macro-F1 when each tested ad is given the vendor of the nearest known ad."""
    nearest = (_nearest(cosines, 1) for cosines in _cosines(vectors, tested, known))
    return macro_f1(vendors[tested], np.array([vendors[known[at[0]]] if len(at) else -1 for at in nearest]))


def macro_f1(truth: Positions, answers: Positions) -> float:
    """Over the vendors in `truth`. An answer of -1 names nobody."""
    size = max(truth.max(), answers.max()) + 1
    right, actual, named = (
        np.bincount(a, minlength=size) for a in (truth[truth == answers], truth, answers[answers >= 0])
    )
    return float(np.mean(2 * right[actual > 0] / (actual + named)[actual > 0]))


def _cosines(vectors: Any, queries: Positions, among: Positions) -> Iterator[NDArray[np.float32]]:
    """Sparse vectors that share nothing are no match at all."""
    transposed = vectors[among].T.tocsr() if issparse(vectors) else vectors[among].T
    step = max(BLOCK // len(among), 1)
    for start in range(0, len(queries), step):
        block = vectors[queries[start : start + step]] @ transposed
        if issparse(block):
            block = block.toarray()
            block[block == 0] = -np.inf
        yield from block


def _nearest(cosines: NDArray[np.float32], count: int) -> Positions:
    nearest = np.argpartition(-cosines, min(count, len(cosines)) - 1)[:count]
    nearest = nearest[np.argsort(-cosines[nearest], kind="stable")]
    return nearest[cosines[nearest] > -np.inf]
