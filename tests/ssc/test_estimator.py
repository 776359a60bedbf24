import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import subspace_angles
from sklearn.datasets import load_digits, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.utils.estimator_checks import check_estimator

from a4.solvers import exact_coefficients, omp_coefficients
from solutions import SparseSubspaceClustering, clustering
from solutions.estimator.parameters import RULES
from tests.ssc.helpers import same_groups, union

pytestmark = pytest.mark.filterwarnings("ignore::solutions.estimator.UnclearSubspacesWarning")


def fit(X, n_clusters=None, **settings):
    return SparseSubspaceClustering(n_clusters, **{"random_state": 0} | settings).fit(X)


def assert_found(model, truth, bases, degrees=5):
    assert model.n_clusters_ == len(bases)
    assert same_groups(model.labels_, truth)
    for k, basis in enumerate(bases):
        label = model.labels_[truth == k][0]
        found = model.bases_[label]
        assert model.dimensions_[label] == basis.shape[1]
        np.testing.assert_allclose(found.T @ found, np.eye(basis.shape[1]), atol=1e-10)
        assert np.degrees(subspace_angles(found, basis).max()) < degrees


@pytest.mark.parametrize("settings", [{}, {"graph": (0.01, 10)}, {"graph": "table"}])
def test_scikit_learn_conventions(settings):
    check_estimator(SparseSubspaceClustering(**settings), on_skip=None)


def test_every_parameter_is_checked():
    assert {*RULES, "random_state"} == set(SparseSubspaceClustering().get_params())


def test_the_reference_answers_load_without_numba():
    code = "import sys, solutions.reduction; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_wine_gives_the_result_of_the_lesson():
    X, truth = load_wine(return_X_y=True)
    model = fit(X, 3, affine=True, penalty=1.957)
    assert (model.affinity_matrix_.toarray() < 1e-5).sum() == 28_954
    assert sorted(np.bincount(model.labels_)) == [49, 63, 66]
    assert adjusted_rand_score(truth, model.labels_) == pytest.approx(0.912130, abs=1e-6)
    assert normalized_mutual_info_score(truth, model.labels_) == pytest.approx(0.895810, abs=1e-6)


def test_it_agrees_with_the_exercises():
    X = union([1, 2, 2], D=12, n=15, shift=1.0)[0]
    expected = clustering.cluster_subspaces(X.T, penalty=0.1)
    model = fit(X, affine=True, penalty=0.1, energy=0.99)
    assert_found(model, expected["labels"], expected["bases"], degrees=1e-4)
    for k, offset in enumerate(expected["offsets"]):
        label = model.labels_[expected["labels"] == k][0]
        np.testing.assert_allclose(model.offsets_[label], offset)


def test_with_alpha_it_solves_the_program_on_the_data_as_given():
    X = union([2, 3])[0]
    model, solved = fit(X, alpha=9, errors="both"), exact_coefficients(X.T, alpha=9, errors="both")
    assert (model.representation_matrix_ != solved.C.T).nnz == 0


@pytest.mark.parametrize("noise", [0.0, 0.02])
@pytest.mark.parametrize("unit", [1e-170, 1.0, 1e170])
def test_defaults_find_everything_in_any_unit(noise, unit):
    X, truth, bases, _ = union([3, 5, 7, 3], D=60, n=80, noise=noise)
    model = fit(X * unit)
    assert_found(model, truth, bases)
    assert model.converged_
    assert not np.any(model.offsets_)
    assert np.linalg.norm(X - model.representation_matrix_ @ X) < 0.2 * np.linalg.norm(X)


@pytest.mark.parametrize("shape", [(120, 1), (30,)], ids=["points", "features"])
def test_defaults_cope_with_mixed_scales(shape):
    X, truth, _, _ = union([3, 4, 5], noise=0.003)
    model = fit(X * 10 ** np.random.default_rng(0).uniform(-3, 3, shape))
    assert same_groups(model.labels_, truth)
    assert sorted(model.dimensions_) == [3, 4, 5]


