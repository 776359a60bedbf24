"""One run from points to labels, by the solver's sparse graph or by a graph of neighbours."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from a4.solvers import Coefficients, admm_coefficients, exact_coefficients, omp_coefficients
from solutions.estimator.choice import candidates, choose, is_centred, is_coded
from solutions.estimator.cosines import NAMED, CosineGraph, Graph, Graphs, coefficients
from solutions.estimator.ellipsoids import Ellipsoids
from solutions.estimator.frames import Frame
from solutions.estimator.graph import link_tiny_pieces
from solutions.estimator.mixture import Mixture, lengths_of
from solutions.estimator.parameters import PROGRAM, SPARSE_GRAPH, changed
from solutions.estimator.segmentation import Segmentation

UNIT_PENALTY = 0.1  # for points of length 1; about the paper's alpha = 20
SMALL = 100_000  # entries of X, up to which trying the sparse graph first takes little time
RANK, RANK_PER_CLUSTER = 128, 8  # main directions in which neighbours are sought: the larger


class Result(NamedTuple):
    graph: Graph
    scores: dict[Graph, float]
    rows: sparse.csr_array  # the coefficients
    W: sparse.csr_array
    labels: np.ndarray
    converged: bool = True
    n_iter: int = 1
    clouds: Ellipsoids | None = None  # if these gave the labels


class Attempt(NamedTuple):
    frame: Frame
    mixture: Mixture
    lengths: np.ndarray  # by which the points were divided before they were linked
    result: Result

    def cost(self) -> float:
        """The description length, in the data's own units."""
        mixture, labels = self.mixture, self.result.labels
        N, D = mixture.points.shape
        rescaling = N * self.frame.log_volume + D * np.log(mixture.lengths).sum()
        labels = mixture.place(labels, mixture.subspaces(labels))
        return mixture.cost(labels) + rescaling


def attempt(model: BaseEstimator, data: np.ndarray, frame: Frame, threads: int) -> Attempt:
    """Cluster `data` in the units of `frame`, with the settings of `model`."""
    framed, lengths = frame.enter(data), np.ones(len(data))
    mixture = Mixture(framed, model.affine, model.errors != "noise")
    if model.alpha or model.penalty:  # these weights refer to the data as given
        points = data
    else:
        lengths = lengths if model.affine else lengths_of(framed)
        points = framed / lengths[:, None]
    if model.graph == "sparse" or mixture.damaged or changed(vars(model), SPARSE_GRAPH):
        return Attempt(frame, mixture, lengths, _by_solver(model, points, mixture, threads))

    fewest, most = model.n_clusters or 1, model.n_clusters or model.max_clusters
    graphs = Graphs(framed, model.affine, rank=max(RANK, RANK_PER_CLUSTER * most))
    # Among few points, the nearest may lie in another subspace. The sparse graph is not misled by
    # that, but it wins only where the subspaces are clean. If precise, they are clean together.
    small = model.graph == "auto" and points.size <= SMALL
    precise, centred = graphs.is_precise(), is_centred(data)
    coded = centred and not precise and is_coded(data)
    if small and not coded and (not precise or mixture.clean_share(np.zeros(len(data), int))):
        result = _by_solver(model, points, mixture, threads)
        if mixture.convinces(result.labels, centred):
            return Attempt(frame, mixture, lengths, result)

    if model.graph == "auto":
        graph, scores = choose(graphs, candidates(precise, centred), range(fewest, most + 1), threads)
    else:
        graph, scores = model.graph if model.graph in [*NAMED] else CosineGraph(*model.graph), {}
    others, W = graphs.link(graph, len(points), threads, model.progress)
    labels, clouds = _steps(model, "unrefined" if coded and graph == "table" else "cautious").labels(W, mixture, graph == "table"), None
    if graph == "table" and (coded or not mixture.convinces(labels, True)):
        clouds = Ellipsoids(framed, labels)
        moved = clouds.nearest(framed)
        labels, clouds = (moved, clouds) if len(set(moved)) > labels.max() else (labels, None)
    rows = coefficients(points, others, model.affine, threads)
    return Attempt(frame, mixture, lengths, Result(graph, scores, rows, W, labels, clouds=clouds))


def _by_solver(model: BaseEstimator, points: np.ndarray, mixture: Mixture, threads: int) -> Result:
    style = model.postprocessing
    if style == "auto":
        paper = model.alpha or model.solver == "omp"
        style = "plain" if model.penalty else "paper" if paper else "refined"
    steps, solved = _steps(model, style), _solve(model, points, threads)
    W = steps.affinity(solved.C.T)
    if style == "refined":
        W = link_tiny_pieces(W, lambda i: steps.affinity(_solve(model, points[i], threads).C.T))
    labels = steps.labels(W, mixture)
    return Result("sparse", {}, solved.C.T, W, labels, solved.converged, solved.n_iter)


def _steps(model: BaseEstimator, style: str) -> Segmentation:
    counts = model.n_clusters, model.max_clusters, model.n_init
    norm = "l2" if model.solver == "omp" else "max"  # with OMP, this is more accurate on faces
    return Segmentation(style, norm, model.share, *counts, check_random_state(model.random_state))


def _solve(model: BaseEstimator, points: np.ndarray, threads: int) -> Coefficients:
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
