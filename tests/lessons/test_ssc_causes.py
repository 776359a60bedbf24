"""Each reason that the SSC lesson gives, put to the test on five seeds."""

import numpy as np
import pytest
from pytest import approx
from scipy.linalg import subspace_angles
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize, scale

from a4.datasets import subspaces as simulate
from a4.ready import best_of_ten, fast_coefficients, k_means_ari, segment, wine_graph
from solutions import clustering
from tests.lessons.helpers import lesson_says

pytestmark = pytest.mark.usefixtures("one_thread")
says = lesson_says("ssc")


def affine(Y, penalty=1.957):
    return fast_coefficients(Y, penalty=penalty, affine=True)


def laplacian(C):
    return clustering.normalized_laplacian(clustering.affinity_matrix(C))


def embed(C, n_clusters):
    return clustering.spectral_embedding(laplacian(C), n_clusters)


def score(C, truth):
    """By the exercises' own way from coefficients to groups."""
    n_clusters = truth.max() + 1
    return ari(truth, best_of_ten(clustering.run_k_means, embed(C, n_clusters), n_clusters))


def strays(C, truth):
    """The share of each point's weight that goes to other groups."""
    return (abs(C) * (truth[:, None] != truth)).sum(axis=0) / abs(C).sum(axis=0).clip(1e-12)


def test_the_running_example_works_through_the_l1_cost(seed):
    says("pass `penalty=0.001`, and nearly half of the weight strays")
    Y, truth = simulate.plane_and_lines(seed=seed)
    assert strays(affine(Y), truth).mean() < 0.02
    assert 0.4 < np.average(truth[:, None] != truth, weights=abs(affine(Y, 0.001))) < 0.5
    assert score(affine(Y), truth) == 1
    assert k_means_ari(Y, truth) < 0.3


def test_it_works_through_independence_wherever_the_shapes_lie(seed):
    says("the argument of question 1 carries over")
    Y, truth = simulate.plane_and_lines(seed=seed)
    Y[2, truth == 2] -= 6  # in the picture, the floor now lies between the rails
    assert score(affine(Y), truth) == 1
    assert score(affine(Y[:3]), truth) < 0.6


def test_under_the_constraint_the_origin_does_not_matter(seed):
    says("the origin no longer matters")
    Y, _ = simulate.plane_and_lines(seed=seed)
    assert affine(Y + 5) == approx(affine(Y), abs=1e-4)


def test_weak_edges_hardly_change_the_embedding(seed):
    says("hardly change the space that the eigenvectors span")
    Y, truth = simulate.plane_and_lines(seed=seed)
    C = affine(Y)
    apart = C * (truth[:, None] == truth)
    assert np.sum(np.linalg.eigvalsh(laplacian(apart)) < 1e-9) == 3
    assert np.degrees(subspace_angles(embed(C, 3), embed(apart, 3))).max() < 10


def test_noise_spoils_the_count_before_the_groups(seed):
    says("lifts the second and third eigenvalues", "noise_levels = [0.03, 0.1, 0.3, 0.8]")
    counts, are_right, lifted = [], [], []
    for noise in (0.03, 0.1, 0.3, 0.8):
        Y, truth = simulate.plane_and_lines(noise, seed)
        C = affine(Y)
        counts.append(clustering.estimate_n_subspaces(laplacian(C)))
        are_right.append(score(C, truth) > 0.9)
        lifted.append([strays(C, truth).mean(), *np.linalg.eigvalsh(laplacian(C))[1:3]])
    assert (counts, are_right) == ([3, 3, 1, 1], [True, True, True, False])
    assert np.diff(lifted, axis=0).min() > 0


def test_the_fourth_eigenvalue_is_the_cheapest_cut_within_a_group(seed):
    says("each group is itself fairly cheap to cut")
    Y, truth = simulate.plane_and_lines(seed=seed)
    C = affine(Y)
    own = [laplacian(C[np.ix_(truth == group, truth == group)]) for group in range(3)]
    cheapest = min(np.linalg.eigvalsh(L)[1] for L in own)
    assert np.linalg.eigvalsh(laplacian(C))[3] == approx(cheapest, abs=0.03)
    assert cheapest < 0.25


def test_all_four_answers_are_found_where_k_means_is_lost(seed):
    says("hidden_dimensions = [3, 4, 5, 6]", "noise=0.005, offset=1)", "k-means alone is lost")
    Y, truth = simulate.random_subspaces([3, 4, 5, 6], noise=0.005, offset=1, seed=seed)
    C = affine(Y)
    assert (clustering.estimate_n_subspaces(laplacian(C)), score(C, truth)) == (4, 1)
    assert clustering.fit_subspaces(Y, truth)[0] == [3, 4, 5, 6]
    assert k_means_ari(Y, truth) < 0.4


def test_the_constraint_is_why_planes_through_the_origin_fail(seed):
    says("the eigengap sees a single piece", "the points inside each cloud use the other plane")
    Y, truth = simulate.random_subspaces([2, 2], noise=0.005, seed=seed)
    assert clustering.estimate_n_subspaces(laplacian(affine(Y))) == 1
    with_it, without = affine(Y, 0.1), fast_coefficients(Y, penalty=0.1)
    assert ari(truth, segment(with_it, 2)) < 0.95
    assert ari(truth, segment(without, 2)) == 1
    assert strays(without, truth).mean() < 0.01
    is_between = with_it.min(axis=0) > -1e-9
    assert abs(with_it).sum(axis=0)[is_between] == approx(1)
    assert strays(with_it, truth)[is_between].mean() > 0.1
    assert strays(with_it, truth)[~is_between].mean() < 0.02


