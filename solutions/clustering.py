"""Assignment `ssc`: sparse subspace clustering.

As in the paper by Elhamifar and Vidal (2013), the data `Y` has one
point per *column*: `D` features by `N` points. Arrays may hold integers
or floats. No function changes its arguments.
You may add imports and helper functions. To see how you are doing,
run `a4.check("ssc")` in the notebook.
"""

from typing import Any

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans


def find_sparse_sol(
    Y: np.ndarray,
    i: int,
    N: int,
    penalty: float = 1.957,
) -> np.ndarray:
    """Exercise 1. Write point `i` as a sparse, affine mix of others.

    With y for column `i` of `Y`, and Y_others for the other columns in
    their order, solve

        minimise    ‖y − Y_others c‖₂² + penalty · ‖c‖₁
        subject to  sum(c) = 1.

    Coefficients may be negative. Use cvxpy, with any solver that
    reaches the minimum.

    Parameters
    ----------
    Y : (D, N) array
    i : int, from 0 to N - 1
    N : int, the number of points
    penalty : positive float, the λ of the lesson

    Returns
    -------
    c : (N - 1, 1) array
        A column with one coefficient for each other point.

    Examples
    --------
    >>> find_sparse_sol(np.array([[0.0, 1.0, 4.0]]), 1, 3).round(2)
    array([[0.75],
           [0.25]])
    """
    # BEGIN SOLUTION
    point, others = Y[:, [i]], np.delete(Y, i, axis=1)
    c = cp.Variable((N - 1, 1))
    cost = cp.sum_squares(point - others @ c) + penalty * cp.norm1(c)
    problem = cp.Problem(cp.Minimize(cost), [cp.sum(c) == 1])
    # Any solver will do. This one, at this precision, leaves the zeros clearly zero on Wine.
    problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10)
    return np.asarray(c.value)
    # END SOLUTION


def coefficient_matrix(
    Y: np.ndarray,
    penalty: float = 1.957,
) -> np.ndarray:
    """Exercise 2. Collect the sparse representations of all points.

    Parameters
    ----------
    Y : (D, N) array
    penalty : as for `find_sparse_sol`

    Returns
    -------
    C : (N, N) array with a zero diagonal
        Column i represents point i: `C[j, i]` is the coefficient that
        it gives to point j. So Y ≈ Y C.

    Examples
    --------
    >>> coefficient_matrix(np.array([[0.0, 1.0, 4.0]]))[:, 1].round(2)
    array([0.75, 0.  , 0.25])
    """
    # BEGIN SOLUTION
    N = Y.shape[1]
    columns = [np.insert(find_sparse_sol(Y, i, N, penalty), i, 0.0) for i in range(N)]
    return np.column_stack(columns)
    # END SOLUTION


def affinity_matrix(C: np.ndarray) -> np.ndarray:
    """Exercise 3. Turn coefficients into an undirected graph's weights.

    The weight between two points is the size of the coefficient that
    the first gives to the second, plus the size of the coefficient that
    the second gives to the first.

    Parameters
    ----------
    C : (N, N) array with a zero diagonal

    Returns
    -------
    W : (N, N) array, symmetric and non-negative

    Examples
    --------
    >>> affinity_matrix(np.array([[0.0, -2.0], [0.5, 0.0]]))
    array([[0. , 2.5],
           [2.5, 0. ]])
    """
    # BEGIN SOLUTION
    return abs(C) + abs(C).T
    # END SOLUTION


def normalized_laplacian(W: np.ndarray) -> np.ndarray:
    """Exercise 4. Compute the symmetric normalised Laplacian.

        L = G^(-1/2) (G − W) G^(-1/2)

    G is the diagonal matrix of degrees: a point's degree is the sum of
    its weights. You may assume that every degree is at least 0.01.
    Optional, for no points: a point with no edges gets a row and a
    column without NaN.

    Parameters
    ----------
    W : (N, N) array, symmetric and non-negative, with a zero diagonal

    Returns
    -------
    L : (N, N) array

    Examples
    --------
    >>> normalized_laplacian(np.array([[0.0, 4.0], [4.0, 0.0]]))
    array([[ 1., -1.],
           [-1.,  1.]])
    """
    # BEGIN SOLUTION
    degrees = W.sum(axis=1)
    roots = np.sqrt(np.where(degrees > 0, degrees, 1.0))  # a lone point's row is zero anyway
    return (np.diag(degrees) - W) / np.outer(roots, roots)
    # END SOLUTION


def spectral_embedding(L: np.ndarray, n_clusters: int) -> np.ndarray:
    """Exercise 5. Place the points by the lowest eigenvectors of `L`.

    Parameters
    ----------
    L : (N, N) array, a normalised Laplacian. Eigenvalues may repeat.
    n_clusters : int, from 1 to N - 1

    Returns
    -------
    embedding : (N, n_clusters) real array with orthonormal columns
        The eigenvectors of the `n_clusters` smallest eigenvalues, or
        any other orthonormal basis of the space that they span. The
        rows are not rescaled.

    Examples
    --------
    >>> L = np.array([[1.0, -1.0], [-1.0, 1.0]])
    >>> abs(spectral_embedding(L, 1)).round(2)
    array([[0.71],
           [0.71]])
    """
    # BEGIN SOLUTION
    _, eigenvectors = np.linalg.eigh(L)  # for symmetric matrices: real, and sorted from low to high
    return eigenvectors[:, :n_clusters]
    # END SOLUTION


