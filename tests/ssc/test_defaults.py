"""Choosing the graph, and admitting doubt."""

import numpy as np
import pytest
from sklearn.datasets import (
    load_breast_cancer,
    load_digits,
    load_iris,
    load_wine,
    make_blobs,
    make_circles,
)
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from a4.datasets.subspaces import circles, rigid_motions
from solutions import SparseSubspaceClustering
from solutions.estimator import UnclearSubspacesWarning, choice, clustering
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


def drifting_tracks():
    """Tracked points whose small errors add up from frame to frame, so that noise is uneven."""
    Y, truth = rigid_motions(n_points=80)[:2]
    steps = np.random.default_rng(0).normal(size=Y.shape)
    return (Y + 2e-4 * Y.std() * steps.cumsum(axis=0)).T, truth


@quiet
@pytest.mark.parametrize(
    ("load", "least"), [(load_wine, 0.88), (load_breast_cancer, 0.75), (load_iris, 0.85)]
)
def test_standardised_tables(load, least):
    X, truth = load(return_X_y=True)
    X = scale(X)
    model = fit(X, truth.max() + 1)
    assert model.graph_ == "table"
    assert adjusted_rand_score(truth, model.labels_) > least
    assert (model.predict(X) == model.labels_).all()


@quiet
def test_a_table_with_many_repeated_rows_is_still_centred():
    X, truth = load_wine(return_X_y=True)
    model = fit(scale(np.vstack([X, *[X[:20]] * 8])), 3)
    assert model.graph_ == "table"
    assert adjusted_rand_score(truth, model.labels_[: len(X)]) > 0.8


@no_doubt
@pytest.mark.parametrize("prepare", [scale, np.asarray])
@pytest.mark.parametrize("rows", [np.eye(3), np.array([[1, 0, 5.0], [0, 1, 2]])])
def test_as_many_distinct_rows_as_groups(rows, prepare):
    truth = np.repeat(np.arange(len(rows)), [30, 10, 20][: len(rows)])
    assert same_groups(fit(prepare(rows[truth]), len(rows), energy=0.9).labels_, truth)


@quiet
@pytest.mark.parametrize(("shift", "graph"), [(0, "table"), (5, "auto")])
def test_in_a_table_a_multiple_of_a_row_is_another_row(shift, graph):
    truth = np.arange(200) % 2
    X = np.random.default_rng(0).normal(2 + 6 * truth[:, None], 0.6, (200, 3)).round() - shift
    assert same_groups(fit(X, 2, graph=graph).labels_, truth)


@quiet
def test_constant_and_repeated_columns_are_not_taken_for_subspaces():
    X, truth = load_iris(return_X_y=True)
    for more in ([np.full_like(X, 0.1)] * 2, [X * 2.54, X / 12]):
        assert adjusted_rand_score(truth, fit(scale(np.hstack([X, *more])), 3).labels_) > 0.85


@quiet
@pytest.mark.parametrize(("N", "D", "k"), [(60, 500, 3), (300, 10, 5)])
def test_clouds_in_one_subspace_are_counted_and_one_cloud_is_not_cut(N, D, k):
    X, truth = make_blobs(N, D, centers=k, random_state=0)
    assert same_groups(fit(scale(X)).labels_, truth)
    assert fit(union([k], max(D, 30), N)[0]).n_clusters_ == 1


@quiet
def test_skewed_tables_are_predicted_by_their_clouds():
    for seed in range(20):
        X = scale(np.random.default_rng(seed).lognormal(size=(100, 2)))
        model = fit(X, 8, graph="table")
        assert np.mean(model.predict(X) == model.labels_) > 0.6


@quiet
def test_two_groups_in_a_wide_table_are_not_taken_for_lines():
    rng, truth = np.random.default_rng(0), np.arange(40) % 2
    X = rng.normal(size=(2, 1000))[truth] + rng.normal(size=(40, 1000))
    assert same_groups(fit(scale(X), 2).labels_, truth)


@quiet
def test_a_gap_in_one_row_changes_no_other_rows_prediction():
    X = load_wine().data
    model, gappy = fit(X, 3), np.where(np.arange(13) == 4, np.nan, X[0])
    assert (model.predict(np.vstack([X, gappy]))[:-1] == model.predict(X)).all()


@quiet
@pytest.mark.parametrize("kind", [np.uint8, np.int8, np.uint64])
def test_numpys_small_numbers_serve_as_settings(kind):
    X = load_digits().data[:400]
    for graph in ("sparse", (0.01, kind(10))):
        assert (fit(X, kind(10), graph=graph).labels_ == fit(X, 10, graph=graph).labels_).all()


