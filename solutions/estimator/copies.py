"""Set repeated points aside. Twins express each other perfectly, and would link to nothing else."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

LINE = 5  # this many different multiples of one point are a subspace of their own, not copies


@dataclass(frozen=True)
class Copies:
    """Point i is `factors[i]` times point `kept[source[i]]`."""

    kept: np.ndarray
    source: np.ndarray
    factors: np.ndarray

    def expand(self, rows: sparse.csr_array) -> sparse.csr_array:
        """Extend coefficients among the kept points to all: a copy uses its original alone."""
        if len(self.kept) == len(self.source):
            return rows
        N, among = len(self.source), rows.tocoo()
        copies = np.setdiff1d(np.arange(N), self.kept)
        values = np.append(among.data, self.factors[copies])
        row = np.append(self.kept[among.row], copies)
        column = self.kept[np.append(among.col, self.source[copies])]
        return sparse.csr_array((values, (row, column)), (N, N))

    def expand_graph(self, W: sparse.csr_array) -> sparse.csr_array:
        """Extend a graph on the kept points to all: a copy hangs from its original."""
        if len(self.kept) == len(self.source):
            return W
        one_way = abs(self.expand(W))
        return one_way.maximum(one_way.T)


def find_copies(X: np.ndarray, multiples: bool, at_least: int) -> Copies:
    """Find equal points, and perhaps `multiples`, as far as `at_least` points remain."""
    gaps = np.isnan(X)
    points = np.where(gaps, 0.0, X)
    points /= max(points.max(), -points.min()) or 1.0
    probe = np.random.default_rng(0).normal(size=X.shape[1:])  # alike points project alike
    original = _first_alike(points, gaps, probe, tolerance=0.0)
    factors = np.ones(len(X))
    if multiples:
        signed_lengths = np.copysign(np.sqrt(np.vecdot(points, points)), points @ probe)
        signed_lengths[signed_lengths == 0] = 1.0
        points /= signed_lengths[:, None]
        parallel = _first_alike(points, gaps, probe, tolerance=1e-6)
        n_parallel = np.bincount(parallel, original == np.arange(len(X)))
        original = np.where(n_parallel[parallel] < LINE, parallel, original)
        factors = signed_lengths / signed_lengths[original]
    kept, source = np.unique(original, return_inverse=True)
    if len(kept) < at_least and multiples:
        return find_copies(X, False, at_least)
    if len(kept) < at_least:
        return Copies(np.arange(len(X)), np.arange(len(X)), np.ones(len(X)))
    return Copies(kept, source, factors)


def _first_alike(
    points: np.ndarray, gaps: np.ndarray, probe: np.ndarray, tolerance: float
) -> np.ndarray:
    """For each point, the first one with the same gaps and, within `tolerance`, the same values."""
    order = np.argsort(np.einsum("nd,d->n", points + gaps if gaps.any() else points, probe))
    pairs = np.arange(len(order) - 1)  # each point in that order, with the next
    for features in slice(None, None, 16), slice(None):  # a few features rule out most pairs
        one, other = (order[pairs], features), (order[pairs + 1], features)
        differs = (np.abs(points[one] - points[other]) > tolerance) | (gaps[one] != gaps[other])
        pairs = pairs[~differs.any(axis=1)]
    starts = np.ones(len(order), bool)
    starts[pairs + 1] = False
    first = np.empty_like(order)
    first[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[starts.cumsum() - 1]
    return first
