"""Groups as clouds, which suit the rows of a table better than subspaces do."""

import numpy as np
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd

from solutions.estimator.dimension import FLOOR

RANK = 20  # main directions in which the clouds get their shape
WIDENING = 0.04  # of the mean variance within groups. It keeps a cloud from going flat.
FREEDOM = 10  # of Student's t, whose long tails keep stray rows from claiming a cloud
ROUNDS = 15
SAMPLE_PER_CLUSTER = 500


class Ellipsoids:
    """Equally likely clouds of any shape, fitted by expectation-maximisation from `labels`."""

    def __init__(self, points: np.ndarray, labels: np.ndarray) -> None:
        count = labels.max() + 1
        some = np.random.default_rng(0).permutation(len(points))[: SAMPLE_PER_CLUSTER * count]
        self.origin = points.mean(axis=0)
        centred = points[some] - self.origin
        self.axes = randomized_svd(centred, RANK, n_iter=2, random_state=0)[2].T
        along, rank = centred @ self.axes, self.axes.shape[1]
        shares, weights = labels[some] == np.arange(count)[:, None], 1.0
        for _ in range(ROUNDS):
            pulls = shares * weights
            self.means = pulls @ along / (pulls.sum(axis=1, keepdims=True) + FLOOR)
            apart = along - self.means[:, None]
            scatter = (apart.mT * pulls[:, None]) @ apart
            widening = WIDENING * np.trace(scatter.sum(axis=0)) / along.size + FLOOR
            shapes = scatter / (shares.sum(axis=1) + FLOOR)[:, None, None]
            self.roots = np.linalg.cholesky(np.linalg.inv(shapes + widening * np.eye(rank)))
            likelihoods, weights = self._weigh(along)
            shares = softmax(likelihoods, axis=0)

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Number each point's likeliest cloud. A gap counts as its feature's mean."""
        return self._weigh(np.nan_to_num(points - self.origin) @ self.axes)[0].argmax(axis=0)

    def _weigh(self, along: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's log-likelihood in each cloud, and a weight that falls with its distance."""
        even, rank = (along - self.means[:, None]) @ self.roots, along.shape[1]
        weights = (FREEDOM + rank) / (FREEDOM + np.vecdot(even, even))
        heights = np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1, keepdims=True)
        return heights + (FREEDOM + rank) / 2 * np.log(weights), weights
