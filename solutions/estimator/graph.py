"""From coefficients to groups: the exercises' steps, on sparse matrices of any size."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from solutions.clustering import (
    affinity_matrix,
    estimate_n_subspaces,
    normalized_laplacian,
    spectral_embedding,
)
from solutions.estimator.eigenvectors import PRECISE, by_filtering, by_lanczos
from solutions.estimator.k_means import k_means

DENSE = 200  # up to this many points, the exercises' dense eigensolver is as quick
NEAR_ZERO = 3e-4  # a graph with few links can reach a lower eigenvalue by chance
TINY = 4  # a piece of the graph with up to this many points is too small to be a cluster


def strongest(rows: sparse.csr_array, share: float) -> sparse.csr_array:
    """Keep each row's largest entries, until they hold `share` of its ℓ1 norm."""
    if share == 1:
        return rows
    kept = abs(rows)
    for start, stop in zip(kept.indptr, kept.indptr[1:], strict=False):
        row = kept.data[start:stop]
        order = np.argsort(-row)
        row[order[row[order].cumsum() - row[order] >= share * row.sum()]] = 0.0
    kept.eliminate_zeros()
    return kept


def affinity(rows: sparse.csr_array, norm: str | None) -> sparse.csr_array:
    """The graph's weights. Each point's links are first divided by their `norm`, if any."""
    if norm == "max":  # scikit-learn takes longer over this than a small graph takes to cut
        rows, counts = rows.sorted_indices(), np.diff(rows.indptr)
        largest = np.maximum.reduceat(np.abs(rows.data), rows.indptr[:-1][counts > 0])
        rows.data /= np.repeat(largest, counts[counts > 0])
    elif norm:
        rows = normalize(rows, norm)
    return sparse.csr_array(affinity_matrix(rows))


def link_tiny_pieces(
    W: sparse.csr_array, link: Callable[[np.ndarray], sparse.csr_array]
) -> sparse.csr_array:
    """Add edges where many near-copies express only each other.

    `link` builds a new graph on some of the points: all but one of each tiny piece are left out.
    """
    _, pieces = connected_components(W, connection="strong")
    spare = np.bincount(pieces)[pieces] <= TINY
    spare[np.unique(pieces, return_index=True)[1]] = False
    some = np.flatnonzero(~spare)
    if spare.mean() < 0.05 or len(some) < 2:
        return W
    bridges = link(some).tocoo()
    return W + sparse.csr_array((bridges.data, (some[bridges.row], some[bridges.col])), W.shape)


class Spectrum:
    """The `count` lowest eigenpairs of a graph's normalised Laplacian, and groups from them.

    Points with no edge are left out, and get the label -1. `tol` is for Lanczos iteration;
    None filters instead, which suits a graph of neighbours.
    """

    def __init__(
        self,
        W: sparse.csr_array,
        count: int,
        random: np.random.RandomState,
        tol: float | None = PRECISE,
    ) -> None:
        self.random, self.tol = random, tol
        self.linked = np.diff(W.indptr) > 0
        if not self.linked.all():
            W = W[self.linked][:, self.linked]
        self.n_pieces, self.pieces = connected_components(W, connection="strong")
        count = min(count, W.shape[0])
        if count <= self.n_pieces:  # each piece has an eigenvalue of zero
            self.values = np.zeros(count)
        elif W.shape[0] <= max(DENSE, 6 * count):
            L = normalized_laplacian(W.toarray())
            self.vectors = spectral_embedding(L, count)
            self.values = (self.vectors * (L @ self.vectors)).sum(axis=0)
        else:
            self.values, self.vectors = self._sparse_eigenpairs(W, count)

    def estimate_count(self, at_most: int) -> int:
        if self.n_pieces >= min(at_most, len(self.values)):
            return max(min(at_most, self.n_pieces), 1)
        return estimate_n_subspaces(np.diag(self.values), at_most)

    def separations(self) -> np.ndarray:
        """For k = 1, 2, ...: how far eigenvalue k + 1 stands above the mean of the first k.

        A graph of k separate groups has k eigenvalues near zero, and then a jump. Any graph has
        one such eigenvalue, so k = 1 scores nothing.
        """
        k = np.arange(1, len(self.values))
        means = self.values.cumsum()[:-1] / k
        return (self.values[1:] - means) / (means + NEAR_ZERO) * (k > 1)

    def clearest_count(self, at_most: int) -> int:
        if self.n_pieces >= min(at_most, len(self.values)):
            return self.estimate_count(at_most)
        return int(self.separations()[:at_most].argmax()) + 1

    def likely_counts(self, at_most: int) -> list[int]:
        """The counts at the three largest gaps between eigenvalues."""
        gaps = np.diff(self.values[: at_most + 1])
        return [int(gap) + 1 for gap in np.argsort(-gaps)[:3] if gaps[gap] > 0]

    def groups(self, count: int, unit_rows: bool, restarts: int) -> np.ndarray:
        """Label `count` groups, or the graph's pieces if there are more of those."""
        labels = np.full(len(self.linked), -1)
        count = min(count, len(self.values))
        if count <= self.n_pieces:
            labels[self.linked] = self.pieces
        else:
            embedding = self.vectors[:, :count]
            embedding = normalize(embedding) if unit_rows else embedding
            labels[self.linked] = k_means(embedding, count, restarts, self.random)
        return labels

    def _sparse_eigenpairs(self, W: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Find the top of G^(-1/2) W G^(-1/2), which is the identity minus the Laplacian."""
        roots = np.sqrt(W.sum(axis=1))
        A = W.copy()
        A.data /= np.repeat(roots, np.diff(A.indptr)) * roots[A.indices]
        if self.tol is None:
            values, vectors = by_filtering(A, count, self.random)
        else:
            of_pieces = normalize(np.eye(self.n_pieces)[self.pieces] * roots[:, None], axis=0)
            values, vectors = by_lanczos(A, count, of_pieces, self.random, self.tol)
        return 1 - values, vectors