@quiet
def test_predict_keeps_the_settings_of_the_fit():
    X = load_digits().data
    model = fit(X[:500], 10)
    before = model.predict(X)
    assert (model.set_params(errors="outliers", affine=True).predict(X) == before).all()


@quiet
def test_a_graph_with_repeated_eigenvalues_is_cut_alike_each_time():
    X = load_breast_cancer().data[:, [3, 4]]  # nearly all link to one point
    assert (fit(X, 3, alpha=20).labels_ == fit(X, 3, alpha=20).labels_).all()


@quiet
def test_naming_the_graph_repeats_a_fit_with_a_generator_too():
    X, seeds = load_digits().data[:500], [np.random.RandomState(2) for _ in range(2)]
    model = SparseSubspaceClustering(10, random_state=seeds[0]).fit(X)
    again = SparseSubspaceClustering(10, graph=model.graph_, random_state=seeds[1]).fit(X)
    assert (again.labels_ == model.labels_).all()
    assert seeds[0].random() != np.random.RandomState(2).random()


@quiet
def test_naming_the_graph_repeats_a_fit_that_chose_its_units_too():
    X = load_wine().data
    X[5, 0] = 9999
    model = fit(X, 3)
    assert (fit(X, 3, graph=model.graph_).labels_ == model.labels_).all()


@quiet
def test_two_tight_clouds_are_not_refined_into_one_line():
    X, truth = make_blobs(100, 5, centers=2, cluster_std=0.005, random_state=1)
    assert same_groups(fit(scale(X), 2).labels_, truth)


@quiet
def test_a_table_far_from_the_origin_is_predicted_as_it_was_fitted():
    X = scale(load_wine().data) + 1e9
    model = fit(X, 3, graph="table")
    assert (model.predict(X) == model.labels_).all()


@quiet
def test_predict_warns_if_the_subspaces_do_not_give_the_labels():
    X = scale(load_breast_cancer().data, with_std=False)
    model = fit(X, 2, energy=0.99)
    with pytest.warns(UnclearSubspacesWarning, match="predict is unreliable"):
        model.predict(X)


@quiet
def test_a_part_of_a_table_predicts_the_rest_despite_gaps():
    X, truth = load_wine(return_X_y=True)
    X = scale(X)
    X[1::2, 4] = np.nan
    assert adjusted_rand_score(truth[1::2], fit(X[::2], 3).predict(X[1::2])) > 0.8


@quiet
@pytest.mark.parametrize(("N", "D", "k"), [(200, 2, 3), (200, 10, 2), (60, 2000, 5)])
def test_centred_clouds_are_not_taken_for_lines(N, D, k):
    X, truth = make_blobs(N, D, centers=k, cluster_std=0.4 * D**0.5, random_state=2)
    assert adjusted_rand_score(truth, fit(scale(X), k).labels_) > 0.95


@quiet
def test_rows_that_share_a_code_are_not_taken_for_a_subspace():
    rng = np.random.default_rng(0)
    truth = np.arange(300) % 2
    codes = rng.random((300, 6)) < 0.1
    X = np.hstack([rng.normal(size=(300, 8)) + 4 * truth[:, None], codes])
    assert same_groups(fit(scale(X), 2).labels_, truth)


@quiet
@pytest.mark.parametrize(
    ("dimensions", "D", "n", "noise"), [([3, 4, 5], 30, 60, 0.01), ([6] * 5, 9, 400, 0.15)]
)
def test_standardised_subspaces_are_not_taken_for_a_table(dimensions, D, n, noise):
    X, truth, _, _ = union(dimensions, D, n, noise)
    model = fit(scale(X), len(dimensions))
    assert model.graph_ != "table"
    assert adjusted_rand_score(truth, model.labels_) > 0.75


@quiet
def test_precise_data_is_linked_to_many_neighbours():
    X, truth = drifting_tracks()
    model = fit(X, truth.max() + 1)
    assert "precise" in model.graph_scores_
    assert same_groups(model.labels_, truth)
    assert same_groups(fit(X, truth.max() + 1, graph="precise").labels_, truth)


@pytest.mark.parametrize("n_clusters", [2, 3, 8])
@pytest.mark.parametrize(("shift", "D"), [(0, 20), (1, 400)])
def test_labels_for_pure_noise_are_doubted(n_clusters, shift, D):
    X = np.random.default_rng(0).normal(shift, size=(300, D))
    with pytest.warns(UnclearSubspacesWarning, match="many labels are likely to be wrong"):
        fit(X, n_clusters, energy=0.9)


