"""Chooses S3VM-R's weights by cross-validation, and calibrates its scores on the held-out ones."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components
from scipy.special import expit
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from adwatch.models.risk.graph import heat_graph
from adwatch.models.risk.training.geometry import Floats
from adwatch.models.risk.training.s3vmr import S3VMR
from adwatch.models.words import Positions

Labels = NDArray[np.int_]
Folds = list[tuple[Positions, Positions]]

FOLDS = 5
# Tried one weight at a time, starting from the estimator's own.
CHOICES = {"Cs": (0.0, 300.0, 1500.0, 5000.0, 20_000.0), "Cr": (0.0, 3.0, 30.0), "Cl": (0.5, 1.5, 4.0, 12.0, 40.0)}
# Ads this similar come from one template.
_TEMPLATE_COSINE = 0.7
# A label is one person's judgement. Calibration assumes that at least this share would be judged otherwise by another.
LABEL_NOISE = 0.02
# Where the labels show nothing, scores still keep their order.
_LEAST_SLOPE = 0.05


class Calibration(NamedTuple):
    """The log-odds are slope · f(x) + offset."""

    slope: float
    offset: float


def calibrate(scores: Floats, labels: Labels) -> Calibration:
    """Platt's method. Its targets stop short of 0 and 1, so that few or separable labels don't saturate the score."""
    positives, negatives = labels.sum(), len(labels) - labels.sum()
    targets = np.where(labels == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    targets = targets.clip(LABEL_NOISE, 1 - LABEL_NOISE)

    def loss(line: Floats) -> tuple[float, Floats]:
        odds = line[0] * scores + line[1]
        errors = expit(odds) - targets
        return (np.logaddexp(0, odds) - targets * odds).sum(), np.array([errors @ scores, errors.sum()])

    return Calibration(*minimize(loss, [1.0, 0.0], jac=True, bounds=[(_LEAST_SLOPE, None), (None, None)]).x.tolist())


def poster_groups(vectors: sparse.csr_array, contacts: Sequence[Sequence[str]]) -> Positions:
    """Groups ads that share a contact or a template. Split across folds, they would pass for predictions."""
    edges = sparse.lil_array(heat_graph(vectors, 5, 0.5) > np.exp(_TEMPLATE_COSINE - 1))
    first_with: dict[str, int] = {}
    for ad, tokens in enumerate(contacts):
        for token in tokens:
            edges[ad, first_with.setdefault(token, ad)] = True
    return connected_components(edges, directed=False)[1]


def make_folds(labels: Labels, groups: Positions, count: int = FOLDS) -> Folds:
    """Folds that keep each group together, unless that leaves one with a single class to learn from."""
    count = min(count, *np.bincount(labels))
    if min(len(set(groups[labels == label])) for label in (0, 1)) >= count:
        folds = list(StratifiedGroupKFold(count, shuffle=True, random_state=0).split(labels, labels, groups))
        if all(len(held) and len(set(labels[seen])) == 2 for seen, held in folds):
            return folds
    return list(StratifiedKFold(count, shuffle=True, random_state=0).split(labels, labels))


class Validator:
    """Held-out scores of the labelled ads, which come first in `ads`. Held out, an ad stays in both graphs."""

    def __init__(self, estimator: S3VMR, ads: sparse.csr_array, labels: Labels, folds: Folds) -> None:
        self.geometry = estimator.geometry(ads)
        self.labels = labels
        self.folds = folds
        self._kernels: dict[tuple[Any, ...], Floats] = {}

    def rows(self, estimator: S3VMR) -> sparse.csr_array:
        return estimator.rows(self.geometry.ads[: len(self.labels)])

    def kernel(self, estimator: S3VMR) -> Floats:
        key = (estimator.Cr, estimator.Cs, tuple(estimator.floors or ()), tuple(estimator.ceilings or ()))
        if key not in self._kernels:
            self._kernels[key] = self.geometry.kernel(self.rows(estimator), estimator.Cr, estimator.Cs)
        return self._kernels[key]

    def predict(self, estimator: S3VMR, seen: Positions, held: Positions) -> Floats:
        kernel = self.kernel(estimator)
        used = np.concatenate([seen, np.arange(len(self.labels), len(kernel))])
        solution = estimator.solve(kernel[np.ix_(used, used)], self.labels[seen])
        return kernel[np.ix_(held, used)] @ solution.coefficients + solution.bias

    def scores(self, estimator: S3VMR) -> Floats:
        scores = np.zeros(len(self.labels))
        for seen, held in self.folds:
            scores[held] = self.predict(estimator, seen, held)
        return scores

    def losses(self, estimator: S3VMR) -> Floats:
        """Each ad's calibrated log loss, which tells settings apart on fewer labels than the AUC does."""
        scores = self.scores(estimator)
        slope, offset = calibrate(scores, self.labels)
        return np.logaddexp(0, (slope * scores + offset) * (1 - 2 * self.labels))


def choose_weights(estimator: S3VMR, validator: Validator, first: Sequence[Mapping[str, object]]) -> S3VMR:
    """Tries the settings in `first`, and then each weight's choices.

    A setting replaces the best so far only if it gains more than its standard error: few labels are noisy.
    """
    best, losses = estimator, validator.losses(estimator)
    for setting in [*first, *({name: value} for name, values in CHOICES.items() for value in values)]:
        if any(value != getattr(best, name) for name, value in setting.items()):
            candidate = clone(best).set_params(**setting)
            gains = losses - validator.losses(candidate)
            if gains.mean() > gains.std(ddof=1) / np.sqrt(len(gains)):
                best, losses = candidate, losses - gains
    return best
