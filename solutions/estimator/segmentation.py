"""From a graph to labels: the lesson's way, the paper's, and ways that look at the subspaces."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from solutions.estimator.eigenvectors import ROUGH
from solutions.estimator.graph import TINY, Spectrum, affinity, strongest
from solutions.estimator.mixture import Mixture

FEW_FEATURES = 32  # here subspaces may cross, and then no group of the first cut looks clean
PARTLY, MOSTLY = 0.25, 0.5  # shares of points in clean groups: to try refining, and to trust it
PIECE = 10  # points at least, on average, when the graph is cut into more groups than needed


@dataclass(frozen=True)
class Segmentation:
    """The steps that follow the graph, with their settings.

    The style "cautious" is for a graph of neighbours: it refines only if the subspaces are clean.
    The style "cut" makes the same cut, and never refines it.
    """

    style: str  # "plain", "paper", "refined", "cautious" or "cut"
    norm: str  # by which each point's coefficients are divided, unless the style is "plain"
    share: float
    n_clusters: int | None
    max_clusters: int
    restarts: int
    random: np.random.RandomState

    def affinity(self, rows: sparse.csr_array) -> sparse.csr_array:
        return affinity(strongest(rows, self.share), None if self.style == "plain" else self.norm)

    def labels(self, W: sparse.csr_array, mixture: Mixture) -> np.ndarray:
        """Label the points. Some that the graph says nothing about may be left at -1."""
        n_vectors = self.n_clusters or self.max_clusters + 1
        if self.style in ("plain", "paper"):
            return self._cut(Spectrum(W, n_vectors, self.random), mixture)

        # Where subspaces cross, the cheapest cut may go through them rather than between them.
        # Small pieces are purer, and their subspaces show which belong together.
        at_most = self.n_clusters or self.max_clusters
        n_pieces = min(at_most + max(at_most // 2, 6), W.shape[0] // PIECE)
        tol = ROUGH if self.style == "refined" else None
        spectrum = Spectrum(W, max(n_vectors, n_pieces), self.random, tol)
        if self.style == "refined":
            return self._refine(spectrum, n_pieces, mixture)

        # Refining assumes even noise. On most real data that is false, and the graph knows better.
        count = self.n_clusters or spectrum.clearest_count(self.max_clusters)
        cut = self._cut(spectrum, mixture, count)
        if self.style == "cut":
            return cut
        if mixture.points.shape[1] > FEW_FEATURES and mixture.clean_share(cut) < PARTLY:
            return cut
        refined = self._refine(spectrum, n_pieces, mixture)
        return refined if mixture.clean_share(refined) > MOSTLY else cut

    def _refine(self, spectrum: Spectrum, n_pieces: int, mixture: Mixture) -> np.ndarray:
        at_most = self.n_clusters or self.max_clusters
        mixture = mixture.sketch(self.random)
        cut = self._cut(spectrum, mixture)
        count = cut.max() + 1
        others = {
            max(n_pieces, count),
            *([] if self.n_clusters else spectrum.likely_counts(at_most)),
        }
        starts = [cut, *(spectrum.groups(other, True, 1) for other in sorted(others - {count}))]
        best = min((self._polish(start, mixture) for start in starts), key=mixture.cost)

        # The graph has the last word if the subspaces are unclear, or fewer than the groups wanted.
        too_few = self.n_clusters and mixture.merge(best, count, 1).max() < best.max()
        return cut if too_few or mixture.cost(best) == np.inf else best

    def _cut(self, spectrum: Spectrum, mixture: Mixture, count: int | None = None) -> np.ndarray:
        count = count or self.n_clusters or spectrum.estimate_count(self.max_clusters)
        groups = spectrum.groups(count, self.style != "plain", self.restarts)
        return mixture.merge(groups, count, count)

    def _polish(self, labels: np.ndarray, mixture: Mixture) -> np.ndarray:
        at_most, at_least = self.n_clusters or self.max_clusters, self.n_clusters or 1
        for rounds in (4, 10, 1):
            labels = mixture.settle(mixture.largest(labels, at_least, TINY), rounds, at_least)
            labels = mixture.merge(labels, at_most, at_least)
            if mixture.cost(labels) == np.inf:
                break
        return labels
