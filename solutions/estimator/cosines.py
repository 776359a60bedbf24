"""Graphs that link each point to those at the smallest angle, once the data is evened out.

Ridge regression expresses point i by the others in closed form. With Y = U S Vᵀ, its coefficient
for point j is a multiple of the product of rows i and j of V · S / √(S² + ridge). Those rows are
the points with all strong directions shrunk to one size, so that what every point shares, such as
the light on a face, no longer decides which points are alike. A high ridge leaves plain cosines.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from a4.solvers.neighbours import as_rows, best_atoms
from a4.solvers.runtime import BLOCK, in_blocks
from a4.solvers.search import as_tiles
from solutions.estimator.graph import affinity
from solutions.estimator.mixture import lengths_of

POWER, NAMED_POWER = 4, 8  # of the cosines, so that a point's weaker links count for little
ORTHOGONAL = 1e-3  # a cosine below this is rounding
TERMS = 10  # neighbours that express a point
CACHE = 2**17  # numbers that stay in the processor's cache


class CosineGraph(NamedTuple):
    ridge: float  # directions with less than this share of the variance count as noise
    n_neighbors: int


Graph = str | CosineGraph

# These measure angles from above the data's mean, and do not link a point to its opposite.
NAMED = {"table": CosineGraph(0.1, 30), "precise": CosineGraph(3e-6, 30)}


class Links(NamedTuple):
    others: np.ndarray  # each point's nearest, nearest first
    W: sparse.csr_array
    opposed: float  # the share of points whose nearest lies across the origin


class Graphs:
    """All graphs of neighbours on some points (rows), which share most of their work."""

    def __init__(self, points: np.ndarray, affine: bool, rank: int) -> None:
        self.points, self.affine, self.rank = points, affine, rank
        self._links: dict[tuple[Graph, int], Links] = {}

    @cached_property
    def as_given(self) -> "Cosines":
        return Cosines(self.points, self.affine, self.rank)

    @cached_property
    def centred(self) -> "Cosines":
        points = self.points - self.points.mean(axis=0)
        points /= np.linalg.norm(points) / np.sqrt(len(points)) or 1.0
        return Cosines(points, True, self.rank, signed=True)

    def is_precise(self, above: float = -1) -> bool:
        """Whether half of the directions, of those `above` a variance, hold next to none."""
        variances = self.as_given.variances
        return bool(np.median(variances[variances > above]) < NAMED["precise"].ridge)

    def link(self, graph: Graph, size: int, threads: int = 1, progress: bool = False) -> Links:
        """Build the graph on `size` of the points, or on all if there are no more."""
        size = min(size, len(self.points))
        if (graph, size) not in self._links:
            if isinstance(graph, str):
                cosines, (ridge, count), power = self.centred, NAMED[graph], NAMED_POWER
            else:
                cosines, (ridge, count), power = self.as_given, graph, POWER
            sample = np.sort(np.random.default_rng(0).permutation(len(self.points))[:size])
            others, sizes = cosines.neighbours(ridge, max(count, TERMS), sample, threads, progress)
            sizes = sizes[:, :count].astype(float)
            rows = as_rows(others[:, :count], np.where(sizes > ORTHOGONAL, sizes**power, 0.0))
            some = cosines.coordinates[sample]
            opposed = np.mean(np.vecdot(some, some[others[:, 0]]) < 0)
            self._links[graph, size] = Links(others, affinity(rows, "max"), opposed)
        return self._links[graph, size]


class Cosines:
    """Points (rows) along their `rank` main directions, ready for any ridge."""

    def __init__(self, points: np.ndarray, affine: bool, rank: int, signed: bool = False) -> None:
        if affine:  # with a constant feature, affine subspaces pass through the origin
            points = np.column_stack([points, np.ones(len(points))])
        else:
            points = points / lengths_of(points)[:, None]
        points = points.astype(np.float32)
        points /= lengths_of(points)[:, None]
        # Sampling the directions is slow for few points, and blurs those that "precise" needs.
        exact = len(points) <= min(rank, points.shape[1]) or (signed and points.shape[1] <= rank)
        self.coordinates, squares = _main_directions(points, rank, exact)
        self.variances, self.signed = squares / len(points), signed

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
            return best_atoms(tiles, even[block], block[:, None], count, self.signed)

        others, cosines = zip(*in_blocks(search, len(even), threads, progress), strict=True)
        return np.vstack(others), np.vstack(cosines)


def _main_directions(points: np.ndarray, rank: int, exact: bool) -> tuple[np.ndarray, np.ndarray]:
    """The rows along their main directions, and the sum of squares along each."""
    if not exact:
        U, sizes, _ = randomized_svd(points, min(rank, *points.shape), n_iter=1, random_state=0)
        return U * sizes, sizes**2
    wide, points = len(points) <= points.shape[1], points.astype(float)
    squares, vectors = np.linalg.eigh(points @ points.T if wide else points.T @ points)
    along = vectors * np.sqrt(squares.clip(0)) if wide else points @ vectors
    return along.astype(np.float32), squares.clip(0).astype(np.float32)


def coefficients(
    points: np.ndarray, others: np.ndarray, affine: bool, threads: int
) -> sparse.csr_array:
    """Express each point by the first few of its `others`, by least squares."""
    others = others[:, :TERMS]

    def express(block: np.ndarray) -> np.ndarray:
        used = others[block] >= 0
        atoms = points[others[block]]
        atoms[~used] = 0.0
        products = atoms @ atoms.mT + 1e-6 * np.eye(others.shape[1])  # atoms may be dependent
        goals = np.dstack([atoms @ points[block, :, None], used])
        free, spread = np.linalg.solve(products, goals).T
        if affine:  # make up the sum to 1 in the way that harms the fit least
            free += spread * (1 - free.sum(axis=0)) / spread.sum(axis=0).clip(1e-300)
        return free.T

    size = int(np.clip(CACHE // (TERMS * points.shape[1]), 1, BLOCK))
    return as_rows(others, np.vstack(in_blocks(express, len(others), threads, False, size)))