def test_the_constraint_mends_two_lines_and_three_only_in_part(seed):
    says("the middle line leans on its neighbours")
    Y, truth = simulate.parallel_lines(seed=seed)
    assert ari(truth, segment(affine(Y, 0.1), 2)) == 1
    assert ari(truth, segment(fast_coefficients(Y, penalty=0.1), 2)) < 0.3
    assert k_means_ari(Y, truth) < 0.1

    Y, truth = simulate.parallel_lines(seed=seed, n_lines=3)
    C = affine(Y, 0.1)
    assert ari(truth, segment(fast_coefficients(Y, penalty=0.1), 3)) < 0.2
    assert 0.4 < ari(truth, segment(C, 3)) < 0.9
    assert strays(C, truth)[truth == 1].mean() > 0.25 > strays(C, truth)[truth != 1].mean()


@pytest.mark.parametrize(("shape", "is_affine"), [("parallel_lines", False), ("circles", True)])
@pytest.mark.parametrize("n_points", [40, 200])
def test_more_points_do_not_mend_a_wrong_model(seed, shape, is_affine, n_points):
    says("More points help in (c) only")
    Y, truth = getattr(simulate, shape)(n_points, seed=seed)
    C = fast_coefficients(Y, penalty=0.1, affine=is_affine)
    assert ari(truth, segment(C, 2)) < 0.3
    # The near line leans on the far one, and the inner circle on the outer one.
    assert strays(C, truth)[truth == 0].mean() > 0.4


def test_few_neighbours_separate_the_circles(seed):
    says("its 4 nearest neighbours would work, though with 10 it would bridge the gap")
    Y, truth = simulate.circles(seed=seed)
    few, many = (kneighbors_graph(Y.T, n).toarray() for n in (4, 10))
    assert score(few, truth) == 1
    assert score(many, truth) < 0.1


def test_with_few_points_a_detour_is_cheaper(seed):
    says("a detour through the other subspaces is cheaper")
    for n_points in (6, 40):
        Y, truth = simulate.subspaces_at_angle(60, n_points, seed=seed)
        anywhere = abs(fast_coefficients(Y, alpha=800)).sum(axis=0)[truth == 1]
        at_home = abs(fast_coefficients(Y[:, truth == 1], alpha=800)).sum(axis=0)
        assert any(anywhere < 0.95 * at_home) == (n_points == 6)


def test_k_means_on_the_raw_wines_sorts_by_proline(seed):
    says("raw k-means sorts by proline alone", "Wine's mixed units are hard on a solver")
    X = load_wine().data
    k_means = KMeans(3, n_init=10, random_state=seed).fit_predict
    assert ari(k_means(X), k_means(X[:, -1:])) > 0.95
    assert np.linalg.cond(X) > 100 * np.linalg.cond(scale(X))


def test_another_start_of_k_means_moves_few_wines(seed):
    says("another start of k-means may move a few more")
    rows = clustering.spectral_embedding(wine_graph()[1], 3)
    assert ari(load_wine().target, KMeans(3, n_init=10, random_state=seed).fit_predict(rows)) > 0.85


def test_leaving_out_wines_moves_the_score_more_than_its_lead(seed):
    says("That spread dwarfs its lead")
    X, cultivar = load_wine(return_X_y=True)
    rng = np.random.default_rng(seed)
    subsets = (rng.choice(178, 160, replace=False) for _ in range(20))
    assert np.ptp([ari(cultivar[s], segment(affine(X[s].T), 3)) for s in subsets]) > 0.1


def test_motions_are_found_where_k_means_is_lost(seed):
    Y, truth = simulate.rigid_motions(seed=seed)
    assert score(fast_coefficients(Y, alpha=800, affine=True), truth) == 1
    assert clustering.fit_subspaces(Y, truth, energy=0.999)[0] == [3, 3, 3]
    assert k_means_ari(Y, truth) < 0.2


def test_each_model_for_damaged_data_needs_its_own_alpha(seed):
    says('{"noise": 1.5, "outliers": 5}', "gets most points right", "Swap the two values")
    Y, truth = simulate.random_subspaces([4, 4, 4], 100, noise=0.005, seed=seed)
    Y = simulate.corrupt(Y, share=0.1, size=0.8, seed=seed)

    def scored(errors, alpha):
        return ari(truth, segment(fast_coefficients(Y, alpha=alpha, errors=errors), 3))

    assert 0.6 < scored("noise", 1.5) < 0.95 < scored("outliers", 5) == 1
    assert max(scored("noise", 5), scored("outliers", 1.5), k_means_ari(Y, truth)) < 0.5


def test_rows_of_length_one_mostly_help_with_the_digits_but_k_means_comes_close():
    says("its length varies widely within a group", "as on most samples", "does just as well")
    images, digits = load_digits(return_X_y=True)
    scores = []
    for seed in range(5):
        sample = np.random.default_rng(seed).choice(len(digits), 900, replace=False)
        points, digit = normalize(images[sample]), digits[sample]
        rows = embed(fast_coefficients(points.T, alpha=20), 10)
        lengths = np.linalg.norm(rows, axis=1)
        assert np.mean([lengths[digit == each].var() for each in range(10)]) > lengths.var() / 2
        scores.append([k_means_ari(each.T, digit) for each in (points, rows, normalize(rows))])
    alone, plain, refined = np.transpose(scores)
    assert np.median(refined - plain) > 0.02
    assert refined.max() < 0.85
    assert alone.min() > 0.6
    assert (refined - alone).min() < 0.02
