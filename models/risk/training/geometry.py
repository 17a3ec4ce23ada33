"""What the unlabelled ads contribute to S3VM-R: the two Laplacians, as an operator on weight vectors.

With a linear kernel, K = XXᵀ, and so Xᵀ(I + (Cr·L + Cs·L′)K)⁻¹ = A⁻¹Xᵀ, where A = I + Xᵀ(Cr·L + Cs·L′)X. The paper's
J K M⁻¹ Jᵀ is then Xₗ A⁻¹ Xₗᵀ. Conjugate gradients solve with A from sparse products alone, so A is never formed either.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from adwatch.models.risk.graph import heat_graph

Floats = NDArray[np.floating]

_COLUMNS_AT_ONCE = 64
_MAX_STEPS = 1000


class Geometry:
    """The first `indicators` columns of `ads` are feature space F1, and the rest are F2.

    Each Laplacian is divided by the sum of its graph's weights. Its term is then half the mean squared difference in
    score across an edge, whatever the number of ads.
    """

    def __init__(self, ads: sparse.csr_array, indicators: int, neighbours: int, heat: float, tolerance: float) -> None:
        # Single precision is twice as fast, and good for about five digits.
        self.ads = ads.astype(np.float32 if tolerance >= 1e-4 else np.float64)
        self.indicators = indicators
        self.neighbours = neighbours
        self.heat = heat
        self.tolerance = tolerance
        # F = X₁X₁ᵀ / indicators. Scaling by the sum of F cancels that divisor.
        shown = self.ads[:, :indicators].toarray()
        self._shown = shown / np.sqrt(max(np.square(shown.sum(axis=0)).sum(), 1e-12))
        self._shown_degrees = self._shown @ self._shown.sum(axis=0)

    @cached_property
    def graph(self) -> sparse.csr_array:
        """W, scaled to sum to one. With no F2, it is built on the indicators, as in the paper."""
        vectors = self.ads[:, self.indicators :] if self.ads.shape[1] > self.indicators else self.ads
        weights = heat_graph(vectors, self.neighbours, self.heat)
        return (weights / max(weights.sum(), 1e-12)).astype(self.ads.dtype)

    def solve(self, rows: sparse.csr_array, Cr: float, Cs: float) -> Floats:
        """A⁻¹ rowsᵀ."""
        right = rows.T.toarray(order="C")
        if not Cr and not Cs:
            return right
        ads = self.ads
        # The sparse part of both Laplacians. What remains of L is -F, which has low rank.
        laplacian = sparse.diags_array(Cr * self._shown_degrees).tocsr()
        if Cs:
            laplacian += Cs * (sparse.diags_array(self.graph.sum(axis=1)) - self.graph)
        laplacian = laplacian.astype(ads.dtype)
        low_rank = (np.sqrt(Cr) * (ads.T @ self._shown)).astype(ads.dtype)
        diagonal = 1 + ads.multiply(ads).T @ laplacian.diagonal() - np.square(low_rank).sum(axis=1)

        residual = right.astype(ads.dtype)
        goal = self.tolerance**2 * _dots(residual, residual)
        solution, direction = np.zeros_like(residual), np.zeros_like(residual)
        size = np.ones_like(goal)
        for _ in range(_MAX_STEPS):
            unsolved = _dots(residual, residual) > goal
            if not unsolved.any():
                break
            scaled = residual / np.maximum(diagonal, 1)[:, None]
            size, previous = _dots(residual, scaled), size
            direction = scaled + direction * _ratio(size, previous, unsolved)
            image = direction + ads.T @ (laplacian @ (ads @ direction)) - low_rank @ (low_rank.T @ direction)
            step = _ratio(size, _dots(direction, image), unsolved)
            solution += step * direction
            residual -= step * image
        return solution.astype(float)

    def kernel(self, rows: sparse.csr_array, Cr: float, Cs: float) -> Floats:
        """rows A⁻¹ rowsᵀ."""
        starts = range(0, rows.shape[0], _COLUMNS_AT_ONCE)
        kernel = np.hstack([rows @ self.solve(rows[start : start + _COLUMNS_AT_ONCE], Cr, Cs) for start in starts])
        return (kernel + kernel.T) / 2


def _dots(one: Floats, other: Floats) -> Floats:
    return np.einsum("ij,ij->j", one, other)


def _ratio(above: Floats, below: Floats, wanted: NDArray[np.bool_]) -> Floats:
    return np.divide(above, below, out=np.zeros_like(above), where=wanted)
