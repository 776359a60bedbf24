"""Choose among graphs without labels: take the one that falls into groups most clearly."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from solutions.estimator.cosines import CosineGraph, Cosines, links
from solutions.estimator.graph import Spectrum, affinity

# From precise data, in which many neighbours can be trusted, to data that is only roughly flat.
CANDIDATES = (
    CosineGraph(3e-6, 30),
    CosineGraph(3e-5, 10),
    CosineGraph(3e-4, 5),
    CosineGraph(3e-3, 5),
    CosineGraph(1e-2, 10),
)
SAMPLE, SAMPLE_PER_CLUSTER = 2000, 50  # points on which the graphs compete: the larger


def score_candidates(cosines: Cosines, counts: range, threads: int) -> dict[CosineGraph, float]:
    """Score each graph at the best of the possible `counts` of clusters.

    The seeds are fixed, so that a fit which names the winner gives the same labels.
    """
    size = max(SAMPLE, SAMPLE_PER_CLUSTER * counts[-1])
    sample = np.sort(np.random.default_rng(0).permutation(len(cosines.points))[:size])

    def score(graph: CosineGraph) -> float:
        rows = links(*cosines.neighbours(*graph, among=sample), graph.n_neighbors)
        W = affinity(rows, "max")
        spectrum = Spectrum(W, counts[-1] + 1, np.random.RandomState(0), tol=None)
        return float(spectrum.separations()[counts[0] - 1 :].max(initial=0.0))

    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(CANDIDATES, pool.map(score, CANDIDATES), strict=True))
