"""The neighbour graph over TF-IDF vectors, in time close to linear in the ads."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from adwatch.models.words import Positions

# Up to this many ads, each is compared with every other. Beyond it, with those in its leaf of each random tree.
EXACT_ADS = 5000
TREES = 3
LEAF_ADS = 512
_ROWS_AT_ONCE = 128


def heat_graph(vectors: sparse.csr_array, neighbours: int, heat: float) -> sparse.csr_array:
    """W: exp(-|x - y|² / 4t) where one ad is among the other's nearest by cosine, and they share a term."""
    others, cosines = nearest(vectors, neighbours)
    rows, ranks = np.nonzero(cosines > 0)
    weights = np.exp(-(2 - 2 * cosines[rows, ranks].astype(float)) / (4 * heat))
    directed = sparse.csr_array((weights, (rows, others[rows, ranks])), shape=(len(others), len(others)))
    return directed.maximum(directed.T).tocsr()


def nearest(vectors: sparse.csr_array, neighbours: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each ad's nearest others, and their cosines. A cosine of zero stands for no ad."""
    count = vectors.shape[0]
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    unit = sparse.csr_array(sparse.diags_array(1 / np.maximum(lengths, 1e-12)) @ vectors, dtype=np.float32)
    random = np.random.default_rng(0)
    trees = [[np.arange(count)]] if count <= EXACT_ADS else [_leaves(unit, random) for _ in range(TREES)]
    others = np.zeros((count, len(trees), neighbours), np.int32)
    cosines = np.zeros(others.shape, np.float32)
    for tree, leaves in enumerate(trees):
        for leaf in leaves:
            for rows, found, similar in _nearest_within(unit, leaf, neighbours):
                others[rows, tree, : found.shape[1]], cosines[rows, tree, : found.shape[1]] = found, similar
    return _best_of_trees(others.reshape(count, -1), cosines.reshape(count, -1), neighbours)


def _leaves(unit: sparse.csr_array, random: np.random.Generator) -> Iterator[Positions]:
    """Halves the ads again and again, by which of two random ads each is nearer to."""
    parts = [np.arange(unit.shape[0])]
    while parts:
        part = parts.pop()
        if len(part) <= LEAF_ADS:
            yield part
            continue
        one, other = unit[random.choice(part, 2, replace=False)].toarray()
        parts += np.array_split(part[(unit[part] @ (one - other)).argsort(kind="stable")], 2)


def _nearest_within(
    unit: sparse.csr_array, leaf: Positions, neighbours: int
) -> Iterator[tuple[Positions, Positions, NDArray[np.float32]]]:
    members = unit[leaf]
    transposed = members.T.tocsr()
    wanted = min(neighbours, len(leaf))
    for start in range(0, len(leaf), _ROWS_AT_ONCE):
        cosines = (members[start : start + _ROWS_AT_ONCE] @ transposed).toarray()
        np.fill_diagonal(cosines[:, start:], 0)
        best = np.argpartition(-cosines, wanted - 1, axis=1)[:, :wanted]
        yield leaf[start : start + _ROWS_AT_ONCE], leaf[best], np.take_along_axis(cosines, best, axis=1)


def _best_of_trees(
    others: NDArray[np.int32], cosines: NDArray[np.float32], neighbours: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each row's most similar candidates, counting once those that several trees found."""
    order = np.lexsort((-cosines, others))
    others, cosines = np.take_along_axis(others, order, axis=1), np.take_along_axis(cosines, order, axis=1)
    cosines[:, 1:][others[:, 1:] == others[:, :-1]] = 0
    best = np.argsort(-cosines, axis=1, kind="stable")[:, :neighbours]
    return np.take_along_axis(others, best, axis=1), np.take_along_axis(cosines, best, axis=1)
