"""Groups as Gaussian clouds, which suit the rows of a table better than subspaces do."""

import numpy as np
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd

from solutions.estimator.dimension import FLOOR

RANK = 20  # main directions in which the clouds get their shape
WIDENING = 0.04  # of the mean variance within groups. It keeps a cloud from going flat.
ROUNDS = 15
SAMPLE_PER_CLUSTER = 500


class Ellipsoids:
    """A mixture of equally likely Gaussians, fitted by expectation-maximisation from `labels`."""

    def __init__(self, points: np.ndarray, labels: np.ndarray) -> None:
        count = labels.max() + 1
        some = np.random.default_rng(0).permutation(len(points))[: SAMPLE_PER_CLUSTER * count]
        self.origin = points.mean(axis=0)
        centred = points[some] - self.origin
        self.axes = randomized_svd(centred, RANK, n_iter=2, random_state=0)[2].T
        along = centred @ self.axes
        shares = labels[some] == np.arange(count)[:, None]
        for _ in range(ROUNDS):
            sizes = shares.sum(axis=1, keepdims=True) + FLOOR
            self.means = shares @ along / sizes
            apart = along - self.means[:, None]
            scatter = (apart.mT * shares[:, None]) @ apart
            floor = WIDENING * np.trace(scatter.sum(axis=0)) / along.size + FLOOR
            covariances = scatter / sizes[:, None] + floor * np.eye(along.shape[1])
            self.roots = np.linalg.cholesky(np.linalg.inv(covariances))
            shares = softmax(self._likelihoods(along), axis=0)

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Number each point's likeliest cloud. A gap counts as its feature's mean."""
        return self._likelihoods(np.nan_to_num(points - self.origin) @ self.axes).argmax(axis=0)

    def _likelihoods(self, along: np.ndarray) -> np.ndarray:
        even = (along - self.means[:, None]) @ self.roots
        heights = np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1, keepdims=True)
        return heights - np.vecdot(even, even) / 2
