"""Choose among graphs without labels: take the one that falls into groups most clearly."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.stats import entropy

from solutions.estimator.cosines import CosineGraph, Graph, Graphs
from solutions.estimator.graph import Spectrum

# Where points lie very close to their subspaces, many neighbours can be trusted.
FOR_PRECISE = ("precise", CosineGraph(3e-6, 30), CosineGraph(3e-5, 10))
FOR_ROUGH = (CosineGraph(3e-4, 5), CosineGraph(3e-3, 5), CosineGraph(1e-2, 10))
SAMPLE, SAMPLE_PER_CLUSTER = 2000, 50  # points on which the graphs compete: the larger
CENTRED = 0.05  # the most that the mean of centred data adds to its sum of squares
LEAD = 1.5  # times the score of "table", which another graph needs to beat it
EVEN = 0.75  # the effective number of groups, as a share of their count, that it needs too


def is_centred(data: np.ndarray) -> bool:
    data = data / (np.abs(data).max() or 1.0)  # squares of the raw values could overflow
    return bool(len(data) * np.square(data.mean(axis=0)).sum() < CENTRED * np.vdot(data, data))


def is_coded(data: np.ndarray) -> bool:
    """Whether a feature has just a few values. Rows that share one are exactly flat by accident."""
    changes = (np.diff(np.sort(data[:SAMPLE], axis=0), axis=0) > 0).sum(axis=0)
    return bool(((changes > 0) & (changes < 5)).any())


def candidates(precise: bool, centred: bool) -> tuple[Graph, ...]:
    if precise:
        return FOR_PRECISE
    return ("table" if centred else FOR_PRECISE[-1], *FOR_ROUGH)


def choose(
    graphs: Graphs, among: tuple[Graph, ...], counts: range, threads: int
) -> tuple[Graph, dict[Graph, float]]:
    """The winner, and each graph's score at the best of the possible `counts` of clusters.

    The seeds are fixed, so that a fit which names the winner gives the same labels.
    """
    size = max(SAMPLE, SAMPLE_PER_CLUSTER * counts[-1])

    def spectrum_of(graph: Graph) -> Spectrum:
        W = graphs.link(graph, size).W
        return Spectrum(W, counts[-1] + 1, np.random.RandomState(0), tol=None)

    with ThreadPoolExecutor(threads) as pool:
        mapper = pool.map if threads > 1 else map
        spectra = dict(zip(among, mapper(spectrum_of, among), strict=True))
    scores = {
        graph: float(spectrum.separations()[counts[0] - 1 :].max(initial=0.0))
        for graph, spectrum in spectra.items()
    }
    best = max(scores, key=scores.__getitem__)
    if "table" not in scores or best == "table":
        return best, scores

    # On a table, a graph of few neighbours can score highly by cutting off a handful of rows.
    count = max(counts[0], spectra[best].clearest_count(counts[-1]))
    count = counts[0] if len(counts) == 1 else count
    sizes = np.bincount(spectra[best].groups(count, True, 5) + 1)
    wins = scores[best] > LEAD * scores["table"] and np.exp(entropy(sizes)) > EVEN * count
    return best if wins else "table", scores
