"""The program without its ℓ1 norm, which has a closed form."""

import numpy as np
from scipy import sparse

from a4.solvers.program import InputError, Program, require_memory


def ridge_rows(program: Program) -> sparse.csr_array:
    """The coefficients, one point per row, for complete data with noise alone.

    With v = eᵢ − c, point i minimises vᵀ(I + λz YᵀY)v subject to vᵢ = 1. So v is column i of that
    matrix's inverse, divided by its entry i. If affine, v must also sum to zero.
    """
    if program.errors != "noise" or not program.known.all():
        raise InputError("With outliers or missing entries, l1_ratio=0 needs the ADMM solver.")
    points, N = program.points, len(program.points)
    require_memory("Ridge regression", N, numbers=5 * N * N)
    if program.affine:  # the inverse then splits into a part along 1 and the part that is wanted
        points = points - points.mean(axis=0)
    U, sizes, _ = np.linalg.svd(points, full_matrices=False)
    kept = 1 / (1 + program.noise_weight * sizes**2)
    inverse = (U * kept) @ U.T
    if U.shape[1] < N:  # directions that the points do not span
        inverse += np.eye(N) - U @ U.T
    if program.affine:
        inverse -= inverse.mean(axis=1, keepdims=True)
    rows = -inverse / inverse.diagonal()[:, None]
    np.fill_diagonal(rows, 0.0)
    return sparse.csr_array(rows)
