"""Two ways to the largest eigenpairs of a sparse, symmetric matrix with eigenvalues in [-1, 1].

Both return the values from high to low, and the vectors as columns.
"""

import inspect
import warnings

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh
from sklearn.exceptions import ConvergenceWarning

PRECISE, ROUGH = 1e-6, 1e-3  # tolerances of Lanczos iteration
SPARE = 6  # more vectors than wanted make the wanted ones settle sooner
GAIN = 1000.0  # the most that one filter favours a direction; float32 would lose the others
# Where eigenvalues repeat, the iteration draws a new vector. Only a recent SciPy takes a seed.
SEED = {"rng": 0} if "rng" in inspect.signature(eigsh).parameters else {}


def by_lanczos(
    A: sparse.csr_array, count: int, known: np.ndarray, random: np.random.RandomState, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    """One vector at a time. That can overlook a repeated eigenvalue, so those of 1 are `known`."""
    N, wanted = A.shape[0], count - known.shape[1]
    rest = LinearOperator((N, N), lambda v: A @ v - known @ (2 * (v @ known)), dtype=float)
    options = {"which": "LA", "v0": random.normal(size=N), "ncv": max(20, 2 * wanted + 8)}
    try:
        values, vectors = eigsh(rest, wanted, tol=tol, maxiter=300, **options, **SEED)
    except ArpackNoConvergence:  # long, thin graphs have eigenvalues too close to tell apart
        message = "The graph's eigenvectors are only rough. Try postprocessing='refined'."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
        values, vectors = eigsh(rest, wanted, tol=ROUGH, **options, **SEED)
    order = np.argsort(-values)
    return np.append(np.ones(known.shape[1]), values[order]), np.hstack([known, vectors[:, order]])


def by_filtering(
    A: sparse.csr_array, count: int, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """All vectors at once, until each value's distance from 1 changes by under 2%.

    A graph of neighbours has many values next to 1. A block of vectors overlooks none of them.
    """
    A = A.astype(np.float32)
    shifted = A + sparse.eye_array(A.shape[0], dtype=A.dtype)  # with room for any diagonal
    diagonal = shifted.indices == np.repeat(np.arange(A.shape[0]), np.diff(shifted.indptr))
    entries = shifted.data - diagonal
    vectors = random.uniform(-1, 1, (A.shape[0], count + SPARE)).astype(np.float32)
    values, edge = np.zeros(count), 0.5
    for _ in range(50):
        width = (1 + edge) / 2  # move the values from -1 up to `edge` to between -2 and 2
        shifted.data = (entries + diagonal * np.float32(1 - width)) * (2 / width)
        filtered = _chebyshev(shifted, vectors, top=2 / width - 1)
        basis = linalg.qr(filtered, mode="economic", check_finite=False)[0]
        found, mixes = np.linalg.eigh(basis.T @ (A @ basis))
        before, values, vectors = values, found[::-1][:count], basis @ mixes[:, ::-1]
        if (np.abs(values - before) < 0.02 * (1 - values) + 1e-5).all():
            break
        edge = float(np.clip(found[0], -0.5, 0.999))
    return values.astype(float).clip(max=1), vectors[:, :count].astype(float)


def _chebyshev(twice: sparse.csr_array, vectors: np.ndarray, top: float) -> np.ndarray:
    """Multiply by a polynomial of `twice` / 2: small from -1 to 1, and steep up to `top`."""
    degree = min(np.arccosh(GAIN) / np.arccosh(top), 30)
    before, now = vectors, twice @ vectors / 2
    for _ in range(int(degree) - 1):
        after = twice @ now
        after -= before
        before, now = now, after
    return now
