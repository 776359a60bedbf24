"""Orthogonal matching pursuit (OMP): a greedy way to few coefficients, with no weight to choose.

Each step takes the point most aligned with what is still unexplained, and fits all the points
taken so far by least squares.
"""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from a4.solvers.neighbours import as_rows, best_atoms
from a4.solvers.program import Coefficients, InputError, as_points
from a4.solvers.runtime import in_blocks, library_threads, thread_count
from a4.solvers.search import as_tiles

SHORTLIST = 4  # the best atoms in float32, among which float64 decides
EXPLAINED = 1e-7  # for points of length 1, a score below this is rounding


def omp_coefficients(
    Y: ArrayLike, *, n_nonzero: int = 10, n_jobs: int | None = None, progress: bool = True
) -> Coefficients:
    """Express each column of `Y` by at most `n_nonzero` others, for linear subspaces.

    A point takes fewer if no other can improve its fit. The `objective` is ‖Y − YC‖².
    Missing entries, `n_jobs` and `progress` are as for `exact_coefficients`.

    Examples
    --------
    >>> Y = [[1.0, 2.0, 0.0], [0.0, 0.0, 1.0]]
    >>> omp_coefficients(Y).C.toarray()[:, 1]
    array([2., 0., 0.])
    """
    if not isinstance(n_nonzero, Integral) or n_nonzero < 1:
        raise InputError(f"n_nonzero must be a whole number from 1 up, not {n_nonzero!r}.")
    points = as_points(Y)
    known = ~np.isnan(points)
    points[~known] = 0.0
    unit = float(np.abs(points).max()) or 1.0  # squares of the raw values could overflow
    points /= unit
    lengths = np.linalg.norm(points, axis=1)
    lengths[lengths == 0] = 1.0
    points /= lengths[:, None]
    (N, D), tiles, threads = points.shape, as_tiles(points), thread_count(n_jobs)
    steps = min(int(n_nonzero), N - 1, D)

    with library_threads(1):
        parts = in_blocks(lambda b: _pursue(points, known, tiles, b, steps), N, threads, progress)
    taken, weights, misfits = map(np.concatenate, zip(*parts, strict=True))
    rows = as_rows(taken, weights * lengths[:, None] / lengths[taken])
    objective = float(np.square(misfits * lengths).sum()) * unit * unit
    return Coefficients(rows.T, sparse.csc_array((D, N)), objective, True, steps)


def _pursue(
    atoms: np.ndarray, known: np.ndarray, tiles: np.ndarray, block: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The atoms that each point in `block` takes, their weights, and the length of its misfit."""
    B, each = len(block), np.arange(len(block))
    residuals, taken = atoms[block], np.full((B, steps), -1)
    # The QR factorisation of a point's atoms grows by one column a step.
    Q, R = np.zeros((B, steps, atoms.shape[1])), np.tile(np.eye(steps), (B, 1, 1))
    for step in range(steps):
        shortlist, _ = best_atoms(tiles, residuals, np.column_stack([block, taken]), SHORTLIST)
        scores = np.abs(atoms[shortlist] @ residuals[..., None])[..., 0] * (shortlist >= 0)
        helps = scores.max(axis=1) > EXPLAINED
        taken[helps, step] = shortlist[each, scores.argmax(axis=1)][helps]
        new = atoms[taken[:, step]] * known[block] * helps[:, None]
        for _ in range(2):  # Gram-Schmidt, repeated to remove what rounding left
            overlap = Q[:, :step] @ new[..., None]
            new -= (overlap.mT @ Q[:, :step])[:, 0]
            R[:, :step, step] += overlap[..., 0]
        R[helps, step, step] = np.linalg.norm(new[helps], axis=1)
        Q[:, step] = new / R[:, step, step, None]
        residuals -= Q[:, step] * np.vecdot(Q[:, step], residuals)[:, None]
    weights = np.linalg.solve(R, Q @ atoms[block, :, None])[..., 0]
    return taken, weights, np.linalg.norm(residuals, axis=1)
