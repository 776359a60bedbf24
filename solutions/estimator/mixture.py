"""Improve a segmentation by looking at its subspaces: merge groups, and move points."""

from copy import copy
from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from solutions.estimator.dimension import Fit
from solutions.estimator.repair import repair
from solutions.estimator.subspace import Subspace, fit_subspace, rate_points

MOST_PIECES = 40  # the largest groups take part in merging; the points of the rest just join
SKETCH = 128  # features that are enough to tell subspaces apart
APART = 15.0  # the lead in log-likelihood that three points in four need; slices reach about 8
LABEL_PRICE = 2.0  # times a label's true cost, so that a lumpy subspace is not worth splitting


def lengths_of(points: np.ndarray) -> np.ndarray:
    """Each row's length, judged from its known entries; 1 for a row of zeros."""
    squares = np.vecdot(points, points)
    gappy = np.isnan(squares)
    squares[gappy] = np.nanmean(np.square(points[gappy]), axis=1) * points.shape[1]
    lengths = np.sqrt(squares)
    return np.where(lengths > 0, lengths, 1.0)


def nearest(
    points: np.ndarray, subspaces: list[Subspace], affine: bool, robust: bool
) -> np.ndarray:
    """Number the subspace under which each point is most likely."""
    return costs_under(points, subspaces, affine, robust).argmin(axis=0)


def costs_under(
    points: np.ndarray, subspaces: list[Subspace], affine: bool, robust: bool
) -> np.ndarray:
    """How unlikely each point (column) is under each subspace (row)."""
    if not affine:
        points = points / lengths_of(points)[:, None]
    # With a level of noise each, the noisiest subspace would attract the noisy points of all.
    noise = float(np.median([subspace.noise for subspace in subspaces]))
    return np.array([subspace.costs(points, noise, robust) for subspace in subspaces])


