"""Groups as clouds of any shape, which suit the rows of a table better than subspaces do."""

import warnings

import numpy as np
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from solutions.estimator.dimension import FLOOR

RANK = 20  # main directions in which the clouds get their shape
SHARED = 0.3  # how much of a cloud's shape is the mean of all
WIDENING = 0.04  # of the mean variance within groups. It keeps a cloud from going flat.
FREEDOM = 10  # of Student's t, whose long tails keep stray rows from claiming a cloud
ROUNDS = 15
SAMPLE_PER_CLUSTER = 500


def _k_means_from(starts: list[np.ndarray], points: np.ndarray) -> np.ndarray:
    """A graph joins groups that are smaller than its neighbourhoods. Then a fresh start wins."""
    with warnings.catch_warnings(action="ignore"):  # of equal rows, which may empty a group
        guided = KMeans(len(starts), init=starts).fit(points)
        fresh = KMeans(len(starts), n_init=1, random_state=0).fit(points)
    return (fresh if 2 * fresh.inertia_ < guided.inertia_ else guided).labels_


class Ellipsoids:
    """A mixture fitted by k-means from `labels`, and then by expectation-maximisation."""

    def __init__(self, points: np.ndarray, labels: np.ndarray, is_free: bool = True) -> None:
        """Unless it `is_free`, the mixture only describes the groups as they are."""
        count, self.origin = labels.max() + 1, points.mean(axis=0)
        some = np.random.default_rng(0).permutation(len(points))[: SAMPLE_PER_CLUSTER * count]
        self.axes = randomized_svd(points[some] - self.origin, RANK, random_state=0)[2].T
        self.axes /= (points[some] - self.origin).std() or 1.0  # so that FLOOR is small beside them
        along = (points - self.origin) @ self.axes
        starts = [along[labels == k].mean(axis=0) for k in range(count)]
        along, identity = along[some], np.eye(along.shape[1])
        first = _k_means_from(starts, along) if is_free else labels[some]
        shares = first == np.arange(count)[:, None]
        weights = np.ones(shares.shape)
        for _ in range(ROUNDS if is_free else 1):
            pulls, self.sizes = shares * weights, shares.sum(axis=1, keepdims=True) + FLOOR
            self.means = pulls @ along / (pulls.sum(axis=1, keepdims=True) + FLOOR)
            apart = along - self.means[:, None]
            scatter = (apart.mT * pulls[:, None]) @ apart
            common = scatter.sum(axis=0) / len(along)
            shapes = (1 - SHARED) * scatter / self.sizes[:, None] + SHARED * common
            shapes += (WIDENING * common.diagonal().mean() + FLOOR) * identity
            self.roots = np.linalg.cholesky(np.linalg.inv(shapes))
            likelihoods, weights = self._weigh(along)
            shares = softmax(likelihoods, axis=0)

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Number each point's likeliest cloud. A gap counts as its feature's mean."""
        return self._weigh(np.nan_to_num(points - self.origin) @ self.axes)[0].argmax(axis=0)

    def _weigh(self, along: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's log-likelihood in each cloud, and a weight that falls with its distance."""
        even = ((along - mean) @ root for mean, root in zip(self.means, self.roots, strict=True))
        power = FREEDOM + along.shape[1]
        weights = power / (FREEDOM + np.array([np.vecdot(each, each) for each in even]))
        heights = np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1, keepdims=True)
        return np.log(self.sizes) + heights + power / 2 * np.log(weights), weights
