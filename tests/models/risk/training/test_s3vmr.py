import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from adwatch.models.risk import graph
from adwatch.models.risk.training.s3vmr import S3VMR

INDICATORS, LABELLED = 12, 30


def ads(count=90, terms=25, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(2, size=count)
    shown = random.random((count, INDICATORS)) < 0.15 + 0.2 * truth[:, None]
    text = random.random((count, terms)) ** 4 + 0.2 * truth[:, None] * (np.arange(terms) < 4)
    X = np.hstack([shown, text / np.linalg.norm(text, axis=1, keepdims=True)])
    return X, np.where(np.arange(count) < LABELLED, truth, -1)


def dense_heat_graph(vectors, neighbours, heat):
    distances = np.square(vectors[:, None] - vectors[None]).sum(axis=2)
    np.fill_diagonal(distances, np.inf)
    near = distances <= np.sort(distances, axis=1)[:, [neighbours - 1]]
    return np.exp(-distances / (4 * heat)) * (near | near.T)


def transcription(X, labels, Cl, Cr, Cs):
    """Equations 6, 9 and 19 to 21, in dense matrices, with a solver of its own."""
    y = 2.0 * labels[:LABELLED] - 1
    F = X[:, :INDICATORS] @ X[:, :INDICATORS].T / INDICATORS
    W = dense_heat_graph(X[:, INDICATORS:], 10, 0.25)
    L, L_prime = ((np.diag(weights.sum(axis=1)) - weights) / weights.sum() for weights in (F, W))
    K, J, Y = X @ X.T, np.eye(LABELLED, len(X)), np.diag(y)
    M = np.eye(len(X)) + (Cr * L + Cs * L_prime) @ K
    Q = Y @ J @ K @ np.linalg.inv(M) @ J.T @ Y
    beta = minimize(
        lambda beta: (beta @ Q @ beta / 2 - beta.sum(), Q @ beta - 1),
        np.zeros(LABELLED),
        jac=True,
        bounds=[(0, Cl)] * LABELLED,
        constraints={"type": "eq", "fun": lambda beta: beta @ y},
        options={"ftol": 1e-13, "maxiter": 1000},
    ).x
    scores = K @ np.linalg.solve(M, J.T @ Y @ beta)
    on_margin = (beta > 1e-5) & (beta < Cl - 1e-5)
    return scores + (y - scores[:LABELLED])[on_margin].mean()


@pytest.mark.parametrize(("Cl", "Cr", "Cs"), [(0.6, 0.2, 0.2), (2, 10, 0), (2, 0, 30), (5, 8, 50)])
@pytest.mark.parametrize(("tol", "error"), [(1e-7, 1e-4), (1e-3, 2e-2)])
def test_it_agrees_with_a_dense_transcription_of_the_equations(Cl, Cr, Cs, tol, error):
    X, y = ads()
    model = S3VMR(Cl, Cr, Cs, INDICATORS, tol=tol).fit(sparse.csr_array(X), y)
    np.testing.assert_allclose(model.decision_function(X), transcription(X, y, Cl, Cr, Cs), atol=error)


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 1, 1: 4}])
def test_with_no_laplacian_it_is_the_plain_svm(class_weight):
    X, y = ads(seed=1)
    ours = S3VMR(0.6, 0, 0, INDICATORS, class_weight=class_weight, tol=1e-7).fit(X, y)
    theirs = SVC(C=0.6, kernel="linear", class_weight=class_weight, tol=1e-8).fit(X[:LABELLED], y[:LABELLED])
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


def test_a_floor_holds_a_weight_up_and_one_already_met_changes_nothing():
    X, y = ads()
    free = S3VMR(2, 5, 5, INDICATORS, tol=1e-7).fit(X, y).coef_[0]
    lowest = int(free.argmin())
    assert free[lowest] < 0
    assert S3VMR(2, 5, 5, INDICATORS, floors={lowest: 0.3}).fit(X, y).coef_[0, lowest] == pytest.approx(0.3, abs=0.01)
    np.testing.assert_allclose(S3VMR(2, 5, 5, INDICATORS, floors={0: -9}, tol=1e-7).fit(X, y).coef_[0], free, atol=1e-4)


def test_unlabelled_ads_carry_a_label_to_words_that_no_labelled_ad_has():
    chains = np.kron(np.eye(2), np.eye(3, 4) + np.eye(3, 4, 1))
    X, y = np.repeat(chains, 2, axis=0), np.array([1, *[-1] * 5, 0, *[-1] * 5])
    far_ends = chains[[2, 5]]
    assert np.ptp(S3VMR(9, 0, 0).fit(X, y).decision_function(far_ends)) < 1e-6
    np.testing.assert_allclose(S3VMR(1e3, 0, 1e4).fit(X, y).decision_function(far_ends), [1, -1], atol=0.05)


def test_memory_stays_far_below_a_dense_matrix_of_all_ads():
    count = 12_000
    X = sparse.random_array((count, 3000), density=0.004, format="csr", rng=0)
    y = np.where(np.arange(count) < 40, np.arange(count) % 2, -1)
    tracemalloc.start()
    S3VMR(1, 1, 100, INDICATORS).fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < count**2 / 4


def test_the_trees_find_most_true_neighbours_and_nothing_false(monkeypatch):
    random = np.random.default_rng(0)
    vectors = sparse.csr_array(np.repeat(random.random((150, 60)) ** 8, 8, axis=0) + 0.02 * random.random((1200, 60)))
    exact = graph.heat_graph(vectors, 7, 0.25)
    monkeypatch.setattr(graph, "EXACT_ADS", 100)
    monkeypatch.setattr(graph, "LEAF_ADS", 100)
    found = graph.heat_graph(vectors, 7, 0.25)
    assert found.multiply(exact > 0).nnz > 0.95 * exact.nnz
    assert abs(found.multiply(exact > 0) - exact.multiply(found > 0)).max() < 1e-5
    assert found.diagonal().sum() == 0


@parametrize_with_checks(
    [S3VMR()], expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 is no class: it means unlabelled"}
)
def test_it_keeps_to_scikit_learns_interface(estimator, check):
    check(estimator)