class Mixture:
    """Points (rows) to be divided among subspaces. The label -1 means not yet placed."""

    def __init__(self, points: np.ndarray, affine: bool, robust: bool) -> None:
        self.affine, self.robust = affine, robust
        self.damaged = robust or np.isnan(points).any()
        self._repairs: dict[bytes, np.ndarray] = {}
        self.lengths = np.ones(len(points))
        if not affine:
            # Lengthening the short points would blow up their noise, so only the long ones are
            # cut back, unless the lengths are too varied for one level of noise.
            lengths = lengths_of(points)
            middle, long, longer = np.quantile(lengths, [0.5, 0.75, 0.9])
            self.lengths = lengths if longer > 4 * middle else lengths.clip(long)
        self.points = points / self.lengths[:, None]

    def sketch(self, random: np.random.RandomState) -> "Mixture":
        """The same points along their main directions only, if they have very many features."""
        if self.damaged or min(self.points.shape) <= SKETCH:
            return self
        sketch = copy(self)
        U, sizes, _ = randomized_svd(self.points, SKETCH, n_iter=1, random_state=random)
        sketch.points = U * sizes
        return sketch

    def groups(self, labels: np.ndarray) -> list[np.ndarray]:
        return [self._repaired(np.flatnonzero(labels == k)) for k in range(labels.max() + 1)]

    def _repaired(self, members: np.ndarray) -> np.ndarray:
        if not self.damaged:
            return self.points[members]
        key = members.tobytes()  # the same groups come up again and again, and repair is slow
        if key not in self._repairs:
            self._repairs[key] = repair(self.points[members], self.affine, self.robust)
        return self._repairs[key]

    def subspaces(self, labels: np.ndarray, energy: float | None = None) -> list[Subspace]:
        return [fit_subspace(points, self.affine, energy) for points in self.groups(labels)]

    def outliers(self, labels: np.ndarray) -> sparse.csr_array:
        """What repair takes off the known entries."""
        if not self.robust:
            return sparse.csr_array(self.points.shape)
        excess = np.zeros_like(self.points)
        for label, group in enumerate(self.groups(labels)):
            excess[labels == label] = self.points[labels == label] - group
        return sparse.csr_array(np.nan_to_num(excess))

    def cost(self, labels: np.ndarray) -> float:
        """The description length of all points; infinite if most lie in no clear subspace."""
        fits = [self._rate(group) for group in self.groups(labels)]
        if np.array([fit.clear for fit in fits])[labels].mean() <= 0.5:
            return np.inf
        cost = sum(fit.cost for fit in fits)
        if self.robust:  # repairs are not free
            repairs = self.outliers(labels).tocoo()
            noise = np.array([subspace.noise for subspace in self.subspaces(labels)])
            cost += np.log1p(repairs.data**2 / noise[labels[repairs.row]]).sum()
        return cost

    def clean_share(self, labels: np.ndarray) -> float:
        """The share of the points in groups that look like a subspace plus even noise."""
        return sum(len(g) for g in self.groups(labels) if self._rate(g).clean) / len(labels)

    def stand_apart(self, labels: np.ndarray) -> bool:
        """Any shape can be cut into flat slices. But then a point also nearly fits the next one."""
        if labels.max() == 0:
            return True
        some = self.points[np.linspace(0, len(self.points) - 1, 100, dtype=int)]
        costs = np.sort(costs_under(some, self.subspaces(labels), self.affine, self.robust), axis=0)
        return bool(np.quantile(costs[1] - costs[0], 0.25) > APART)

    def _rate(self, group: np.ndarray) -> Fit:
        fit = rate_points(group, self.affine)
        naming = len(group) * np.log(len(self.points) / len(group))
        return fit._replace(cost=fit.cost + LABEL_PRICE * naming)

    def largest(self, labels: np.ndarray, needed: int, above: int = 0) -> np.ndarray:
        """Dissolve groups not `above` a size, and the smallest of very many, but keep `needed`.

        If there are too few groups, lone points start new ones.
        """
        labels = labels.copy()
        founders = np.flatnonzero(labels < 0)[: max(needed - labels.max() - 1, 0)]
        labels[founders] = labels.max() + 1 + np.arange(len(founders))
        sizes = np.bincount(labels[labels >= 0])
        count = min((sizes > above).sum(), max(MOST_PIECES, 2 * needed))
        largest = np.argsort(-sizes, kind="stable")[: max(count, needed)]
        return _renumber(np.where(np.isin(labels, largest), labels, -1))

    def merge(self, labels: np.ndarray, at_most: int, at_least: int) -> np.ndarray:
        """Join the pair that costs least, again and again, as long as it must or it pays."""
        labels = self.largest(labels, at_least)
        if labels.max() < at_least:
            return labels

        groups = dict(enumerate(self.groups(labels)))
        fits = {label: self._rate(group) for label, group in groups.items()}

        def rise(a: int, b: int) -> float:
            one, other = fits[a], fits[b]
            both = self._rate(np.vstack([groups[a], groups[b]]))
            share = len(groups[a]) / (len(groups[a]) + len(groups[b]))
            same_subspace = (
                both.clear
                and one.dimension == other.dimension == both.dimension
                and both.noise < 1.2 * (share * one.noise + (1 - share) * other.noise)
            )  # such groups may still differ in their noise, which is no reason to part them
            return min(both.cost - one.cost - other.cost, 0.0 if same_subspace else np.inf)

        rises = {pair: rise(*pair) for pair in combinations(groups, 2)}
        while len(groups) > at_least:
            a, b = min(rises, key=rises.__getitem__)
            if len(groups) <= at_most and rises[a, b] > 0:
                break
            labels[labels == b] = a
            groups[a] = np.vstack([groups[a], groups.pop(b)])
            fits[a] = self._rate(groups[a])
            rises = {
                pair: rise(*pair) if a in pair else known
                for pair, known in rises.items()
                if b not in pair
            }
        return _renumber(labels)

    def place(self, labels: np.ndarray, subspaces: list[Subspace]) -> np.ndarray:
        """Give each point that has no group to its nearest subspace."""
        lone, labels = labels < 0, labels.copy()
        labels[lone] = nearest(self.points[lone], subspaces, self.affine, self.robust)
        return labels

    def settle(self, labels: np.ndarray, rounds: int, at_least: int) -> np.ndarray:
        """Move every point to its nearest subspace and fit again, while enough groups remain."""
        for _ in range(rounds):
            subspaces = self.subspaces(labels)
            moved = _renumber(nearest(self.points, subspaces, self.affine, self.robust))
            if moved.max() + 1 < at_least or (moved == labels).all():
                return self.place(labels, subspaces)
            labels = moved
        return labels


def _renumber(labels: np.ndarray) -> np.ndarray:
    """Close the gaps in the numbering. The label -1 stays."""
    used = np.bincount(labels + 1)[1:] > 0
    return np.append(used.cumsum() - 1, -1)[labels]
