"""Choose among graphs without labels: take the one that falls into groups most clearly."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.stats import entropy

from solutions.estimator.copies import Copies
from solutions.estimator.cosines import CosineGraph, Graph, Graphs
from solutions.estimator.graph import Spectrum

# From precise data, in which many neighbours can be trusted, to data that is only roughly flat.
CANDIDATES: tuple[Graph, ...] = (
    "precise",
    CosineGraph(3e-6, 30),
    CosineGraph(3e-5, 10),
    CosineGraph(3e-4, 5),
    CosineGraph(3e-3, 5),
    CosineGraph(1e-2, 10),
    "table",
)
SAMPLE, SAMPLE_PER_CLUSTER = 2000, 50  # points on which the graphs compete: the larger
CENTRED = 0.05  # the most that the mean of centred data adds to its sum of squares
LEADS = {"precise": 1.2, "table": 1.5}  # times their score, which another needs to beat these
CLEAR = 10.0  # a score that needs no lead
MIRRORED = 0.35  # the share of opposed neighbours: half in subspaces, and in wide tables
EVEN = 0.75  # the effective number of groups, as a share of their count, that it needs too


def is_centred(kept: np.ndarray, copies: Copies) -> bool:
    """Judge the data as it was given: setting its copies aside has moved the mean."""
    total = np.bincount(copies.source, copies.factors) @ kept
    squares = np.bincount(copies.source, copies.factors**2) @ np.vecdot(kept, kept)
    return bool(total @ total / len(copies.source) < CENTRED * squares)


def has_ties(data: np.ndarray) -> bool:
    """Whether a tenth of the rows share a value other than 0, which makes them flat by accident."""
    ordered, step = np.sort(data, axis=0), max(len(data) // 10, 4)
    return bool(((ordered[step:] == ordered[:-step]) & (np.abs(ordered[step:]) > 1e-9)).any())


def _sample_size(counts: range) -> int:
    return max(SAMPLE, SAMPLE_PER_CLUSTER * counts[-1])


def _spectrum(graphs: Graphs, counts: range, graph: Graph) -> Spectrum:
    W = graphs.link(graph, _sample_size(counts)).W
    return Spectrum(W, counts[-1] + 1, np.random.RandomState(0), tol=None)


def _score(spectrum: Spectrum, counts: range) -> float:
    return float(spectrum.separations()[counts[0] - 1 :].max(initial=0.0))


def is_clear_table(graphs: Graphs, counts: range) -> bool:
    return _score(_spectrum(graphs, counts, "table"), counts) >= CLEAR


def choose(
    graphs: Graphs, tabular: bool, counts: range, threads: int
) -> tuple[Graph, dict[Graph, float]]:
    """The winner, and each graph's score at the best of the possible `counts` of clusters.

    The seeds are fixed, so that a fit which names the winner gives the same labels.
    """
    if tabular:
        among = CANDIDATES[3:]
    else:
        among = CANDIDATES[:3] if graphs.is_precise() else CANDIDATES[2:-1]
    with ThreadPoolExecutor(threads) as pool:
        mapper = pool.map if threads > 1 else map
        spectra = dict(zip(among, mapper(partial(_spectrum, graphs, counts), among), strict=True))
    scores = {graph: _score(spectrum, counts) for graph, spectrum in spectra.items()}
    best = max(scores, key=scores.__getitem__)
    if "precise" in scores and scores[best] < min(LEADS["precise"] * scores["precise"], CLEAR):
        best = "precise"
    if not tabular or best == "table":
        return best, scores

    N, D = graphs.points.shape
    if D <= 2:  # angles alone make a ring, which has gaps by chance
        needed = CLEAR
    elif N > D and graphs.link(best, _sample_size(counts)).opposed > MIRRORED:
        needed = 0.0  # subspaces look the same from the opposite side, and tables do not
        if scores[best] >= CLEAR:
            return best, scores
    else:
        needed = np.clip(LEADS["table"] * scores["table"], 1.0, CLEAR)
    if scores[best] <= needed:
        return "table", scores
    # A graph of few neighbours can score highly by cutting off a handful of rows.
    count = counts[spectra[best].separations()[counts[0] - 1 :].argmax()]
    sizes = np.bincount(spectra[best].groups(count, True, 5) + 1)
    return best if np.exp(entropy(sizes)) > EVEN * count else "table", scores
