"""One subspace as a probabilistic PCA model: Gaussian along its basis, equal noise elsewhere.

Points are rows, of length about 1. Costs are negative log-likelihoods, up to a constant.
"""

from dataclasses import dataclass

import numpy as np

from solutions.estimator.dimension import FLOOR, Fit, best_fit

ROUGH = 1e-4  # a subspace fitted to damaged points is trusted up to this squared distance


@dataclass(frozen=True)
class Subspace:
    basis: np.ndarray  # (D, dimension)
    offset: np.ndarray
    variances: np.ndarray  # along the basis
    noise: float  # the variance along every other direction
    fit: Fit  # at the estimated dimension

    def costs(self, points: np.ndarray, noise: float, robust: bool) -> np.ndarray:
        """How unlikely each point is. Gaps do not count; if `robust`, wild entries count little."""
        centred = points - self.offset
        known = ~np.isnan(centred)
        if known.all() and not robust:
            along = np.square(centred @ self.basis)
            across = np.einsum("nd,nd->n", centred, centred) - along.sum(axis=1)
            volume = np.log1p(self.variances / noise).sum()
            return (along @ (1 / self.variances) + across / noise + volume) / 2

        centred[~known] = 0.0
        noise = max(noise, ROUGH / len(self.basis))
        weights = known / noise
        for _ in range(12 if robust else 1):  # least absolute errors, by reweighting
            along = self._coordinates(centred, weights)
            errors = np.square(centred - along @ self.basis.T) * known / noise
            weights = known / noise / np.sqrt(1 + errors / 4)
        across = (5 * np.log1p(errors / 4) if robust else errors).sum(axis=1)  # Student's t
        volume = np.log1p(self.variances / noise).sum()
        return (np.square(along) @ (1 / self.variances) + across + volume) / 2

    def _coordinates(self, centred: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Weighted least squares, for each point with its own weights."""
        D, dimension = self.basis.shape
        products = (self.basis[:, :, None] * self.basis[:, None, :]).reshape(D, dimension**2)
        normal = (weights @ products).reshape(len(centred), dimension, dimension)
        normal += np.diag(1 / self.variances)
        return np.linalg.solve(normal, ((weights * centred) @ self.basis)[..., None])[..., 0]


def fit_subspace(points: np.ndarray, affine: bool, energy: float | None = None) -> Subspace:
    """Fit complete points. The dimension holds the share `energy`, or else is estimated."""
    n, D = points.shape
    offset = points.mean(axis=0) if affine else np.zeros(D)
    centred = points - offset
    variances, vectors = np.linalg.eigh(_gram(centred))
    variances, vectors = variances[::-1].clip(0), vectors[:, ::-1]
    fit = best_fit(variances, n, D, affine)
    dimension = fit.dimension
    if energy is not None:
        held = variances.cumsum()
        dimension = int(np.argmax(held >= min(energy, 1 - FLOOR) * held[-1])) + 1
    dimension = min(dimension, int((variances > FLOOR**2).sum()))

    basis = vectors[:, :dimension]
    if n < D:
        basis = np.linalg.qr(centred.T @ basis)[0]
    noise = max(variances[dimension:].sum() / max(D - dimension, 1), FLOOR)
    return Subspace(basis, offset, variances[:dimension].clip(noise), noise, fit)


def rate_points(points: np.ndarray, affine: bool) -> Fit:
    """How well complete points fit one subspace. Quicker than finding it."""
    n, D = points.shape
    return best_fit(principal_variances(points, affine), n, D, affine)


def principal_variances(points: np.ndarray, affine: bool) -> np.ndarray:
    centred = points - points.mean(axis=0) if affine else points
    return np.linalg.eigvalsh(_gram(centred))[::-1].clip(0)


def _gram(centred: np.ndarray) -> np.ndarray:
    """The covariance matrix, or its smaller twin with the same eigenvalues."""
    n, D = centred.shape
    return (centred @ centred.T if n < D else centred.T @ centred) / n