def test_a_few_rows_of_noise_are_not_taken_for_many_lines():
    with pytest.warns(UnclearSubspacesWarning, match="no clear number"):
        fit(scale(np.random.default_rng(0).normal(size=(50, 2))), energy=0.9)


@no_doubt
def test_good_labels_are_not_doubted():
    fit(scale(load_wine().data), 3, energy=0.9)
    fit(load_digits().data, 10, energy=0.9)
    fit(scale(make_blobs(200, 5, centers=3, cluster_std=0.1, random_state=0)[0]), energy=0.9)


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
@pytest.mark.parametrize(
    "X",
    [lit_faces()[0], union([2, 3, 4])[0], scale(load_wine().data), drifting_tracks()[0]],
    ids=["neighbours", "sparse", "table", "precise"],
)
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
    monkeypatch.setattr(clustering, "SMALL", 0)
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


@quiet
@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize(
    ("X", "graph"),
    [
        (scale(load_digits().data[:500]), "auto"),
        (load_digits().data[:20], "precise"),
        (load_wine().data[[*range(178), *[0] * 50]], "auto"),
    ],
    ids=["standardised", "hardly linked", "uneven units and copies"],
)
def test_energy_is_a_share_of_the_rows_as_they_were_given(X, graph, affine):
    model = fit(X, 3, graph=graph, affine=affine, energy=0.9)
    for label, (basis, offset) in enumerate(zip(model.bases_, model.offsets_, strict=True)):
        group = X[model.labels_ == label] - offset
        held, total = np.square(group @ basis).sum(axis=0), np.square(group).sum()
        assert held[:-1].sum() <= 0.9 * total <= held.sum() + 1e-9


@quiet
@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_an_attempt_that_is_dropped_gives_no_warning():
    assert fit(load_wine().data, 3, solver="admm", max_iter=10_000).converged_


@no_doubt
@pytest.mark.parametrize(("size", "noise"), [(500, 0), (2600, 0), (3000, 0.001)])
def test_many_clean_points_keep_their_dimensions(size, noise):
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(size, d)) @ rng.normal(size=(d, 20)) for d in (2, 5)])
    assert sorted(fit(X + noise * rng.normal(size=X.shape)).dimensions_) == [2, 5]


def test_small_clean_subspaces_stay_apart_beside_a_large_one():
    rng, groups = np.random.default_rng(2), ((900, 3), (60, 2), (60, 3))
    X = np.vstack([rng.normal(size=(n, d)) @ rng.normal(size=(d, 100)) for n, d in groups])
    assert sorted(fit(X).dimensions_) == [2, 3, 3]


@quiet
def test_clouds_that_are_smaller_than_a_neighbourhood_stay_apart():
    X, truth = make_blobs([100, 20, 20, 20], cluster_std=0.4, random_state=8)
    assert same_groups(fit(scale(X), 4).labels_, truth)


@pytest.mark.parametrize("n_clusters", [5, None])
def test_a_cut_through_a_line_is_mended(n_clusters):
    X, truth, *_ = union((3, 5, 1, 3, 2), D=50, n=600, noise=0, seed=1001)
    assert same_groups(fit(X, n_clusters).labels_, truth)


@quiet
def test_clouds_on_opposite_sides_are_not_merged_into_a_line():
    X, truth = make_blobs(2400, centers=4, cluster_std=0.3, random_state=1056)
    assert same_groups(fit(scale(X)).labels_, truth)


def test_predict_tests_itself_in_the_way_that_it_predicts():
    """Complete rows that lie in two subspaces at once go elsewhere beside rows with gaps."""
    X = scale(make_blobs(300, 5, random_state=25)[0] > 0)
    X[np.random.default_rng(25).random((4, *X.shape))[-1] < 0.03] = np.nan
    model = fit(X, 3, affine=True, energy=0.99)
    with pytest.warns(UnclearSubspacesWarning, match="predict is unreliable"):
        assert np.mean(model.predict(X) == model.labels_) < 0.8


def test_a_refused_fit_leaves_the_last_one_whole():
    X = scale(load_wine().data)
    model = fit(X, 3, energy=0.99)
    with pytest.raises(ValueError, match="cannot form"):
        model.fit(np.eye(2))
    assert (model.predict(X) == model.labels_).all()


@pytest.mark.filterwarnings("error")
def test_a_sparse_graph_that_lost_gives_no_warning():
    assert fit(scale(load_wine().data), 3, energy=0.99, max_iter=1).graph_ == "table"
