"""The dual of a soft-margin SVM on a given kernel, solved by CVXOPT."""

from typing import NamedTuple

import numpy as np
from cvxopt import matrix, solvers, spmatrix

from adwatch.models.risk.training.geometry import Floats
from adwatch.schemas.errors import AdwatchError


class Solution(NamedTuple):
    """f(x) = Σ coefficients[i] · k(x, row i) + bias."""

    coefficients: Floats
    bias: float


def solve_dual(kernel: Floats, signs: Floats, bounds: Floats, floors: Floats, tolerance: float) -> Solution:
    """β = argmax Σβ − ½βᵀQβ, with Σβy = 0 and 0 ≤ β ≤ bounds.

    The kernel's rows are the labelled ads, and then a unit vector for each weight that has a floor. Such a constraint
    is one more multiplier, with no upper bound and no part in the bias.
    """
    labels, size = len(signs), len(kernel)
    directions = np.concatenate([signs, np.ones(len(floors))])
    limits = spmatrix([-1.0] * size + [1.0] * labels, range(size + labels), [*range(size), *range(labels)])
    result = solvers.qp(
        P=matrix(kernel * np.outer(directions, directions)),
        q=matrix(-np.concatenate([np.ones(labels), floors])),
        G=limits,
        h=matrix(np.concatenate([np.zeros(size), bounds])),
        A=matrix(np.concatenate([signs, np.zeros(len(floors))])[None]),
        b=matrix(0.0),
        options={"show_progress": False, "reltol": tolerance / 10, "abstol": 0.0},
    )
    if result["status"] != "optimal" and result["gap"] > 1e-3 * abs(result["primal objective"]):
        raise AdwatchError("CVXOPT found no solution for these labels. Try other weights, or more labels")
    # The multiplier of Σβy = 0 is the bias.
    return Solution(np.ravel(result["x"]) * directions, result["y"][0])