def run_k_means(df: ArrayLike, n_clusters: int) -> np.ndarray:
    """Exercise 6. Group the rows, as they are, with k-means.

    The same input must give the same labels every time. The lesson's
    numbers come from scikit-learn's `KMeans` with `random_state=25`,
    but any seed and any numbering will do.

    Parameters
    ----------
    df : (N, m) array or pandas DataFrame, one point per *row*
    n_clusters : int

    Returns
    -------
    labels : (N,) array of whole numbers from 0 to `n_clusters` - 1

    Examples
    --------
    >>> labels = run_k_means(np.array([[0.0], [0.1], [9.0]]), 2)
    >>> bool(labels[0] == labels[1] != labels[2])
    True
    """
    # BEGIN SOLUTION
    return KMeans(n_clusters=n_clusters, random_state=25).fit_predict(df)
    # END SOLUTION


def estimate_n_subspaces(L: np.ndarray, max_clusters: int = 10) -> int:
    """Exercise 7. Count the subspaces by the largest eigenvalue gap.

    With the eigenvalues in rising order, e₁ ≤ e₂ ≤ ..., choose the k
    for which eₖ₊₁ − eₖ is largest, among all k from 1 up to and
    including `max_clusters`. As there are only N eigenvalues, k is also
    at most N - 1.

    Parameters
    ----------
    L : (N, N) array, a normalised Laplacian
    max_clusters : int, at least 1

    Returns
    -------
    k : int

    Examples
    --------
    >>> pair = [[1.0, -1.0], [-1.0, 1.0]]
    >>> L = np.kron(np.eye(2), pair)  # eigenvalues 0, 0, 2, 2
    >>> estimate_n_subspaces(L)
    2
    """
    # BEGIN SOLUTION
    lowest = np.linalg.eigvalsh(L)[: max_clusters + 1]
    return int(np.argmax(np.diff(lowest))) + 1  # gap 0 follows the first eigenvalue
    # END SOLUTION


def fit_subspaces(
    Y: np.ndarray, labels: np.ndarray, energy: float = 0.99
) -> tuple[list[int], list[np.ndarray], list[np.ndarray]]:
    """Exercise 8. Fit an affine subspace to each group.

    A group's offset is its mean. Its dimension is the smallest number
    of principal directions that together hold at least the share
    `energy` of its variance around that mean. The features are not
    rescaled.

    Parameters
    ----------
    Y : (D, N) array
    labels : (N,) array
        It uses each of 0 to K - 1, for two or more different points.
    energy : float between 0 and 1

    Returns
    -------
    dimensions : list of K ints, for label 0, 1, ... in that order
    bases : list of K arrays (D, dimension)
        Any orthonormal columns that span those directions.
    offsets : list of K arrays (D,)

    Examples
    --------
    >>> Y = np.array([[0.0, 1.0, 2.0], [5.0, 5.0, 5.0]])
    >>> labels = np.array([0, 0, 0])
    >>> dimensions, bases, offsets = fit_subspaces(Y, labels)
    >>> dimensions, abs(bases[0]).tolist(), offsets
    ([1], [[1.0], [0.0]], [array([1., 5.])])
    """
    # BEGIN SOLUTION
    dimensions, bases, offsets = [], [], []
    for label in np.unique(labels):
        points = Y[:, labels == label]
        offset = points.mean(axis=1)
        directions, spreads, _ = np.linalg.svd(points - offset[:, None], full_matrices=False)
        variance_held = np.cumsum(spreads**2)
        dimension = int(np.argmax(variance_held >= energy * variance_held[-1])) + 1
        dimensions.append(dimension)
        bases.append(directions[:, :dimension])
        offsets.append(offset)
    return dimensions, bases, offsets
    # END SOLUTION


def cluster_subspaces(
    Y: np.ndarray, n_clusters: int | None = None, penalty: float = 1.957
) -> dict[str, Any]:
    """Given. Run your eight exercises, the whole method, on `Y` (D, N).

    The number of subspaces is estimated unless `n_clusters` gives it.
    The result has the keys "n_clusters", "labels", "dimensions",
    "bases" and "offsets".
    """
    C = coefficient_matrix(Y, penalty)
    L = normalized_laplacian(affinity_matrix(C))
    if n_clusters is None:
        n_clusters = estimate_n_subspaces(L)
    labels = run_k_means(spectral_embedding(L, n_clusters), n_clusters)
    dimensions, bases, offsets = fit_subspaces(Y, labels)
    return {
        "n_clusters": n_clusters,
        "labels": labels,
        "dimensions": dimensions,
        "bases": bases,
        "offsets": offsets,
    }
