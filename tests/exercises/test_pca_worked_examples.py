"""Worked examples of assignment `pca`, up to the full tumour data, with their known figures.

They ask for nothing that `a4 check` does not, and they carry no points of their own.
"""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import a4
from a4.checks.pca import assignment
from a4.datasets.tumours import create_big_X_y
from a4.evaluation import NFolds, helpful_eq, mean_squared_error
from a4kit.checks.local import call_saved


@pytest.fixture
def call():
    """Call a function of your saved file, in a process of its own."""
    return partial(call_saved, assignment)


def needs(*exercises):
    """`test_exercises.py` explains a failing exercise better than these examples could."""
    for name in exercises:
        if not a4.check(name).passed:
            pytest.skip(f"waits for {name}")


def tumour_split():
    X, y, _ = create_big_X_y()
    return NFolds(X, y, seed=5).get_fold(0)[:2]


def correlated_cloud(seed):
    random = np.random.RandomState(seed)
    return (random.rand(2, 2) @ random.randn(2, 100)).T


def test_center_and_scale(call):
    needs("center_and_scale")
    X = np.array([[0, 0.5, 7], [1, 1.5, -10], [2, 4.5, 0], [3, 5.5, 999]])
    X_norm, center, std = call("center_and_scale", X)
    assert helpful_eq([np.mean(X_norm), np.var(X_norm)], [0, 1])
    assert helpful_eq(X_norm, scale(X))
    assert helpful_eq(np.ravel(center), [1.5, 3, 249])
    assert helpful_eq(np.ravel(std), [1.118, 2.062, 433.055])

    cloud = correlated_cloud(0)
    normalised = call("center_and_scale", cloud)
    assert helpful_eq(normalised[0], scale(cloud))
    assert helpful_eq(call("uncenter_and_unscale", *normalised), cloud)


@pytest.mark.parametrize("k", [1, 2])
def test_svd_to_components_and_score(call, k):
    needs("svd_to_components_and_score")

    def components_and_score(X):
        decomposition = np.linalg.svd(X, full_matrices=False)
        return map(np.array, call("svd_to_components_and_score", *decomposition, k))

    components, score = components_and_score(scale([[0, 0.4], [1, 1.6], [2, 2.4], [3, 3.6]]))
    assert helpful_eq(components[0, 0], 0, failing_is_good=True)
    assert helpful_eq(components[0, 0], components[0, 1])
    assert helpful_eq(score[:2, 0], -score[[3, 2], 0])

    cloud = scale(correlated_cloud(39))
    library = PCA(k).fit(cloud)
    components, score = components_and_score(cloud)
    signs = np.sign(np.sum(components * library.components_, axis=1))  # either sign is right
    assert helpful_eq(components * signs[:, None], library.components_)
    assert helpful_eq(score * signs, library.transform(cloud))


REBUILT_FROM_K = {
    1: [
        [-0.93533774, -0.93443902, 0.93533774, -0.93414063],
        [-0.09948932, -0.09939373, 0.09948932, -0.09936199],
    ],
    2: [
        [-0.57078589, -1.07598312, 0.57078589, -1.52258937],
        [0.98203221, -0.51931478, -0.98203221, -1.84512183],
    ],
    3: [
        [-0.34009009, -2.06024096, 0.34009009, -1.0],
        [1.06081081, -0.85542169, -1.06081081, -1.66666667],
    ],
}


@pytest.mark.parametrize("k", REBUILT_FROM_K)
def test_score_new_data(call, k):
    needs("score_new_data")
    old = scale([[0, 0.4, -1, 1], [1, 1.6, -2, 2], [2, 3.4, -3, 3.5], [3, 4.6, -4, 5]])
    new = scale([[0.5, 0.99, 1, -2], [2.5, 3.99, -42, -9]])
    components = PCA(k).fit(old).components_
    score = call("score_new_data", new, [1.42, 2.42, 4, 4], [1.11, 1.66, 2, 3], components)
    assert helpful_eq(score @ components, REBUILT_FROM_K[k])


