import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import orthogonal_mp

from a4.solvers import omp_coefficients
from a4.solvers.neighbours import best_atoms
from a4.solvers.search import as_tiles
from a4kit.errors import A4Error
from tests.ssc.helpers import union

seeded = settings(max_examples=25, deadline=None, derandomize=True, database=None)


@seeded
@given(N=st.integers(2, 700), count=st.integers(1, 40), seed=st.integers(0, 2**32))
def test_the_best_atoms_are_those_of_a_full_sort(N, count, seed):
    points = np.random.default_rng(seed).normal(size=(N, 6))
    atoms, best = best_atoms(as_tiles(points), points, np.arange(N)[:, None], count)
    scores = np.pad(np.abs(points @ points.T) * (1 - np.eye(N)), [(0, 0), (0, count)])
    np.testing.assert_allclose(best, -np.sort(-scores)[:, :count], atol=1e-4)
    np.testing.assert_allclose(best, np.take_along_axis(scores, atoms, axis=1), atol=1e-4)


@seeded
@given(
    shape=st.tuples(st.integers(8, 30), st.integers(10, 600)),
    n_nonzero=st.integers(1, 6),
    seed=st.integers(0, 2**32),
)
def test_omp_agrees_with_scikit_learn(shape, n_nonzero, seed):
    rng = np.random.default_rng(seed)
    Y = rng.normal(size=shape) * rng.uniform(0.1, 10, shape[1])
    solved = omp_coefficients(Y, n_nonzero=n_nonzero)
    C, lengths = solved.C.toarray(), np.linalg.norm(Y, axis=0)
    for i in rng.choice(shape[1], 10):
        others = np.delete(Y / lengths, i, axis=1)  # scikit-learn wants atoms of length 1
        expected = orthogonal_mp(others, Y[:, i], n_nonzero_coefs=n_nonzero)
        np.testing.assert_allclose(C[:, i] * lengths, np.insert(expected, i, 0), atol=1e-8)
    assert solved.objective == pytest.approx(np.square(Y - Y @ C).sum())


def test_omp_stops_when_a_point_is_explained():
    Y = np.column_stack([union([2, 3], noise=0.0)[0].T, np.zeros(30)])
    C = omp_coefficients(Y, n_nonzero=1000).C.toarray()
    np.testing.assert_allclose(Y @ C, Y, atol=1e-6)
    assert (C != 0).sum(axis=0).max() <= 5


def test_omp_fits_the_known_entries_alone():
    Y = np.array([[1.0, 2.0, 0.0], [np.nan, 5.0, 1.0], [3.0, 6.0, 0.0]])
    np.testing.assert_allclose(omp_coefficients(Y).C.toarray()[:, 0], [0, 0.5, 0])


@pytest.mark.parametrize("n_nonzero", [0, 2.5])
def test_omp_needs_a_count(n_nonzero):
    with pytest.raises(A4Error, match="n_nonzero must be"):
        omp_coefficients(np.eye(3), n_nonzero=n_nonzero)
