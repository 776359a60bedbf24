"""Choosing the graph, and admitting doubt."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine, make_circles
from sklearn.metrics import adjusted_rand_score

from a4.datasets.subspaces import circles
from solutions import SparseSubspaceClustering
from solutions.estimator import UnclearSubspacesWarning, attempt, choice
from solutions.estimator.cosines import Cosines
from tests.ssc.helpers import same_groups, union

quiet = pytest.mark.filterwarnings("ignore::solutions.estimator.UnclearSubspacesWarning")
no_doubt = pytest.mark.filterwarnings("error::solutions.estimator.UnclearSubspacesWarning")


def fit(X, n_clusters=None, **settings):
    return SparseSubspaceClustering(n_clusters, random_state=0, **settings).fit(X)


def lit_faces():
    """Groups that differ faintly, under strong directions that all share, with uneven noise."""
    X, truth, _, _ = union([4] * 5, D=80, n=50, noise=0.0)
    rng = np.random.default_rng(1)
    light = rng.normal(size=(250, 3)) @ rng.normal(size=(3, 80))
    return X + light + rng.normal(size=X.shape) * 0.3 / np.arange(1, 81), truth


@quiet
def test_digits_get_a_high_ridge():
    X, truth = load_digits(return_X_y=True)
    model = fit(X, 10)
    assert model.graph_.ridge > 1e-3
    assert adjusted_rand_score(truth, model.labels_) > 0.78


@quiet
def test_shared_directions_get_a_low_ridge():
    X, truth = lit_faces()
    model = fit(X, 5)
    assert model.graph_.ridge < 1e-3
    assert adjusted_rand_score(truth, model.labels_) > 0.95
    assert adjusted_rand_score(truth, fit(X, 5, graph=(100, 5)).labels_) < 0.5


@quiet
@pytest.mark.parametrize("X", [lit_faces()[0], union([2, 3, 4])[0]], ids=["neighbours", "sparse"])
@pytest.mark.parametrize("n_clusters", [None, 3])
def test_naming_the_chosen_graph_repeats_the_fit(X, n_clusters):
    chosen = fit(X, n_clusters, n_jobs=2)
    again = fit(X, n_clusters, graph=chosen.graph_, n_jobs=1)
    assert (again.labels_ == chosen.labels_).all()
    assert (again.affinity_matrix_ != chosen.affinity_matrix_).nnz == 0
    assert chosen.graph_ == max(
        chosen.graph_scores_, key=chosen.graph_scores_.get, default="sparse"
    )


def test_cosines_are_the_coefficients_of_ridge_regression():
    X = union([3, 4], D=12, noise=0.1)[0]
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    hat = X @ np.linalg.solve(X.T @ X + 0.01 * len(X) * np.eye(12), X.T)
    expected = np.abs(hat) / np.sqrt(np.outer(hat.diagonal(), hat.diagonal())) - np.eye(len(X))
    _, cosines = Cosines(X, affine=False, rank=12).neighbours(0.01, 5)
    np.testing.assert_allclose(cosines, -np.sort(-expected)[:, :5], atol=1e-4)


@no_doubt
@pytest.mark.parametrize(
    ("dimensions", "D", "n", "shift"),
    [([3, 5, 7], 200, 60, 0), ([2, 2, 2], 3, 200, 0), ([1, 2, 3], 40, 60, 3), ([4], 50, 100, 0)],
    ids=["many features", "crossing planes", "affine", "just one"],
)
def test_large_data_needs_no_solver_and_chooses_on_a_sample(dimensions, D, n, shift, monkeypatch):
    monkeypatch.setattr(attempt, "SMALL", 0)
    monkeypatch.setattr(choice, "SAMPLE", 150)
    monkeypatch.setattr(choice, "SAMPLE_PER_CLUSTER", 1)
    X, truth, _, _ = union(dimensions, D, n, noise=0.01 * (D > 3), shift=shift)
    model = fit(X, affine=shift > 0)
    assert model.graph_ in choice.CANDIDATES
    assert same_groups(model.labels_, truth)
    assert sorted(model.dimensions_) == dimensions
    C = model.representation_matrix_
    assert np.linalg.norm(X - C @ X) < 0.1 * np.linalg.norm(X)
    assert not C.diagonal().any()
    assert not shift or np.allclose(C.sum(axis=1), 1)


@pytest.mark.parametrize("settings", [{}, {"affine": True}, {"alpha": 20}])
@pytest.mark.parametrize(
    "X",
    [load_digits().data[:600], circles()[0].T, make_circles(200, noise=0.03, random_state=0)[0]],
    ids=["digits", "even circles", "noisy circles"],
)
def test_a_guessed_count_is_admitted(X, settings):
    with pytest.warns(UnclearSubspacesWarning, match="Pass n_clusters"):
        fit(X, energy=0.9, **settings)


@no_doubt
def test_a_guessed_dimension_is_admitted_until_energy_is_given():
    X = load_wine().data
    with pytest.warns(UnclearSubspacesWarning, match="Pass energy"):
        fit(X, 3, affine=True, penalty=1.957)
    fit(X, 3, affine=True, penalty=1.957, energy=0.99)


@no_doubt
@pytest.mark.parametrize(("noise", "missing"), [(0, 0), (0.05, 0), (0.02, 0.2)])
def test_clean_subspaces_raise_no_doubt(noise, missing):
    X = union([2, 3, 5], n=60, noise=noise)[0]
    X[np.random.default_rng(0).random(X.shape) < missing] = np.nan
    assert fit(X).n_clusters_ == 3
