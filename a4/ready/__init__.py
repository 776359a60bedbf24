"""Ready results for the lesson on subspaces, so that its questions need none of your exercises."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score

from a4.solvers import exact_coefficients

WINE_GRAPH = Path(__file__).with_name("wine_graph.npz")
# The ARI of k-means alone on Wine: the best of ten starts, on raw and on standardised features.
WINE_K_MEANS = {"k-means, raw": 0.37, "k-means, standardised": 0.90}


def wine_graph() -> tuple[np.ndarray, np.ndarray]:
    """Wine's affinity matrix and normalised Laplacian, as exercises 1 to 4 give them."""
    with np.load(WINE_GRAPH) as stored:
        return stored["W"], stored["L"]


def fast_coefficients(Y: np.ndarray, **options: Any) -> np.ndarray:
    """The coefficient matrix of `Y` (D, N). The options are those of `exact_coefficients`."""
    return exact_coefficients(Y, **options).C.toarray()


def segment(C: np.ndarray, n_clusters: int) -> np.ndarray:
    """Go from coefficients to labels with scikit-learn's spectral clustering."""
    model = SpectralClustering(n_clusters, affinity="precomputed", random_state=0)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about the graph's form
        return model.fit_predict(abs(C))


def k_means_ari(Y: np.ndarray, truth: np.ndarray) -> float:
    """The score to beat: that of k-means on the points `Y` (D, N), at its best of ten starts."""
    model = KMeans(len(np.unique(truth)), n_init=10, random_state=0)
    return adjusted_rand_score(truth, model.fit_predict(Y.T))


def best_of_ten(
    k_means: Callable[[np.ndarray, int], np.ndarray], rows: np.ndarray, n_clusters: int
) -> np.ndarray:
    """Run `k_means` on ten orders of the rows, and keep the labels with the tightest groups.

    One run can end badly by bad luck. The true groups play no part in the choice.
    """

    def run(seed: int) -> np.ndarray:
        order = np.random.default_rng(seed).permutation(len(rows))
        return np.asarray(k_means(rows[order], n_clusters), dtype=int)[np.argsort(order)]

    def scatter(labels: np.ndarray) -> float:
        groups = (rows[labels == label] for label in np.unique(labels))
        return sum(len(group) * group.var(axis=0).sum() for group in groups)

    return min(map(run, range(10)), key=scatter)
