"""Measures S3VM-R beside its baselines, as the paper does. Every learner keeps fixed settings."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import metrics
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import LinearSVC

from adwatch.models.risk.examples import Example
from adwatch.models.risk.graph import heat_graph
from adwatch.models.risk.indicators import INDICATORS
from adwatch.models.risk.people import FindNames
from adwatch.models.risk.phrases import Phrases
from adwatch.models.risk.training.features import learn_features
from adwatch.models.risk.training.geometry import Floats
from adwatch.models.risk.training.s3vmr import S3VMR, UNLABELLED
from adwatch.models.risk.training.selection import Labels, Validator, make_folds, poster_groups
from adwatch.models.risk.training.trainer import Options, filtered, labels_of, starting_estimator
from adwatch.models.words import Positions

Row = dict[str, Any]
# Learns from the first set of labelled ads, and scores the second. Above zero is of interest.
Learner = Callable[[Positions, Positions], Floats]

FOLDS = 10
SPACES = {"F1": slice(len(INDICATORS)), "F2": slice(len(INDICATORS), None), "F1+F2": slice(None)}
_CURVE_LABELS = (10, 20, 50, 100, 200, 500, 1000, 2000)


class Evaluation:
    def __init__(self, examples: Sequence[Example], phrases: Phrases, options: Options, find_names: FindNames) -> None:
        self.labels = labels = labels_of(examples, FOLDS)
        features = learn_features(examples, phrases, options.with_origin, find_names)
        self.ads = filtered(features.ads, len(labels), options.filter_leaves)
        groups = poster_groups(self.ads[: len(labels), SPACES["F2"]], [ad.contacts for ad in examples[: len(labels)]])
        self.folds = make_folds(labels, groups, FOLDS)
        self._learners = {space: self._make_learners(space, options.with_origin) for space in SPACES}

    def _make_learners(self, space: str, with_origin: bool) -> dict[str, Learner]:
        ads, labels = self.ads[:, SPACES[space]], self.labels
        full, laplacian = (starting_estimator(with_origin, ads.shape[0]) for _ in range(2))
        if space == "F2":
            full.set_params(indicators=0, floors=None, ceilings=None, Cr=0.0)
        elif space == "F1":
            full.set_params(Cs=0.0)
        # The Laplacian SVM knows no indicators: its one graph is built on whatever space it is given.
        laplacian.set_params(indicators=0, floors=None, ceilings=None, Cr=0.0)
        return {
            "S3VM-R": _semi_supervised(full, ads, labels),
            "Laplacian SVM": _semi_supervised(laplacian, ads, labels),
            "SVM": partial(_supervised, LinearSVC(class_weight="balanced", random_state=0), ads, labels),
            "label spreading": partial(_spread, heat_graph(ads, full.neighbours, full.heat), labels),
            "logistic regression": partial(_supervised, LogisticRegression(class_weight="balanced"), ads, labels),
        }

    def metrics(self) -> Iterator[Row]:
        """Precision, recall and F1 are those of the class of interest."""
        for space, learners in self._learners.items():
            for name, learner in learners.items():
                scores = self._held_out(learner, len(self.labels))
                said = scores > 0
                precision, recall, f1, _ = metrics.precision_recall_fscore_support(
                    self.labels, said, average="binary", zero_division=0
                )
                figures = (self._auc(scores), (said == self.labels).mean(), precision, recall, f1)
                named = zip(("auc", "accuracy", "precision", "recall", "f1"), figures, strict=True)
                yield {"learner": name, "space": space, **{key: round(float(value), 4) for key, value in named}}

    def indicators(self) -> list[Row]:
        """The indicators by χ², with the share of each class that shows them."""
        shown = self.ads[: len(self.labels), SPACES["F1"]].toarray() > 0
        with np.errstate(invalid="ignore"):
            statistics, chances = chi2(shown, self.labels)
        rows: list[Row] = [
            {
                "indicator": indicator.name,
                "chi2": round(float(np.nan_to_num(statistics[column])), 2),
                "p": round(float(np.nan_to_num(chances[column], nan=1)), 4),
                "of_interest": round(float(shown[self.labels == 1, column].mean()), 3),
                "others": round(float(shown[self.labels == 0, column].mean()), 3),
            }
            for column, indicator in enumerate(INDICATORS)
        ]
        return sorted(rows, key=lambda row: -row["chi2"])

    def curve(self) -> list[Row]:
        """The AUC on both spaces, where each fold learns from only so many of its labels."""
        most = min(len(seen) for seen, _ in self.folds)
        return [
            {"learner": name, "labels": count, "auc": round(self._auc(self._held_out(learner, count)), 4)}
            for name, learner in self._learners["F1+F2"].items()
            for count in [*(count for count in _CURVE_LABELS if count < most), most]
        ]

    def _held_out(self, learner: Learner, count: int) -> Floats:
        scores = np.zeros(len(self.labels))
        for fold, (seen, held) in enumerate(self.folds):
            scores[held] = learner(self._some_of(seen, count, np.random.default_rng(fold)), held)
        return scores

    def _some_of(self, seen: Positions, count: int, random: np.random.Generator) -> Positions:
        if count >= len(seen):
            return seen
        positives = np.clip(round(count * self.labels[seen].mean()), 1, count - 1)
        shuffled = random.permutation(seen)
        of_interest = self.labels[shuffled] == 1
        return np.concatenate([shuffled[of_interest][:positives], shuffled[~of_interest][: count - positives]])

    def _auc(self, scores: Floats) -> float:
        """The mean over folds, since each fold's model has a scale of its own. Pooled, if no fold has both classes."""
        mixed = [held for _, held in self.folds if len(set(self.labels[held])) == 2] or [np.arange(len(scores))]
        return float(np.mean([metrics.roc_auc_score(self.labels[held], scores[held]) for held in mixed]))


def _semi_supervised(estimator: S3VMR, ads: sparse.csr_array, labels: Labels) -> Learner:
    return partial(Validator(estimator, ads, labels, []).predict, estimator)


def _supervised(estimator: Any, ads: sparse.csr_array, labels: Labels, seen: Positions, held: Positions) -> Floats:
    return estimator.fit(ads[seen], labels[seen]).decision_function(ads[held])


def _spread(graph: sparse.csr_array, labels: Labels, seen: Positions, held: Positions) -> Floats:
    """Label spreading on the sparse neighbour graph, cut at the share of labels that are of interest."""
    known = np.full(graph.shape[0], UNLABELLED)
    known[seen] = labels[seen]
    spreading = LabelSpreading(kernel=lambda *_: sparse.csr_matrix(graph), alpha=0.8, max_iter=200)
    shares = spreading.fit(np.zeros((len(known), 1)), known).label_distributions_[held]
    return shares[:, 1] - labels[seen].mean() * shares.sum(axis=1)


def plot_curve(curve: Sequence[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for learner in dict.fromkeys(row["learner"] for row in curve):
        points = [(row["labels"], row["auc"]) for row in curve if row["learner"] == learner]
        axes.plot(*zip(*points, strict=True), marker="o", label=learner)
    axes.set(xscale="log", xlabel="Labelled ads", ylabel="Ten-fold AUC")
    counts = sorted({row["labels"] for row in curve})
    axes.set_xticks(counts, list(map(str, counts)))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=150)
