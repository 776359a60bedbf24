import numpy as np
from numpy.random import RandomState
from scipy.linalg import block_diag

from a4.checks.draw import graph
from a4.checks.ssc._graphs import laplacian_of
from a4kit.checks.compare import orthonormal_columns
from a4kit.exercise import Case, Cases, Exercise, Mismatch, Values


def judge(results: Values, case: Case) -> None:
    """Of all orthonormal columns, only the lowest eigenvectors give vᵀLv its least sum."""
    L, best = case.arguments["L"], np.asarray(case.expected["embedding"])
    embedding = orthonormal_columns("embedding", results["embedding"], best.shape)
    got, least = (np.trace(V.T @ L @ V) for V in (embedding, best))
    if got > least + 1e-5:
        raise Mismatch(
            f"embedding: vᵀLv sums to {got:.4f} over its columns v, "
            f"but the lowest eigenvalues sum to {abs(least):.4f}"
        )


exercise = Exercise(
    number=5,
    title="The spectral embedding",
    results={"spectral_embedding": ("embedding",)},
    judge=judge,
    hints=(
        "L is symmetric. NumPy has an eigensolver just for that: what does it promise about order?",
        "Are the eigenvectors the rows or the columns of what the solver returns?",
    ),
    mistakes={
        "largest eigenvalues": (
            "These belong to the largest eigenvalues. Groups show in the smallest."
        ),
        "first eigenvector skipped": (
            "The very lowest eigenvector was left out. Here it counts too."
        ),
        "rows for eigenvectors": (
            "The solver's eigenvectors are the columns of its result, not the rows."
        ),
        "rows normalised": (
            "The rows were scaled to length 1. In this exercise they stay as they are."
        ),
        "eigenvalues not sorted": (
            "`eig` returns eigenvalues in no particular order. Is there a better solver?"
        ),
        "fixed number of clusters": "The number of columns must follow n_clusters.",
    },
)


@exercise.check("The columns must span the lowest eigenvectors.")
def connected(random: RandomState) -> Cases:
    for sizes in ([2, 2], [4, 3, 5], [3, 4, 3, 5]):
        yield {"L": laplacian_of(graph(random, sizes, between=0.05)), "n_clusters": len(sizes)}
    yield {"L": laplacian_of(graph(random, [14])), "n_clusters": 6}


@exercise.check("Repeated eigenvalues must still give orthonormal columns.")
def repeated(random: RandomState) -> Cases:
    yield {"L": laplacian_of(graph(random, [3, 4, 3])), "n_clusters": 3}
    in_blocks = laplacian_of(block_diag(*(graph(random, [size]) for size in (3, 2, 4))))
    yield from ({"L": in_blocks, "n_clusters": k} for k in (3, 2))
    for N, k in [(8, 3), (11, 5)]:
        # In a ring, every eigenvalue but the lowest comes twice.
        order, W = random.permutation(N), np.zeros((N, N))
        W[order, np.roll(order, 1)] = W[np.roll(order, 1), order] = 1
        yield {"L": laplacian_of(W), "n_clusters": k}


@exercise.check("Every n_clusters from 1 to N - 1 must work.")
def extremes(random: RandomState) -> Cases:
    L = laplacian_of(graph(random, [3, 5], between=0.1))
    for k in (1, 4, 7):
        yield {"L": L, "n_clusters": k}


@exercise.check("L must stay as it was.", keeps_arguments=True)
def untouched(random: RandomState) -> Cases:
    yield {"L": laplacian_of(graph(random, [5, 6], between=0.05)), "n_clusters": 6}
