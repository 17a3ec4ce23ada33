"""S3VM-R (Alvari, Shakarian and Snyder 2017), as a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from adwatch.models.risk.training.dual import Solution, solve_dual
from adwatch.models.risk.training.geometry import Floats, Geometry

UNLABELLED = -1


class S3VMR(ClassifierMixin, BaseEstimator):
    """A linear SVM whose scores are smooth across ads that share indicators, and across ads with similar text.

    The first `indicators` columns of X are feature space F1, and the rest are F2. An unlabelled ad has y = -1.
    `Cl` weighs the hinge loss, `Cr` the Laplacian of F1, and `Cs` that of the heat kernel, with time `heat`, on each
    ad's `neighbours` nearest in F2. Cr = 0 is the Laplacian SVM, and Cr = Cs = 0 the plain SVM. `floors` maps a column
    to the least weight that it may get, and `ceilings` to the most. `tol` is the relative error at which the solvers
    stop.
    """

    def __init__(
        self,
        Cl: float = 0.6,
        Cr: float = 0.2,
        Cs: float = 0.2,
        indicators: int = 0,
        neighbours: int = 10,
        heat: float = 0.25,
        class_weight: str | Mapping[Any, float] | None = None,
        floors: Mapping[int, float] | None = None,
        tol: float = 1e-3,
        ceilings: Mapping[int, float] | None = None,
    ) -> None:
        self.Cl = Cl
        self.Cr = Cr
        self.Cs = Cs
        self.indicators = indicators
        self.neighbours = neighbours
        self.heat = heat
        self.class_weight = class_weight
        self.floors = floors
        self.tol = tol
        self.ceilings = ceilings

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        ads, labels = validate_data(self, X, y, accept_sparse="csr", dtype=(np.float64, np.float32))
        check_classification_targets(labels)
        if min(self.Cl, self.heat, self.neighbours, self.tol) <= 0 or min(self.Cr, self.Cs) < 0:
            raise ValueError("Cl, heat, neighbours and tol must be positive, and Cr and Cs must not be negative")
        if not 0 <= self.indicators <= ads.shape[1]:
            raise ValueError(f"indicators is {self.indicators}, and X has {ads.shape[1]} columns")
        labelled = np.flatnonzero(labels != UNLABELLED)
        self.classes_ = np.unique(labels[labelled])
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported, with -1 for unlabelled. y has {len(self.classes_)} class(es)"
            )
        geometry = self.geometry(sparse.csr_array(ads))
        rows = self.rows(geometry.ads[labelled])
        solution = self.solve(geometry.kernel(rows, self.Cr, self.Cs), labels[labelled])
        self.coef_ = self.weights(geometry, rows, solution)[None]
        self.intercept_ = np.array([solution.bias])
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False) @ self.coef_[0] + self.intercept_[0]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    # The steps of `fit`. Only `solve` reads the labels, so cross-validation repeats nothing else.

    def geometry(self, ads: sparse.csr_array) -> Geometry:
        return Geometry(ads, self.indicators, self.neighbours, self.heat, self.tol)

    def rows(self, labelled: sparse.csr_array) -> sparse.csr_array:
        """The labelled ads, then a unit vector for each floor, and a negative one for each ceiling."""
        units = sparse.eye_array(labelled.shape[1], format="csr")
        limits = [units[list(self.floors or {})], -units[list(self.ceilings or {})]]
        return sparse.vstack([labelled, *limits], format="csr", dtype=float)

    def solve(self, kernel: Floats, labels: NDArray[Any]) -> Solution:
        signs = np.where(labels == np.unique(labels)[-1], 1.0, -1.0)
        bounds = self.Cl * compute_sample_weight(self.class_weight, labels)
        limits = [*(self.floors or {}).values(), *(-ceiling for ceiling in (self.ceilings or {}).values())]
        return solve_dual(kernel, signs, bounds, np.array(limits, float), self.tol)

    def weights(self, geometry: Geometry, rows: sparse.csr_array, solution: Solution) -> Floats:
        return geometry.solve(sparse.csr_array((rows.T @ solution.coefficients)[None]), self.Cr, self.Cs)[:, 0]
