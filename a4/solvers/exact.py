"""The exact solver. Each point alternates between a search for candidates and a small solve."""

import threading
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from a4.solvers.active_set import improve
from a4.solvers.program import (
    Coefficients,
    Errors,
    InputError,
    Program,
    as_points,
    pose,
    require_positive,
)
from a4.solvers.ridge import ridge_rows
from a4.solvers.runtime import BLOCK, in_blocks, library_threads, thread_count
from a4.solvers.search import LANES, TILE, as_tiles, review_lanes, run_lanes, score_pairs
from a4.solvers.vectors import aligned_empty, padded

TOLERANCE = 1e-9  # relative, on the optimality conditions
SMALL = 4096  # numbers that fit in the fastest cache, so that all atoms can be candidates at once
FIRST_CAPACITY = 64  # atoms for each point of the elastic net; doubled where it is too few
BLOCK_BYTES = 2**28  # the most that a block's factorisations may take


def exact_coefficients(
    Y: ArrayLike,
    *,
    alpha: float = 20.0,
    penalty: float | None = None,
    l1_ratio: float = 1.0,
    affine: bool = False,
    errors: Errors = "noise",
    outlier_alpha: float | None = None,
    max_iter: int = 1000,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Coefficients:
    """Express each column of `Y` by the others, at the minimum of the program in `program`.

    Parameters
    ----------
    Y : (D, N) array, with NaN for missing entries
    alpha : the paper's weight of the errors, relative to the data. Higher fits more closely.
    penalty : the λ of the exercises, in the data's units. It overrides `alpha` for the noise.
    l1_ratio : 1 for the ℓ1 norm, less for the elastic net, 0 for ridge regression
    affine : whether each point's coefficients must sum to 1
    errors : "noise", "outliers" (a few entries that are far off) or "both"
    outlier_alpha : replaces `alpha` for the outlying entries
    max_iter : the most searches through the data for one point
    n_jobs : the number of threads; by default as many as NumPy uses
    progress : whether a long run shows a progress bar

    Returns
    -------
    Coefficients. If any point fails the optimality conditions, `converged` is false and a
    `ConvergenceWarning` is given.

    Examples
    --------
    >>> Y = [[0.0, 1.0, 4.0]]
    >>> exact_coefficients(Y, penalty=1.957, affine=True).C.toarray()[:, 1].round(2)
    array([0.75, 0.  , 0.25])
    """
    require_positive(max_iter=max_iter)
    threads = thread_count(n_jobs)
    with library_threads(1):
        program = pose(as_points(Y), alpha, penalty, affine, errors, outlier_alpha, l1_ratio)
        if l1_ratio < 1 and errors == "outliers":  # its stand-in for no noise loses too many digits
            raise InputError("l1_ratio below 1 needs errors='noise' or 'both', or the ADMM solver.")
        if l1_ratio == 0:
            return program.answer(ridge_rows(program), converged=True, n_iter=1)
        lasso = _Lasso(program, int(max_iter))
        N = len(program.points)
        rows, failures, searches = _joined(
            in_blocks(lasso.solve, N, threads, progress, lasso.block)
        )

    if failures:
        message = (
            f"{failures} of {N} points did not reach a certified minimum. "
            "Raise max_iter, or ask for a less close fit (a lower alpha or a higher penalty)."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    rows.resize(N, N)  # without the atoms of outlying entries
    rows.eliminate_zeros()
    rows.sort_indices()
    return program.answer(rows, not failures, searches)


class _Solved(NamedTuple):
    rows: sparse.csr_array  # (points, atoms)
    failures: int
    searches: int


def _joined(parts: list[_Solved]) -> _Solved:
    rows, failures, searches = zip(*parts, strict=True)
    return _Solved(sparse.vstack(rows) if rows[1:] else rows[0], sum(failures), max(searches))


class _Lasso:
    """Every program as  ½‖y − Σ cⱼaⱼ‖² + threshold · Σ|cⱼ| + ½ Σ ridgeⱼ cⱼ²,  for atoms aⱼ."""

    def __init__(self, program: Program, max_iter: int) -> None:
        atoms, known = program.points, program.known
        N, D = atoms.shape
        self.affine, self.max_iter = program.affine, max_iter
        self.threshold = program.l1_ratio / program.noise_weight
        outlier_weight = program.outlier_weight / program.l1_ratio
        self.noise_price = 0.0
        if program.errors == "outliers":
            # Allow noise at so high a price that there is next to none. The certificate checks it.
            self.noise_price = outlier_weight
            self.threshold = max(TOLERANCE / max(D * self.noise_price**2, 1.0), 1e-12)
        if self.affine:
            atoms = atoms - atoms.mean(axis=0)  # changes no solution, and loses fewer digits
            spread = max(np.linalg.norm(atoms) / np.sqrt(N), np.sqrt(self.threshold))
            atoms = np.column_stack([atoms, np.full(N, spread)])
            known = np.column_stack([known, np.ones(N, bool)])
        if program.errors != "noise":  # an outlying entry is a multiple of a unit vector
            atoms = np.vstack([atoms, np.eye(D, atoms.shape[1]) / outlier_weight])

        self.elastic = program.l1_ratio < 1
        self.ridges = np.zeros(len(atoms))
        self.ridges[:N] = self.threshold * (1 / program.l1_ratio - 1)
        # The ℓ1 norm takes at most one atom for each feature. The elastic net may take them all.
        self.capacity = min(len(atoms), FIRST_CAPACITY if self.elastic else atoms.shape[1])
        self.tiles = as_tiles(atoms)
        self.padding = padded(atoms.shape[1]) - atoms.shape[1]
        self.atoms, self.known = (
            np.hstack([np.zeros((len(a), self.padding), a.dtype), a]) for a in (atoms, known)
        )
        self.longest = np.linalg.norm(atoms, axis=1).max()
        self.block = min(self._block_size(self.capacity), N)
        self.memory = threading.local()  # each thread reuses its factorisations' room

    def _block_size(self, capacity: int) -> int:
        point_bytes = 8 * capacity * (capacity + self.atoms.shape[1])
        return int(np.clip(BLOCK_BYTES // point_bytes, 1, BLOCK))

    def solve(self, points: np.ndarray) -> _Solved:
        parts: list[_Solved] = []
        while len(points):
            capacity = self.capacity
            count = self._block_size(capacity)
            if part := self._solve(points[:count], capacity):
                parts.append(part)
                points = points[count:]
            else:
                self.capacity = min(2 * capacity, len(self.atoms))
        return _joined(parts)

    def _solve(self, points: np.ndarray, capacity: int) -> _Solved | None:
        """Give None if a point needs room for more atoms."""
        B, D = len(points), self.atoms.shape[1]
        known = self.known[points]
        residuals = self.atoms[points] * known
        if getattr(self.memory, "capacity", None) != capacity:
            most = min(self.block, self._block_size(capacity))
            self.memory.bases = aligned_empty(most, capacity, D + padded(capacity))
            self.memory.capacity = capacity
        active, weights = np.zeros((B, capacity), int), np.zeros((B, capacity))
        sizes = np.zeros(B, int)
        state = (self.memory.bases, active, weights, sizes, residuals)
        winners = self._first_candidates(points, residuals)
        width = padded(capacity + max(winners.shape[1], LANES) + 1)
        work = aligned_empty(4, D + padded(capacity))
        work[:] = 0.0
        ridges = np.zeros(capacity) if self.elastic else None
        places = np.empty(len(self.atoms), int)
        scratch = (ridges, places, np.zeros(width, int), aligned_empty(D + 1, width), work)
        settings = (self.threshold, TOLERANCE / 2, self.affine, self.padding, self.ridges)

        live, searches = np.arange(B), 1
        while len(live) and searches < self.max_iter:
            improve(self.atoms, known, live, winners, *state, *settings, *scratch)
            if self.elastic and sizes.max() == capacity:
                return None
            names = active[live, : sizes[live].max()]
            used = np.arange(names.shape[1]) < sizes[live, None]
            taken = np.where(used, np.maximum(names, ~names), -1)
            winners, improvable = self._search(points[live], residuals[live], taken)
            live, winners, searches = live[improvable], winners[improvable], searches + 1

        used = np.arange(capacity) < sizes[:, None]
        names, starts = active[used], np.append(0, sizes.cumsum())
        signed = np.where(names >= 0, weights[used], -weights[used])
        rows = sparse.csr_array((signed, np.maximum(names, ~names), starts), (B, len(self.atoms)))
        certified = self._balanced(points, rows, residuals)
        certified[live] = False
        return _Solved(rows, int(B - certified.sum()), searches)

    def _first_candidates(self, points: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        if self.atoms.size <= SMALL:
            others = np.arange(len(self.atoms) - 1, dtype=np.int32)
            return others + (others >= points[:, None])
        winners, _ = self._search(points, residuals, np.empty((len(points), 0), int))
        if self.affine:  # each point needs another to start from, whatever the scores
            winners[:, 0] = points == 0
        return winners

    def _rounding(self, residuals: np.ndarray, dtype: type) -> np.ndarray:
        """Bound the error of each point's scores when they are computed in `dtype`."""
        lengths = np.sqrt(np.einsum("pd,pd->p", residuals, residuals))
        return (residuals.shape[1] + 2) * float(np.finfo(dtype).eps) * self.longest * lengths

    def _search(
        self, points: np.ndarray, residuals: np.ndarray, taken: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find each point's candidates, and whether any atom at all can improve it."""
        B = len(points)
        best, winners = np.zeros((B, LANES), np.float32), np.full((B, LANES), -1, np.int32)
        scores, improvable = np.empty((B, TILE), np.float32), np.empty(B, bool)
        barred = np.column_stack([points, taken])
        rounded = residuals[:, self.padding :].astype(np.float32)
        run_lanes(self.tiles, rounded, barred, scores, best, winners)
        limits = self.threshold * (1 + TOLERANCE) + 4 * self._rounding(residuals, np.float64)
        doubts = self._rounding(residuals, np.float32)
        review_lanes(self.atoms, residuals, barred, limits, doubts, best, winners, improvable)
        return winners, improvable

    def _balanced(
        self, points: np.ndarray, rows: sparse.csr_array, residuals: np.ndarray
    ) -> np.ndarray:
        """Check, from the data alone, the optimality conditions that the last search did not.

        The residual must be what the coefficients leave, and each atom in use must score the
        threshold, with the sign of its coefficient.
        """
        owners = np.repeat(np.arange(len(points)), np.diff(rows.indptr))
        misfit = (self.atoms[points] - rows @ self.atoms) * self.known[points] - residuals
        if self.affine:
            misfit[:, -1] += residuals[:, -1]  # the multiplier is no part of the fit
        mass = 1 + np.bincount(owners, np.abs(rows.data), len(points))
        balanced = np.abs(misfit).max(axis=1) <= 10 * TOLERANCE * self.longest * mass
        noise = residuals[:, :-1] if self.affine else residuals
        balanced &= self.noise_price * np.abs(noise).sum(axis=1) <= 1e-6 * mass

        scores = np.empty(rows.nnz)
        score_pairs(self.atoms, residuals, rows.indices.astype(int), owners, scores)
        scores -= self.ridges[rows.indices] * rows.data
        gaps = np.abs(scores - np.copysign(self.threshold, rows.data))
        allowed = self.threshold * TOLERANCE + 4 * self._rounding(residuals, np.float64)
        balanced[owners[~(gaps <= allowed[owners])]] = False
        return balanced
