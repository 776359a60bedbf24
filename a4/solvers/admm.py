"""The paper's alternating direction method of multipliers (ADMM).

It keeps two copies of the coefficients. One fits the data, by least squares; the other is sparse,
by shrinking; and multipliers pull the two together. Here each point is a row, and the multipliers
are stored divided by their step size.
"""

import warnings
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from a4.solvers.program import (
    Coefficients,
    Errors,
    Program,
    as_points,
    pose,
    require_memory,
    require_positive,
)
from a4.solvers.runtime import library_threads, progress_bar, thread_count


def admm_coefficients(
    Y: ArrayLike,
    *,
    alpha: float = 20.0,
    penalty: float | None = None,
    l1_ratio: float = 1.0,
    affine: bool = False,
    errors: Errors = "noise",
    outlier_alpha: float | None = None,
    max_iter: int | None = None,
    tol: float = 2e-4,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Coefficients:
    """Express each column of `Y` by the others, as the paper does.

    The parameters are those of `exact_coefficients`, and `alpha` is also the step size.
    ADMM stops when no primal or dual residual is above `tol`, or else after `max_iter`
    iterations (200, or 150 with outliers). In that case `converged` is false and a
    `ConvergenceWarning` is given. The paper's results are those of such an early stop, which
    leaves a denser graph than the minimum has.
    """
    if max_iter is None:
        max_iter = 200 if errors == "noise" else 150
    require_positive(max_iter=max_iter, tol=tol)
    points = as_points(Y)
    N, D = points.shape
    require_memory("ADMM", N, numbers=N * (8 * N + 12 * D))
    with library_threads(thread_count(n_jobs)), progress_bar(max_iter, progress) as report:
        program = pose(points, alpha, penalty, affine, errors, outlier_alpha, l1_ratio)
        admm = _Iteration(program, alpha, tol, stops_early=max_iter <= 200)
        n_iter, converged = 0, False
        while n_iter < max_iter and not converged:
            n_iter, converged = n_iter + 1, admm.step()
            report(n_iter)

    if not converged:
        message = (
            f"ADMM stopped after {n_iter} iterations, short of tol={tol}. "
            "For the minimum, raise max_iter or use the exact solver."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return program.answer(sparse.csr_array(admm.C.sparse).astype(float), converged, n_iter)


@njit(cache=True, nogil=True, fastmath=True)
def _shrink(
    fitted: np.ndarray,
    by: np.ndarray,
    sparse: np.ndarray,
    dual: np.ndarray,
    goal: np.ndarray,
    tol: float,
    rho: float,
    damping: float,
) -> int:
    """Update the sparse copy and its multipliers in one pass. Count the entries still moving."""
    moving = 0
    for i in range(len(fitted)):
        value = fitted[i] + dual[i]
        cut = min(max(value, -by[i]), by[i])
        cut += damping * (value - cut)
        moving += max(abs(cut - dual[i]), rho * abs(value - cut - sparse[i])) > tol
        sparse[i], dual[i], goal[i] = value - cut, cut, value - cut - cut
    return moving


class _Copies:
    """A matrix of unknowns, each of which is shrunk towards zero by its entry in `by`.

    The elastic net then takes off the share `damping` of what is left.
    """

    def __init__(self, by: np.ndarray, damping: float = 0.0) -> None:
        self.by, self.damping = by, damping
        self.fitted, self.sparse, self.dual = (np.zeros_like(by) for _ in range(3))
        self.goal = np.zeros_like(by)  # what the fitted copy is pulled towards

    def shrink(self, tol: float, rho: float) -> int:
        arrays: list[Any] = [self.fitted, self.by, self.sparse, self.dual, self.goal]
        arguments = [
            *(a.ravel() for a in arrays),
            *np.array([tol, rho, self.damping], self.by.dtype),
        ]
        return _shrink(*arguments)


class _Iteration:
    """The state of ADMM with step size `rho`."""

    def __init__(self, program: Program, rho: float, tol: float, stops_early: bool) -> None:
        N, D = program.points.shape
        self.program, self.rho, self.tol, self.D = program, rho, tol, D
        # Outliers and gaps are coefficients too, of unit vectors with this length.
        self.has_slack = program.errors != "noise" or not program.known.all()
        length = 1 / program.outlier_weight if self.has_slack else 0.0
        # Solving for those by hand leaves a ridge regression on the points, in these units.
        softness = rho / program.noise_weight
        unit = np.sqrt(softness + length**2)
        self.length, self.softness = float(length / unit), float(softness / unit**2)
        atoms = program.points / unit
        if program.affine:
            atoms = np.column_stack([atoms, np.ones(N)])

        U, s, Vt = np.linalg.svd(atoms, full_matrices=False)
        # float32 is twice as fast, and will do while its rounding errors stay unimportant.
        rounding = np.finfo(np.float32).eps * max(np.linalg.norm(atoms, axis=1).max(), 1.0)
        dtype = np.float32 if stops_early and 20 * rounding < tol else np.float64
        self.atoms = atoms.astype(dtype)
        self.ridge = ((Vt.T * (s / (1 + s**2))) @ U.T).astype(dtype)
        # With many features, one N × N product is cheaper than going through them once more.
        self.keep = (np.eye(N) - (U * (s**2 / (1 + s**2))) @ U.T).astype(dtype) if N < D else None
        self.targets = self.atoms.copy()  # plus the multipliers of the equality constraints

        by = np.full((N, N), program.l1_ratio / rho, dtype)
        np.fill_diagonal(by, np.finfo(dtype).max)
        self.C = _Copies(by, damping=(1 - program.l1_ratio) / (1 - program.l1_ratio + rho))
        if self.has_slack:
            price = np.finfo(dtype).max if program.errors == "noise" else 1 / rho
            self.E = _Copies(np.where(program.known, price, 0.0).astype(dtype))

    def step(self) -> bool:
        """Do one iteration, and tell whether it has converged."""
        C, D, tol = self.C, self.D, self.tol
        wanted = self.targets
        if self.has_slack:
            wanted = wanted.copy()
            wanted[:, :D] -= self.length * self.E.goal
        if self.keep is None:
            np.matmul(wanted - C.goal @ self.atoms, self.ridge, out=C.fitted)
            C.fitted += C.goal
        else:
            np.matmul(wanted, self.ridge, out=C.fitted)
            C.fitted += C.goal @ self.keep
        moving = 0
        if self.has_slack:
            left = wanted[:, :D] - C.fitted @ self.atoms[:, :D]
            np.multiply(left, self.length, out=self.E.fitted)
            self.E.fitted += self.E.goal
            moving += self.E.shrink(tol, self.rho)
        moving += C.shrink(tol, self.rho)
        if self.program.errors == "outliers":
            new = self.atoms[:, :D] + self.softness * left
            moving += np.abs(new - self.targets[:, :D]).max() > tol
            self.targets[:, :D] = new
        if self.program.affine:
            shortfall = 1 - C.fitted.sum(axis=1)
            self.targets[:, D] += shortfall
            moving += np.abs(shortfall).max() > tol
        return not moving
