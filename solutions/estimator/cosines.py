"""Graphs that link each point to those at the smallest angle, once the data is evened out.

Ridge regression expresses point i by the others in closed form. With Y = U S Vᵀ, its coefficient
for point j is a multiple of the product of rows i and j of V · S / √(S² + ridge). Those rows are
the points with all strong directions shrunk to one size, so that what every point shares, such as
the light on a face, no longer decides which points are alike. A high ridge leaves plain cosines.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from a4.solvers.neighbours import as_rows, best_atoms
from a4.solvers.runtime import in_blocks
from a4.solvers.search import as_tiles
from solutions.estimator.mixture import lengths_of

POWER = 4  # of the cosines, so that a point's weaker links count for little
ORTHOGONAL = 1e-3  # a cosine below this is rounding
TERMS = 10  # neighbours that express a point


class CosineGraph(NamedTuple):
    ridge: float  # directions with less than this share of the variance count as noise
    n_neighbors: int


class Cosines:
    """Points (rows) along their `rank` main directions, ready for any ridge."""

    def __init__(self, points: np.ndarray, affine: bool, rank: int) -> None:
        self.points, self.affine = points, affine
        if affine:  # with a constant feature, affine subspaces pass through the origin
            points = np.column_stack([points, np.ones(len(points))])
        directions = points.astype(np.float32)
        directions /= lengths_of(directions)[:, None]
        rank = min(rank, *directions.shape)
        U, sizes, _ = randomized_svd(directions, rank, n_iter=1, random_state=0)
        self.coordinates, self.variances = U * sizes, sizes**2 / len(points)

    def neighbours(
        self,
        ridge: float,
        count: int,
        among: np.ndarray | slice = slice(None),
        threads: int = 1,
        progress: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each point's `count` nearest others, nearest first, and their cosines."""
        ridge = min(max(float(ridge), 1e-12), 1e12)  # beyond these, only float32 would notice
        even = self.coordinates[among] / np.sqrt(self.variances + ridge)
        even /= lengths_of(even)[:, None]
        tiles, count = as_tiles(even), min(count, len(even) - 1)

        def search(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return best_atoms(tiles, even[block], block[:, None], count)

        others, cosines = zip(*in_blocks(search, len(even), threads, progress), strict=True)
        return np.vstack(others), np.vstack(cosines)

    def coefficients(self, others: np.ndarray, threads: int) -> sparse.csr_array:
        """Express each point by the first few of its `others`, by least squares."""
        others = others[:, :TERMS]

        def express(block: np.ndarray) -> np.ndarray:
            used = others[block] >= 0
            atoms = self.points[others[block]]
            atoms[~used] = 0.0
            gram = atoms @ atoms.mT + 1e-6 * np.eye(others.shape[1])  # atoms may be dependent
            goals = np.dstack([atoms @ self.points[block, :, None], used])
            free, spread = np.linalg.solve(gram, goals).T
            if self.affine:  # make up the sum to 1 in the way that harms the fit least
                free += spread * (1 - free.sum(axis=0)) / spread.sum(axis=0).clip(1e-300)
            return free.T

        return as_rows(others, np.vstack(in_blocks(express, len(others), threads, False)))


def links(others: np.ndarray, cosines: np.ndarray, count: int) -> sparse.csr_array:
    """Weigh each point's links to its first `count` others."""
    cosines = cosines[:, :count].astype(float)
    return as_rows(others[:, :count], np.where(cosines > ORTHOGONAL, cosines**POWER, 0.0))