@pytest.mark.parametrize(
    ("dimensions", "D", "n"),
    [([2, 1, 1], 3, 50), ([2, 2, 2], 3, 80), ([6] * 5, 9, 200), ([4], 10, 60), ([3, 3], 300, 10)],
    ids=["plane and lines", "crossing planes", "overlapping", "just one", "few points"],
)
def test_defaults_on_hard_arrangements(dimensions, D, n):
    X, truth, bases, _ = union(dimensions, D, n, noise=0.0)
    assert_found(fit(X), truth, bases)


def test_one_subspace_with_two_levels_of_noise_is_not_split():
    X, truth, bases, _ = union([2, 3], D=200, n=200, noise=0.001)
    X[::2] += np.random.default_rng(1).normal(0, 0.005, X[::2].shape)
    assert_found(fit(X), truth, bases)


def test_affine_subspaces_have_offsets_and_predict_new_points():
    X, truth, bases, offsets = union([1, 2, 3], n=60, shift=3.0)
    model = fit(X[::2], affine=True)
    assert_found(model, truth[::2], bases)
    np.testing.assert_allclose(model.representation_matrix_.sum(axis=1), 1)
    for basis, offset, label in zip(bases, offsets, model.labels_[::30], strict=True):
        apart = model.offsets_[label] - offset
        assert np.linalg.norm(apart - basis @ (basis.T @ apart)) < 0.05
    assert (model.predict(X[1::2]) == model.labels_).all()


@pytest.mark.parametrize("affine", [False, True])
def test_missing_entries(affine):
    X, truth, bases, _ = union([2, 4], n=120, shift=float(affine))
    X[np.random.default_rng(0).random(X.shape) < 0.25] = np.nan
    model = fit(X[::2], affine=affine)
    assert_found(model, truth[::2], bases)
    assert (model.predict(X[1::2]) == model.labels_).all()


@pytest.mark.parametrize(("errors", "noise"), [("outliers", 0.0), ("both", 0.01)])
def test_outlying_entries(errors, noise):
    X, truth, bases, _ = union([2, 4], n=120, noise=noise)
    rng = np.random.default_rng(0)
    wild = rng.random(X.shape) < 0.03
    excess = wild * rng.choice([-3, 3], X.shape)
    X += excess
    model = fit(X[::2], errors=errors)
    assert_found(model, truth[::2], bases)
    np.testing.assert_allclose(model.outliers_.toarray(), excess[::2], atol=0.1)
    assert (model.predict(X[1::2]) == model.labels_).all()


def test_on_data_with_no_clear_subspaces_the_graph_decides():
    X, truth = load_digits(n_class=4, return_X_y=True)
    model = fit(X, 4, postprocessing="refined")
    assert same_groups(model.labels_, fit(X, 4, postprocessing="paper").labels_)
    assert adjusted_rand_score(truth, model.labels_) > 0.6


@pytest.mark.parametrize(
    ("settings", "solve", "options"),
    [
        ({"alpha": 50, "l1_ratio": 0.5}, exact_coefficients, {"alpha": 50, "l1_ratio": 0.5}),
        ({"alpha": 50, "l1_ratio": 0}, exact_coefficients, {"alpha": 50, "l1_ratio": 0}),
        ({"solver": "omp", "n_nonzero": 4}, omp_coefficients, {"n_nonzero": 4}),
    ],
    ids=["elastic net", "ridge", "omp"],
)
def test_the_rest_of_the_family_clusters_too(settings, solve, options):
    X, truth, bases, _ = union([4, 5])
    model = fit(X, 2, **settings)
    assert_found(model, truth, bases)
    assert model.graph_ == "sparse"
    assert abs(model.representation_matrix_ - solve(X.T, **options).C.T).max() < 1e-9


@pytest.mark.parametrize("seed", range(10))
def test_all_the_energy_is_the_rank(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 4)) @ rng.normal(size=(4, 20))
    assert fit(X, 1, energy=1.0).dimensions_ == [4]


def test_admm_clusters_too_and_admits_an_early_stop():
    X, truth, bases, _ = union([2, 3])
    with pytest.warns(ConvergenceWarning):
        model = fit(X, 2, solver="admm", alpha=20, share=0.9, max_iter=50)
    assert_found(model, truth, bases)
    assert (model.converged_, model.n_iter_) == (False, 50)


