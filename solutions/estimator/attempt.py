"""One run from points to labels, by the solver's sparse graph or by a graph of neighbours."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from a4.solvers import (
    Coefficients,
    admm_coefficients,
    exact_coefficients,
    omp_coefficients,
)
from solutions.estimator.choice import score_candidates
from solutions.estimator.cosines import TERMS, CosineGraph, Cosines, links
from solutions.estimator.frames import Frame
from solutions.estimator.graph import link_tiny_pieces
from solutions.estimator.mixture import Mixture, lengths_of
from solutions.estimator.parameters import PROGRAM, SPARSE_GRAPH, changed
from solutions.estimator.segmentation import Segmentation

if TYPE_CHECKING:
    from solutions.estimator.model import SparseSubspaceClustering as Model

UNIT_PENALTY = 0.1  # for points of length 1; about the paper's alpha = 20
SMALL = 100_000  # entries of X, up to which trying the sparse graph first takes little time
RANK, RANK_PER_CLUSTER = 128, 8  # main directions in which neighbours are sought: the larger


@dataclass(frozen=True)
class Attempt:
    frame: Frame
    mixture: Mixture
    lengths: np.ndarray  # by which the points were divided before they were linked
    graph: str | CosineGraph
    rows: sparse.csr_array  # the coefficients
    W: sparse.csr_array
    labels: np.ndarray
    scores: dict[CosineGraph, float] = field(default_factory=dict)
    converged: bool = True
    n_iter: int = 1

    def cost(self) -> float:
        """The description length, in the data's own units."""
        mixture = self.mixture
        N, D = mixture.points.shape
        rescaling = N * self.frame.log_volume + D * np.log(mixture.lengths).sum()
        labels = mixture.place(self.labels, mixture.subspaces(self.labels))
        return mixture.cost(labels) + rescaling


def attempt(model: "Model", data: np.ndarray, frame: Frame, threads: int) -> Attempt:
    """Cluster `data` in the units of `frame`, with the settings of `model`."""
    points, lengths = frame.enter(data), np.ones(len(data))
    mixture = Mixture(points, model.affine, model.errors != "noise")
    if model.alpha or model.penalty:  # these weights refer to the data as given
        points = data
    elif not model.affine:
        lengths = lengths_of(points)
        points /= lengths[:, None]

    def by_solver() -> Attempt:
        style = model.postprocessing
        if style == "auto":
            paper = model.alpha or model.solver == "omp"
            style = "plain" if model.penalty else "paper" if paper else "refined"
        steps, solved = _steps(model, style), _solve(model, points, threads)
        W = steps.affinity(solved.C.T)
        if style == "refined":
            W = link_tiny_pieces(W, lambda i: steps.affinity(_solve(model, points[i], threads).C.T))
        found = ("sparse", solved.C.T, W, steps.labels(W, mixture))
        return Attempt(frame, mixture, lengths, *found, {}, solved.converged, solved.n_iter)

    def by_neighbours() -> Attempt:
        k, steps, scores = model.n_clusters, _steps(model, "cautious"), {}
        rank = max(RANK, RANK_PER_CLUSTER * (k or model.max_clusters))
        cosines = Cosines(points, model.affine, rank)
        if isinstance(model.graph, str):
            scores = score_candidates(
                cosines, range(k or 1, (k or model.max_clusters) + 1), threads
            )
            graph = max(scores, key=scores.__getitem__)
        else:
            graph = CosineGraph(*model.graph)
        count = max(graph.n_neighbors, TERMS)
        others, sizes = cosines.neighbours(
            graph.ridge, count, threads=threads, progress=model.progress
        )
        W = steps.affinity(links(others, sizes, graph.n_neighbors))
        found = (graph, cosines.coefficients(others, threads), W, steps.labels(W, mixture))
        return Attempt(frame, mixture, lengths, *found, scores)

    if not isinstance(model.graph, str):
        return by_neighbours()
    if model.graph == "sparse" or mixture.damaged or changed(vars(model), SPARSE_GRAPH):
        return by_solver()
    # Among few points, the nearest may lie in another subspace. The sparse graph sees through
    # that, but only clean subspaces are its strength.
    if data.size <= SMALL and mixture.clean_share((first := by_solver()).labels) > 0.5:
        return first
    return by_neighbours()


def _steps(model: "Model", style: str) -> Segmentation:
    counts = model.n_clusters, model.max_clusters, model.n_init
    return Segmentation(style, model.share, *counts, check_random_state(model.random_state))


def _solve(model: "Model", points: np.ndarray, threads: int) -> Coefficients:
    if model.solver == "omp":
        return omp_coefficients(
            points.T, n_nonzero=model.n_nonzero, n_jobs=threads, progress=model.progress
        )
    names = (*PROGRAM, "affine", "outlier_alpha", "max_iter", "progress")
    options = {name: value for name in names if (value := getattr(model, name)) is not None}
    if not (model.alpha or model.penalty) and model.errors != "outliers":
        options["penalty"] = UNIT_PENALTY
    if model.solver == "admm":
        return admm_coefficients(points.T, tol=model.tol, n_jobs=threads, **options)
    return exact_coefficients(points.T, n_jobs=threads, **options)