def test_mean_impute(call):
    needs("mean_impute")
    train, test = call(
        "mean_impute", np.array([[1, 2, np.nan], [3, 4, 5]]), np.array([[np.nan, 0, 3]])
    )
    assert helpful_eq(train, [[1, 2, 5], [3, 4, 5]])
    assert helpful_eq(test, [[2, 0, 3]])

    train, test = call("mean_impute", *tumour_split())
    means = [np.mean(part) for part in (train[0], test[0], train, test)]
    assert_allclose(means, [62.12441681, 53.21256512, 57.90520707, 58.20296278], rtol=1e-6)


def test_only_num(call):
    needs("only_num")
    X = np.array([[-1, 0, 1, 2], [-3, 1, 4, 5]])
    assert helpful_eq(call("only_num", X, [1]), [[-1, 1, 2], [-3, 4, 5]])
    X, _, non_num_idx = create_big_X_y()
    assert helpful_eq(call("only_num", X, non_num_idx), X[:, 2:])


def test_replace_num_with_score(call):
    needs("replace_num_with_score")
    X = np.array([[1, 2.1, 4.3], [0, 4.2, 5.3]])
    assert helpful_eq(
        call("replace_num_with_score", X, [0], [[0, 1], [3, 2]]), [[1, 0, 1], [0, 3, 2]]
    )
    assert helpful_eq(call("replace_num_with_score", X[:1], [0, 1], [[50]]), [[1, 2.1, 50]])


PREPROCESS = (
    "center_and_scale",
    "svd_to_components_and_score",
    "score_new_data",
    "mean_impute",
    "only_num",
    "replace_num_with_score",
)


@pytest.mark.parametrize(
    ("non_num_idx", "pca_k", "accuracies"),
    [
        ([], False, [[0.91549296, 0.89824561], [0.9084507, 0.91578947]]),
        ([], 2, [[0.91549296, 0.92631579], [0.92605634, 0.93684211]]),
        (
            [0, 1, 2],
            False,
            [
                [0.92592593, 0.89473684, 0.91052632],
                [0.8994709, 0.89473684, 0.92105263],
                [0.91005291, 0.89473684, 0.92631579],
                [0.92592593, 0.91052632, 0.91052632],
            ],
        ),
        (
            [0, 1, 2],
            2,
            [
                [0.92063492, 0.88947368, 0.91578947],
                [0.88888889, 0.9, 0.9],
                [0.8994709, 0.92105263, 0.9],
                [0.93121693, 0.87894737, 0.91052632],
            ],
        ),
    ],
)
def test_repeated_cross_validation(call, non_num_idx, pca_k, accuracies):
    needs(*PREPROCESS, "repeated_cross_validation")
    X, y = load_breast_cancer(return_X_y=True)
    result = call("repeated_cross_validation", X, y, *np.shape(accuracies), non_num_idx, pca_k)
    assert helpful_eq(result, accuracies)


def test_approx_X_from_X_with_score(call):
    needs(*PREPROCESS, "approx_X_from_X_with_score")
    train, test = np.array([[0, 0.4], [1, 1.6], [2, 3.4], [3, 4.6]]), np.array([[4, 5.6]])
    _, scored, fitted = call("preprocess", train, test, [], 1)
    assert helpful_eq(np.abs(scored), [[2.93797197]])  # either sign is right
    rebuilt = call("approx_X_from_X_with_score", scored, fitted, [])
    assert helpful_eq(rebuilt, [[3.82267078, 5.85623919]])
    assert_allclose(mean_squared_error(test, rebuilt), 0.04855208631, rtol=1e-4)

    train, test = call("mean_impute", *tumour_split())
    _, scored, fitted = call("preprocess", train, test, [0, 1], 2)
    rebuilt = np.array(call("approx_X_from_X_with_score", scored, fitted, [0, 1]))
    assert helpful_eq(rebuilt[:5, -1], [0.07272649, 0.08546382, 0.07856379, 0.07790174, 0.10962264])
    assert_allclose(mean_squared_error(test, rebuilt), 2760.755214, rtol=1e-6)
