"""Choose among graphs without labels: take the one that falls apart most clearly."""

import numpy as np

from solutions.estimator.cosines import CosineGraph, Cosines, links
from solutions.estimator.graph import ROUGH, Spectrum, affinity

# From precise data, in which many neighbours can be trusted, to data that is only roughly flat.
CANDIDATES = (
    CosineGraph(3e-6, 30),
    CosineGraph(3e-5, 10),
    CosineGraph(3e-4, 5),
    CosineGraph(3e-3, 5),
    CosineGraph(1e-2, 10),
)
SAMPLE = 2000  # points on which the graphs compete, or more for very many clusters


def score_candidates(cosines: Cosines, counts: range) -> dict[CosineGraph, float]:
    """Score each graph at the best of the possible `counts` of clusters."""
    random = np.random.RandomState(0)  # its own, so that naming the winner repeats the fit
    sample = np.sort(random.permutation(len(cosines.points))[: max(SAMPLE, 50 * counts[-1])])
    scores = {}
    for graph in CANDIDATES:
        rows = links(*cosines.neighbours(*graph, sample), graph.n_neighbors)
        spectrum = Spectrum(affinity(rows, relative=True), counts[-1] + 1, random, ROUGH)
        scores[graph] = float(spectrum.separations()[counts[0] - 1 :].max(initial=0.0))
    return scores
