"""Trains a priority model: features, the unsupervised filter, cross-validation, the fit, and calibration."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import roc_auc_score

from adwatch.models.risk.examples import Example
from adwatch.models.risk.indicators import COLUMN, CONTROL, FILTER_LEAVES, INDICATORS, SUPPORTED
from adwatch.models.risk.model import Model
from adwatch.models.risk.people import FindNames
from adwatch.models.risk.phrases import Phrases
from adwatch.models.risk.training.features import INDICATOR_SCALE, learn_features
from adwatch.models.risk.training.s3vmr import S3VMR
from adwatch.models.risk.training.selection import (
    Labels,
    Validator,
    calibrate,
    choose_weights,
    make_folds,
    poster_groups,
)
from adwatch.schemas.errors import AdwatchError

MIN_LABELS = 10
MIN_OF_EACH = 3
# The dual has a row and a column for each label, and CVXOPT's time grows with the cube of their number.
MAX_LABELS = 4000
# Weights are chosen on a sample of this size. The model and its calibration use all.
TUNING_LABELS = 600
TUNING_UNLABELLED = 4000
# The least weight of an indicator, where the margin is 1. Calibrated, it multiplies the odds by about 1.2 to 1.5.
INDICATOR_FLOOR = 0.08 / INDICATOR_SCALE
# The same for the signs of control. Some are too rare for labels to weigh, and each should count for much by itself.
CONTROL_FLOOR = 1.0 / INDICATOR_SCALE
# And the most for the words of an ordinary classified: about enough to cancel the "24/7" of a flat's front desk.
GOODS_CEILING = -1.25 / INDICATOR_SCALE


class Options(NamedTuple):
    """`weights` are Cl, Cr and Cs, if cross-validation is not to choose them."""

    with_origin: bool = False
    trust_indicators: bool = False
    filter_leaves: int = FILTER_LEAVES
    words_of: Sequence[str] = ()
    weights: tuple[float, float, float] | None = None
    unexplained_limit: float | None = None


def labels_of(examples: Sequence[Example], least_of_each: int = MIN_OF_EACH) -> Labels:
    """The labels to learn from, of examples whose labelled ones come first."""
    labels = np.array([example.label for example in examples if example.label is not None], int)
    negatives, positives = np.bincount(labels, minlength=2)
    if len(labels) < MIN_LABELS or min(negatives, positives) < least_of_each:
        fault = "only one class is labelled" if len(labels) and not min(negatives, positives) else "too few labels"
        raise AdwatchError(
            f"{fault}: {positives:,} different ads have label 1 and {negatives:,} have label 0. This needs"
            f" {max(MIN_LABELS, 2 * least_of_each)} labels or more, and {least_of_each} of each."
            " `adwatch label` picks the ads most worth labelling"
        )
    return labels


def limit_labels(examples: Sequence[Example], limit: int) -> list[Example]:
    """The examples with at most that many labelled, and those first. The rarer class is the last to lose any."""
    rare, common = sorted(([at for at, ad in enumerate(examples) if ad.label == label] for label in (0, 1)), key=len)
    rare = rare[: limit // 2]
    kept = sorted([*rare, *common[: limit - len(rare)]])
    others = sorted(set(range(len(examples))).difference(kept))
    return [examples[at] for at in kept] + [examples[at].unlabelled() for at in others]


def filtered(ads: sparse.csr_array, labelled: int, leaves: int) -> sparse.csr_array:
    """The unsupervised filter: unlabelled ads with no indicator go, as long as `leaves` unlabelled ads are left."""
    kept = ads[:, : len(INDICATORS)].sum(axis=1) > 0
    kept[:labelled] = True
    kept[np.flatnonzero(~kept)[: max(leaves - kept[labelled:].sum(), 0)]] = True
    return ads[kept]


def floors_on(names: Sequence[str]) -> dict[int, float]:
    return {COLUMN[name]: CONTROL_FLOOR if name in CONTROL else INDICATOR_FLOOR for name in names}


def starting_estimator(with_origin: bool, ads: int) -> S3VMR:
    """The weights that cross-validation starts from, chosen on fictional ads and on half of a set of text messages."""
    floors = floors_on(
        [name for name, reason in INDICATORS if reason and (with_origin or name != "countries_of_interest")]
    )
    # Among few ads, the nearest are not near, and the graph deserves less trust.
    Cs = float(round(5000 * min(ads / 2500, 1) ** 2))
    return S3VMR(
        Cl=4.0,
        Cr=3.0,
        Cs=Cs,
        indicators=len(INDICATORS),
        class_weight="balanced",
        floors=floors,
        ceilings={COLUMN["goods"]: GOODS_CEILING},
    )


def train_model(examples: Sequence[Example], phrases: Phrases, options: Options, find_names: FindNames) -> Model:
    given = labels_of(examples)
    examples = limit_labels(examples, MAX_LABELS)
    labels = labels_of(examples)
    features = learn_features(examples, phrases, options.with_origin, find_names, options.words_of)
    ads = filtered(features.ads, len(labels), options.filter_leaves)
    groups = poster_groups(ads[: len(labels), len(INDICATORS) :], [ad.contacts for ad in examples[: len(labels)]])

    estimator = starting_estimator(options.with_origin, ads.shape[0])
    final = Validator(estimator, ads, labels, make_folds(labels, groups))
    if options.weights:
        estimator.set_params(**dict(zip(("Cl", "Cr", "Cs"), options.weights, strict=True)))
    else:
        few = _tuning_sample(labels)
        sample = np.concatenate([few, np.setdiff1d(np.arange(ads.shape[0]), few)[:TUNING_UNLABELLED]])
        whole = len(few) == len(labels) and len(sample) == ads.shape[0]
        tuning = (
            final if whole else Validator(estimator, ads[sample], labels[few], make_folds(labels[few], groups[few]))
        )
        untrusting = {"floors": floors_on(SUPPORTED), "ceilings": None}
        estimator = choose_weights(estimator, tuning, [] if options.trust_indicators else [untrusting])

    held_out = final.scores(estimator)
    slope, offset = calibrate(held_out, labels)
    # Where labels were left out, the odds go back to the balance of the classes in all of them.
    offset += _log_odds(given) - _log_odds(labels)
    solution = estimator.solve(final.kernel(estimator), labels)
    weights = slope * estimator.weights(final.geometry, final.rows(estimator), solution)
    of_indicators, of_terms = np.split(weights, [len(INDICATORS)])
    card = {
        "labels": len(labels),
        "of_interest": int(labels.sum()),
        "unlabelled": len(examples) - len(labels),
        "filtered_out": len(examples) - ads.shape[0],
        "Cl": estimator.Cl,
        "Cr": estimator.Cr,
        "Cs": estimator.Cs,
        "indicators_trusted": len(estimator.floors or ()) > len(SUPPORTED),
        "cross_validated_auc": round(float(roc_auc_score(labels, held_out)), 3),
    }
    return Model(
        card=card,
        with_origin=options.with_origin,
        bias=round(slope * solution.bias + offset, 4),
        unexplained_limit=options.unexplained_limit,
        indicators=dict(zip(COLUMN, (INDICATOR_SCALE * of_indicators).round(4).tolist(), strict=True)),
        common_phrases=features.common_phrases,
        terms=dict(zip(features.vocabulary, zip(features.idf, of_terms.round(4).tolist(), strict=True), strict=True)),
    )


def _tuning_sample(labels: Labels) -> Labels:
    if len(labels) <= TUNING_LABELS:
        return np.arange(len(labels))
    return np.sort(np.concatenate([np.flatnonzero(labels == label)[: TUNING_LABELS // 2] for label in (0, 1)]))


def _log_odds(labels: Labels) -> float:
    return float(np.log(labels.sum() / (len(labels) - labels.sum())))
