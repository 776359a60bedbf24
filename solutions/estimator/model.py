"""The estimator: its parameters, and the order of the steps."""

import warnings
from collections.abc import Iterator
from copy import copy
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from a4.solvers import InputError
from a4.solvers.program import Errors
from a4.solvers.runtime import library_threads, thread_count
from solutions.estimator.clustering import Clustering
from solutions.estimator.copies import find_copies
from solutions.estimator.cosines import NAMED, Graph
from solutions.estimator.doubts import SAMPLE, warn_if_unclear, warn_if_unlike
from solutions.estimator.frames import frames_for
from solutions.estimator.mixture import nearest
from solutions.estimator.parameters import read_parameters
from solutions.estimator.subspace import fit_subspace


class SparseSubspaceClustering(ClusterMixin, BaseEstimator):
    """Find the subspaces that points lie in: how many, which ones, and which point is in which.

    Parameters
    ----------
    n_clusters : int or None, the number of subspaces. None estimates it.
    affine : bool, whether the subspaces may miss the origin
    graph : "auto", "sparse", "table", "precise" or (ridge, n_neighbors), how points are linked
        "sparse" links them by the solver's coefficients. A pair links each to its neighbours by
        angle, after evening out the directions that hold more than `ridge` of the variance.
        "table" suits groups that are clouds, and "precise" points with very little noise.
        "auto" chooses among them without labels. It means "sparse" if X has NaN, or if you set
        `alpha`, `penalty`, `l1_ratio`, `errors`, `solver`, `postprocessing` or `share`.
    alpha : float or None, the paper's relative weight of the errors. Higher fits more closely.
        With neither `alpha` nor `penalty`, the data is rescaled and the weight chosen to suit.
    penalty : float or None, the absolute λ in ‖y − Yc‖² + λ‖c‖₁. It overrides `alpha`.
    l1_ratio : float. 1 is the ℓ1 norm, less is the elastic net, and 0 is ridge regression.
    errors : "noise", "outliers" (a few entries that are far off) or "both"
    outlier_alpha : float or None, replaces `alpha` for the outlying entries
    solver : "exact", "admm" or "omp" (orthogonal matching pursuit)
    n_nonzero : int, the most coefficients that "omp" gives a point
    postprocessing : "auto", "plain", "paper" or "refined"
        "plain" is the exercises' way. "paper" divides each point's coefficients by their largest,
        and the embedding's rows by their length. "refined" then merges groups and moves points
        while the subspaces fit better. "auto" is "plain" with `penalty`, "paper" with `alpha`
        or "omp", and otherwise "refined". A graph of neighbours is refined only if the groups
        then look like subspaces plus even noise.
    share : float, the part of each point's ℓ1 norm whose coefficients enter the graph
    energy : float or None, the part of a group's variance that its basis must hold.
        None tells the subspace from the noise instead. Directions under a millionth of the
        largest count as rounding errors, even at 1.
    max_clusters : int, the most subspaces to consider when `n_clusters` is None
    n_init : int, the restarts of k-means
    max_iter : int or None, replaces the solver's own limit
    tol : float, the tolerance of ADMM
    n_jobs : int or None, the solver's threads. None is as many as NumPy uses.
    progress : bool, whether a long fit shows a progress bar
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_ : (n_samples,) array
    n_clusters_ : int
    dimensions_ : list of ints, one for each subspace
    bases_ : list of (n_features, dimension) arrays with orthonormal columns
    offsets_ : list of (n_features,) arrays, zero unless `affine`
    graph_ : a name or (ridge, n_neighbors), the graph taken. Pass it as `graph` to repeat a fit.
    graph_scores_ : dict, how clearly each graph of neighbours that was tried falls into groups
    representation_matrix_ : sparse (n_samples, n_samples). Row i expresses point i; with a graph
        of neighbours, by least squares on its ten nearest.
    affinity_matrix_ : sparse (n_samples, n_samples), the graph that was cut
    outliers_ : sparse (n_samples, n_features), by how much outlying entries miss their subspace
    converged_ : bool. If false, the solver also gave a `ConvergenceWarning`.
    n_iter_ : int

    Warns
    -----
    UnclearSubspacesWarning, if the labels, the number of subspaces or a dimension are a guess

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = np.vstack([rng.normal(size=(50, d)) @ rng.normal(size=(d, 20)) for d in (2, 5)])
    >>> sorted(SparseSubspaceClustering(random_state=0).fit(X).dimensions_)
    [2, 5]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        affine: bool = False,
        graph: str | tuple[float, int] = "auto",
        alpha: float | None = None,
        penalty: float | None = None,
        l1_ratio: float = 1.0,
        errors: Errors = "noise",
        outlier_alpha: float | None = None,
        solver: str = "exact",
        n_nonzero: int = 10,
        postprocessing: str = "auto",
        share: float = 1.0,
        energy: float | None = None,
        max_clusters: int = 20,
        n_init: int = 20,
        max_iter: int | None = None,
        tol: float = 2e-4,
        n_jobs: int | None = None,
        progress: bool = True,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters, self.affine, self.graph = n_clusters, affine, graph
        self.alpha, self.penalty, self.l1_ratio = alpha, penalty, l1_ratio
        self.errors, self.outlier_alpha = errors, outlier_alpha
        self.postprocessing, self.share, self.energy = postprocessing, share, energy
        self.max_clusters, self.n_init, self.random_state = max_clusters, n_init, random_state
        self.solver, self.n_nonzero, self.max_iter, self.tol = solver, n_nonzero, max_iter, tol
        self.n_jobs, self.progress = n_jobs, progress

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Cluster the rows of `X`, in which NaN marks a missing entry."""
        settings = read_parameters(self.get_params(deep=False))
        data = copy(self)._read(X, ensure_min_samples=2)  # a refused fit leaves the last one whole
        if len(data) < (self.n_clusters or 0):
            raise InputError(f"{len(data)} points cannot form n_clusters={self.n_clusters} groups.")
        threads = thread_count(settings.n_jobs)
        with library_threads(1):  # outside the solvers, the matrices are too small to share out
            best, *others = _clusterings(settings, data, settings.graph, threads)
            scores, has_multiples = best.scores, (best.copies.factors != 1).any()
            # The result must be the one that naming its graph gives.
            if any(each.graph != best.graph for each in others) or (
                best.graph in NAMED and has_multiples
            ):
                best, *_ = _clusterings(settings, data, best.graph, threads)
            self._subspaces = best.mixture.subspaces(best.labels, self.energy)
        check_random_state(self.random_state).random()  # a generator moves on with each fit

        validate_data(self, X, skip_check_array=True)  # notes the features' number and names
        frame, copies = best.frame, best.copies
        self._frame, self._clouds, self._settings = frame, best.clouds, settings
        self.labels_ = best.mixture.place(best.labels, self._subspaces)[copies.source]
        self.n_clusters_ = len(self._subspaces)
        self.bases_, self.offsets_ = map(list, zip(*self._bases_and_offsets(best), strict=True))
        self.dimensions_ = [basis.shape[1] for basis in self.bases_]

        self.graph_, self.graph_scores_ = best.graph, scores
        rows = _scaled(best.rows, best.lengths, 1 / best.lengths)
        self.representation_matrix_ = copies.expand(rows)
        self.affinity_matrix_ = copies.expand_graph(best.W)
        outliers = best.mixture.outliers(best.labels)[copies.source]
        sizes = copies.factors * best.mixture.lengths[copies.source]
        self.outliers_ = _scaled(outliers, sizes, frame.units)
        self.converged_, self.n_iter_ = best.converged, best.n_iter
        some = np.random.default_rng(0).permutation(len(data))[:SAMPLE]
        self._sample = frame.enter(data[some]), self.labels_[some]
        for caught in best.warnings:
            warnings.warn(caught.message, stacklevel=2)
        warn_if_unclear(self, self._subspaces, best)
        return self

    def _bases_and_offsets(self, best: Clustering) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        frame, copies, mixture = best.frame, best.copies, best.mixture
        if self.energy is None:
            for each in self._subspaces:
                yield frame.basis_outside(each.basis), frame.origin + frame.units * each.offset
            return
        # The share is one of the rows as they were given: all of them, in their own units.
        labels, unit = self.labels_[copies.kept], frame.units.max()
        sizes = copies.factors * mixture.lengths[copies.source]
        for label, group in enumerate(mixture.groups(labels)):
            rows = self.labels_ == label
            points = group[np.flatnonzero(labels == label).searchsorted(copies.source[rows])]
            points *= sizes[rows, None] * frame.units / unit
            fitted = fit_subspace(points, self.affine, self.energy)
            yield fitted.basis, frame.origin + unit * fitted.offset

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Number the fitted subspace, or the cloud of a table, in which each row is most likely."""
        check_is_fitted(self, "labels_")
        points = self._frame.enter(self._read(X, reset=False))
        some, labels = self._sample
        warn_if_unlike(self._likeliest(some), labels)
        return self._likeliest(points)

    def _likeliest(self, points: np.ndarray) -> np.ndarray:
        affine, robust = self._settings.affine, self._settings.errors != "noise"
        # Rows with gaps are judged in another way, which must not touch the others.
        found, has_gaps = np.empty(len(points), int), np.isnan(points).any(axis=1)
        for rows in (each for each in (has_gaps, ~has_gaps) if each.any()):
            if self._clouds:
                found[rows] = self._clouds.nearest(points[rows])
            else:
                found[rows] = nearest(points[rows], self._subspaces, affine, robust)
        return found

    def _read(self, X: ArrayLike, **checks: Any) -> np.ndarray:
        data = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", **checks)
        gaps = np.isnan(data)
        if gaps.any() and self.graph not in ("auto", "sparse"):
            raise InputError(f"X has NaN, and graph={self.graph!r} takes no missing entries.")
        empty = gaps.all(axis=1)
        if empty.any():
            raise InputError(f"Row {empty.argmax()} of X is all NaN. Leave such rows out.")
        return data

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.graph in ("auto", "sparse")
        return tags


def _clusterings(
    settings: SimpleNamespace, data: np.ndarray, graph: Graph, threads: int
) -> list[Clustering]:
    """One for each choice of units, the best first."""
    # In a table, (2, 2) and (8, 8) are far apart. In a subspace, they say the same.
    multiples = not (settings.affine or graph in NAMED)
    copies = find_copies(data, multiples, at_least=max(2, settings.n_clusters or 0))
    if len(copies.kept) < len(data):
        data = data[copies.kept]
    frames = frames_for(data, settings.affine)[: 1 if settings.alpha or settings.penalty else None]
    clusterings = []
    for frame in frames:  # only the one that is kept gets to warn
        with warnings.catch_warnings(record=True, action="always") as caught:
            clusterings.append(Clustering(settings, graph, data, copies, frame, threads, caught))
    return sorted(clusterings, key=Clustering.cost) if len(clusterings) > 1 else clusterings


def _scaled(A: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    factors = np.repeat(rows, np.diff(A.indptr)) * columns[A.indices]
    return sparse.csr_array((A.data * factors, A.indices, A.indptr), A.shape)
