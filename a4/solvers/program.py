"""The program that the exact solver and ADMM minimise, its weights, and the form of their answer.

    minimise  ‖C‖₁ + λe ‖E‖₁ + (λz / 2) ‖Z‖²   subject to   Y = Y C + E + Z,  diag C = 0

Z is dense noise and E holds sparse, outlying entries. For affine subspaces each column of C also
sums to 1. The equation is dropped where Y is NaN; in the product Y C such a gap counts as zero,
or as its feature's mean if the subspaces are affine.

The elastic net replaces ‖C‖₁ by  r ‖C‖₁ + (1 − r) / 2 · ‖C‖²,  where r is `l1_ratio`. It spreads
a point's coefficients over more of its subspace. At r = 0 it is ridge regression.
"""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

import numpy as np
import psutil
from numpy.typing import ArrayLike
from scipy import sparse

from a4kit.errors import A4Error

Errors = Literal["noise", "outliers", "both"]


class InputError(A4Error, ValueError):
    """Data or parameters with which no answer is possible."""


@dataclass(frozen=True)
class Coefficients:
    """A solver's answer."""

    C: sparse.csc_array  # (N, N); column i expresses point i
    E: sparse.csc_array  # (D, N), the outlying entries
    objective: float  # of the program above; times `penalty`, it is the cost in the exercises
    converged: bool
    n_iter: int  # ADMM's iterations, or the most searches through the data that a point needed


@dataclass(frozen=True)
class Program:
    """One problem, in units in which the largest entry is 1."""

    points: np.ndarray  # (N, D), with the gaps filled
    known: np.ndarray  # (N, D), false at the gaps
    unit: float
    affine: bool
    errors: Errors
    noise_weight: float  # λz
    outlier_weight: float  # λe
    l1_ratio: float

    def answer(self, rows: sparse.csr_array, converged: bool, n_iter: int) -> Coefficients:
        """Complete the coefficients, given one point per row, with their best E and Z."""
        misfit = (self.points - rows @ self.points) * self.known
        limit = {"noise": np.inf, "outliers": 0.0, "both": self.outlier_weight / self.noise_weight}
        noise = misfit.clip(-limit[self.errors], limit[self.errors])
        outliers = misfit - noise
        objective = (
            self.l1_ratio * np.abs(rows.data).sum()
            + (1 - self.l1_ratio) / 2 * (rows.data @ rows.data)
            + self.outlier_weight * np.abs(outliers).sum()
            + self.noise_weight / 2 * np.square(noise).sum()
        )
        outliers[np.abs(outliers) < 1e-9] = 0.0  # all that the exact solver leaves of a zero
        E = sparse.csc_array(outliers.T * self.unit if outliers.any() else outliers.T.shape)
        return Coefficients(rows.T, E, float(objective), converged, n_iter)


def pose(
    points: np.ndarray,
    alpha: float,
    penalty: float | None,
    affine: bool,
    errors: Errors,
    outlier_alpha: float | None,
    l1_ratio: float,
) -> Program:
    """Check a solver's arguments, rescale the `points` in place, and work out the weights."""
    outlier_alpha = alpha if outlier_alpha is None else outlier_alpha
    require_positive(alpha=alpha, outlier_alpha=outlier_alpha)
    if not (isinstance(l1_ratio, Real) and 0 <= l1_ratio <= 1):
        raise InputError(f"l1_ratio must be from 0 to 1, not {l1_ratio!r}.")
    if errors not in get_args(Errors):
        raise InputError(f"errors must be 'noise', 'outliers' or 'both', not {errors!r}.")
    if penalty is not None:
        require_positive(penalty=penalty)
        if errors == "outliers":
            raise InputError("penalty weighs the noise, which errors='outliers' leaves out.")

    known = ~np.isnan(points)
    points[~known] = 0.0
    unit = float(np.abs(points).max()) or 1.0
    points /= unit
    if affine:
        points += ~known * (points.sum(axis=0) / known.sum(axis=0).clip(1))

    noise_weight = alpha / weakest_link(points) if penalty is None else 2 * unit / penalty * unit
    if not 1e-100 < noise_weight < 1e100:
        raise InputError("alpha or penalty is out of all proportion to the size of the data.")
    outlier_weight = outlier_alpha / (np.abs(points).sum(axis=1).max() or 1.0)
    weights = noise_weight, outlier_weight, float(l1_ratio)
    return Program(points, known, unit, bool(affine), errors, *weights)


def require_positive(**parameters: object) -> None:
    for name, value in parameters.items():
        if not (isinstance(value, Real) and 0 < float(value) < np.inf):
            raise InputError(f"{name} must be a positive number, not {value!r}.")


def require_memory(method: str, N: int, numbers: int) -> None:
    needed, available = 8 * numbers, psutil.virtual_memory().available
    if needed > available:
        raise InputError(
            f"{method} needs up to {needed / 1e9:.1f} GB for {N:,} points, and "
            f"{available / 1e9:.1f} GB are free. Use the exact solver with l1_ratio near 1, "
            "whose memory grows only in step with the points."
        )


def as_points(Y: ArrayLike) -> np.ndarray:
    """Check `Y`, and copy it with one point per row."""
    try:
        points = np.asarray(Y).T
        if np.iscomplexobj(points):
            raise TypeError("it holds complex ones")
        points = points.astype(float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"Y must be a dense array of real numbers: {error}") from error
    if points.ndim != 2 or len(points) < 2 or points.size == 0:
        raise InputError(
            f"Y needs 2 or more points, one per column, but its shape is {points.T.shape}."
        )
    if np.isinf(points).any():
        point, feature = np.argwhere(np.isinf(points))[0]
        raise InputError(f"Y[{feature}, {point}] is infinite. Mark a missing entry with NaN.")
    return points


def weakest_link(points: np.ndarray) -> float:
    """Find the paper's μz = minᵢ maxⱼ≠ᵢ |yᵢᵀyⱼ|, among points that are not orthogonal to all.

    Links to a few landmarks, and to points near the same two, bound each maximum from below.
    Only points whose bound is under the weakest link so far are compared with all the others.
    """
    N = len(points)
    lengths = np.linalg.norm(points, axis=1)
    bounds, random = np.zeros(N), np.random.default_rng(0)
    for _ in range(3 if N > 256 else 0):
        landmarks = np.union1d(random.choice(N, 32), np.argsort(lengths)[-4:])
        links = np.abs(points @ points[landmarks].T)
        links[landmarks, np.arange(len(landmarks))] = 0.0
        rows, first = np.arange(N), links.argmax(axis=1)
        bounds, links[rows, first] = np.maximum(bounds, links[rows, first]), 0.0
        for near in np.array_split(np.lexsort([links.argmax(axis=1), first]), N // 128):
            links = np.abs(points[near] @ points[near].T)
            np.fill_diagonal(links, 0.0)
            bounds[near] = np.maximum(bounds[near], links.max(axis=0))

    weakest = np.inf
    for batch in np.array_split(np.argsort(bounds), N // 16 + 1):
        if bounds[batch[0]] >= weakest:
            break
        links = np.abs(points[batch] @ points.T)
        links[np.arange(len(batch)), batch] = 0.0
        strongest = links.max(axis=1)
        rounding = 1e-14 * lengths[batch] * lengths.max()
        weakest = strongest.min(where=strongest > rounding, initial=weakest)
    return float(weakest) if weakest < np.inf else 1.0
