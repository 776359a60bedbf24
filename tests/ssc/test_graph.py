import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import subspace_angles
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning

from a4.solvers import exact_coefficients
from solutions import clustering
from solutions.estimator.graph import DENSE, Spectrum, strongest
from solutions.estimator.k_means import k_means
from tests.ssc.helpers import same_groups, union


@pytest.mark.parametrize("parts", [1, 2], ids=["connected", "in two equal pieces"])
def test_the_sparse_steps_agree_with_the_dense_exercises(parts):
    C = exact_coefficients(union([4, 4, 4], D=12, n=80, noise=0.05)[0].T, penalty=0.3).C
    W = sparse.block_diag([clustering.affinity_matrix(C)] * parts, format="csr")
    assert W.shape[0] > DENSE
    L, k = clustering.normalized_laplacian(W.toarray()), 3 * parts
    embedding = clustering.spectral_embedding(L, k)

    spectrum = Spectrum(W, 11, np.random.RandomState(0))
    assert spectrum.estimate_count(10) == clustering.estimate_n_subspaces(L) == k
    assert subspace_angles(spectrum.vectors[:, :k], embedding).max() < 1e-4
    assert same_groups(spectrum.groups(k, False, 20), clustering.run_k_means(embedding, k))


@pytest.mark.parametrize("bridge", [0.0, 1e-3], ids=["apart", "barely joined"])
def test_filtering_overlooks_no_repeated_eigenvalue(bridge):
    piece = sparse.random_array((60, 60), density=0.08, random_state=0) + sparse.eye_array(60, k=1)
    W = sparse.block_diag([piece] * 8) + bridge * sparse.eye_array(480, k=60)
    W = sparse.csr_array(W + W.T)
    expected, vectors = np.linalg.eigh(clustering.normalized_laplacian(W.toarray()))
    spectrum = Spectrum(W, 10, np.random.RandomState(0), tol=None)
    np.testing.assert_allclose(spectrum.values, expected[:10], rtol=0.02, atol=1e-5)
    assert subspace_angles(spectrum.vectors[:, :8], vectors[:, :8]).max() < 1e-3
    assert spectrum.clearest_count(9) == 8


def test_eigenvectors_that_stay_rough_are_reported():
    chain = sparse.eye_array(5000, k=1, format="csr")
    with pytest.warns(ConvergenceWarning, match="rough"):
        spectrum = Spectrum(chain + chain.T, 2, np.random.RandomState(0), tol=1e-14)
    assert 0 < spectrum.values[1] < 1e-3


def test_strongest_stops_at_the_entry_that_reaches_the_share():
    rows = sparse.csr_array([[0.1, -0.5, 0.3, 0.1], [0, 0, 0, 0], [0, 9.0, 1.0, 0]])
    expected = [[0, 0.5, 0.3, 0], [0, 0, 0, 0], [0, 9, 0, 0]]
    assert strongest(rows, 0.7).toarray().tolist() == expected


def test_k_means_does_as_well_as_twenty_restarts_of_scikit_learn():
    X, _ = make_blobs(2000, n_features=8, centers=12, random_state=0)
    expected = KMeans(12, n_init=20, random_state=0).fit_predict(X)
    assert same_groups(k_means(X, 12, 20, np.random.RandomState(0)), expected)