@pytest.mark.parametrize("settings", [{}, {"n_clusters": 2, "alpha": 20}])
def test_copies_multiples_and_zeros(settings):
    X, truth, _, _ = union([3, 4], n=60)
    everything = np.vstack([X, X, -2 * X, np.zeros((3, 30))])
    model = fit(everything, **settings)
    assert same_groups(model.labels_[:-3], np.tile(truth, 3))
    assert sorted(model.dimensions_) == [3, 4]
    C, W = model.representation_matrix_, model.affinity_matrix_
    assert not C.diagonal().any()
    np.testing.assert_allclose((C @ everything)[120:], everything[120:])
    assert W.shape == C.shape
    assert (W != W.T).nnz == 0


def test_points_measured_twice():
    X, truth, bases, _ = union([3, 4])
    again = X + np.random.default_rng(1).normal(0, 1e-3, X.shape)
    assert_found(fit(np.vstack([X, again])), np.tile(truth, 2), bases)


@pytest.mark.parametrize("settings", [{}, {"alpha": 20}, {"penalty": 0.01}])
def test_more_pieces_than_clusters(settings):
    X, truth, _, _ = union([2, 2, 2, 2, 2], D=100, n=20, noise=0.0)
    labels = fit(X, 2, **settings).labels_
    assert set(labels) == {0, 1}
    assert all(len(set(labels[truth == k])) == 1 for k in range(5))


@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize("n_clusters", [None, 1, 2])
@pytest.mark.parametrize(
    "X",
    [np.zeros((5, 3)), np.ones((5, 3)), np.eye(6), np.outer(range(9), [1, 2]), [[1], [2]]],
    ids=["zeros", "equal", "orthogonal", "collinear", "two numbers"],
)
@pytest.mark.parametrize("graph", ["auto", (0.01, 3), "table", "precise"])
def test_degenerate_data_gets_a_consistent_answer(X, n_clusters, affine, graph):
    model = fit(X, n_clusters, affine=affine, graph=graph)
    assert set(model.labels_) == set(range(n_clusters or model.n_clusters_))
    assert len(model.bases_) == model.n_clusters_
    assert all(np.isfinite(part).all() for part in [*model.bases_, *model.offsets_])
    assert set(model.predict(X)) <= set(model.labels_)


def read_only(X):
    X.flags.writeable = False
    return X


@pytest.mark.parametrize("convert", [np.float32, np.int16, read_only, pd.DataFrame, list])
def test_kinds_of_array(convert):
    X, truth, bases, _ = union([2, 3])
    assert_found(fit(convert(1000 * X)), truth, bases)


@pytest.mark.parametrize(
    ("X", "settings", "cause"),
    [
        ([[1, 2], [np.inf, 1]], {}, "infinity"),
        ([[1, 2]], {}, "1 sample"),
        ([[1, 2], [np.nan, np.nan]], {}, "Row 1 of X is all NaN"),
        (np.eye(3), {"n_clusters": 4}, "3 points cannot form"),
        (np.eye(3), {"alpha": -1}, "alpha"),
        (np.eye(3), {"share": 0}, "share"),
        (np.eye(3), {"solver": "fast"}, "solver"),
        (np.eye(3), {"n_clusters": 1.5}, "n_clusters must be a whole number"),
        (np.eye(3), {"l1_ratio": 2}, "l1_ratio"),
        (np.eye(3), {"graph": (0.1, 0)}, "graph must be"),
        (np.eye(3), {"graph": (0.1, 2), "alpha": 20}, "leave out alpha=20"),
        (np.eye(3), {"graph": "table", "alpha": 20}, "leave out alpha=20"),
        ([[1, 2], [np.nan, 1]], {"graph": "table"}, "missing entries"),
        ([[1, 2], [np.nan, 1]], {"graph": (0.1, 2)}, "missing entries"),
        (np.eye(3), {"solver": "omp", "affine": True}, "cannot be used with affine=True"),
        (np.eye(3), {"random_state": "x"}, "seed"),
    ],
)
def test_bad_input_names_its_cause(X, settings, cause):
    with pytest.raises(ValueError, match=cause):
        fit(X, **settings)
