"""One run from points to labels, by the solver's sparse graph or by a graph of neighbours."""

from copy import deepcopy
from types import SimpleNamespace
from warnings import WarningMessage

import numpy as np
from sklearn.utils import check_random_state

from a4.solvers import Coefficients, admm_coefficients, exact_coefficients, omp_coefficients
from solutions.estimator.choice import choose, has_ties, is_centred, is_clear_table
from solutions.estimator.copies import LINE, Copies
from solutions.estimator.cosines import NAMED, Graph, Graphs, coefficients
from solutions.estimator.ellipsoids import Ellipsoids
from solutions.estimator.frames import Frame
from solutions.estimator.graph import link_tiny_pieces
from solutions.estimator.mixture import Mixture, lengths_of
from solutions.estimator.parameters import PROGRAM, SPARSE_GRAPH, changed
from solutions.estimator.segmentation import MOSTLY, PARTLY, Segmentation

UNIT_PENALTY = 0.1  # for points of length 1; about the paper's alpha = 20
SMALL = 100_000  # entries of X, up to which trying the sparse graph first takes little time
EMPTY = 1e-12  # the variance of a direction that a constant or a repeated column adds
RANK, RANK_PER_CLUSTER = 128, 8  # main directions in which neighbours are sought: the larger


class Clustering:
    """Cluster `data` in the units of `frame`, with the settings of `model`.

    The results are the `graph` taken, its weights `W`, the coefficients `rows`, and the `labels`.
    The caller records into `warnings`.
    """

    def __init__(
        self,
        model: SimpleNamespace,
        graph: Graph,
        data: np.ndarray,
        copies: Copies,
        frame: Frame,
        threads: int,
        warnings: list[WarningMessage],
    ) -> None:
        self.model, self.copies, self.frame, self.threads = model, copies, frame, threads
        self.scores: dict[Graph, float] = {}
        self.warnings = warnings
        self.clouds: Ellipsoids | None = None  # of a table
        framed = frame.enter(data)
        self.mixture = Mixture(framed, model.affine, model.errors != "noise")
        as_given = model.alpha or model.penalty  # these weights refer to the data as given
        self.lengths = np.ones(len(data)) if as_given or model.affine else lengths_of(framed)
        needs_solver = self.mixture.damaged or changed(vars(model), SPARSE_GRAPH)
        if graph == "sparse" or needs_solver or (graph == "auto" and len(data) == model.n_clusters):
            self._by_solver(data if as_given else framed)
            return

        most = model.n_clusters or model.max_clusters
        graphs = Graphs(framed, model.affine, rank=max(RANK, RANK_PER_CLUSTER * most))
        if graph == "auto":
            centred = not model.affine and is_centred(framed, copies)
            is_clean = self._sparse_wins(graphs, centred)
            tabular = centred and not graphs.is_precise(above=EMPTY)
            counts = range(model.n_clusters or (2 if is_clean else 1), most + 1)
            # Centred clouds lie in one clean subspace too, as do its slices.
            if is_clean and not (tabular and most > 1 and is_clear_table(graphs, counts)):
                return
            graph, scores = choose(graphs, tabular, counts, self.threads)
            if is_clean:
                if graph != "table" and self.labels.max() > 0:
                    return
                graph = "table"
            self.scores = scores
        self._by_neighbours(graphs, graph)

    def cost(self) -> float:
        """The description length, in the data's own units."""
        mixture = self.mixture
        N, D = mixture.points.shape
        rescaling = N * self.frame.log_volume + D * np.log(mixture.lengths).sum()
        return mixture.cost(mixture.place(self.labels, mixture.subspaces(self.labels))) + rescaling

    def _sparse_wins(self, graphs: Graphs, centred: bool) -> bool:
        """Among few points, the nearest may lie in another subspace.

        The sparse graph is not misled by that, but it wins only where the subspaces are clean.
        """
        points, mixture = graphs.points, self.mixture
        if points.size > SMALL or (centred and has_ties(points)):
            return False
        # Clean subspaces that leave most directions empty are also clean as one group.
        if graphs.is_precise() and not mixture.clean_share(np.zeros(len(points), int)):
            return False
        self._by_solver(points)
        if centred and not self.model.n_clusters and len(points) < LINE * (self.labels.max() + 1):
            return False  # any few rows lie on a few lines
        clean = mixture.clean_share(self.labels) > MOSTLY
        return clean and (not centred or mixture.stand_apart(self.labels))

    def _by_solver(self, points: np.ndarray) -> None:
        model, points = self.model, points / self.lengths[:, None]
        style = model.postprocessing
        if style == "auto":
            paper = model.alpha or model.solver == "omp"
            style = "plain" if model.penalty else "paper" if paper else "refined"
        steps, solved = self._steps(style), self._solve(points)
        self.graph: Graph = "sparse"
        self.rows, self.converged, self.n_iter = solved.C.T, solved.converged, solved.n_iter
        self.W = steps.affinity(self.rows)
        if style == "refined":
            self.W = link_tiny_pieces(self.W, lambda i: steps.affinity(self._solve(points[i]).C.T))
        self.labels = steps.labels(self.W, self.mixture)

    def _by_neighbours(self, graphs: Graphs, graph: Graph) -> None:
        model, points = self.model, graphs.points
        self.graph, self.converged, self.n_iter = graph, True, 1
        self.warnings.clear()  # the sparse graph may have been tried, and has lost
        others, self.W, _ = graphs.link(graph, len(points), self.threads, model.progress)
        self.rows = coefficients(points / self.lengths[:, None], others, model.affine, self.threads)
        steps = self._steps("cut" if graph in NAMED else "cautious")
        self.labels = steps.labels(self.W, self.mixture)
        if graph in NAMED and (settled := self._as_clean_subspaces(points)) is not None:
            self.labels = settled
        elif graph == "table":
            self.clouds = Ellipsoids(points, self.labels)
            moved = self.clouds.nearest(points)
            if len(np.unique(moved)) > self.labels.max():  # no group was emptied
                self.labels = moved
            else:
                self.clouds = Ellipsoids(points, self.labels, is_free=False)

    def _as_clean_subspaces(self, points: np.ndarray) -> np.ndarray | None:
        """If the groups are subspaces after all, refine them: a cut can halve a line."""
        mixture = self.mixture
        is_wide = len(points) <= points.shape[1]  # then any group spans a subspace of its own
        if is_wide or mixture.clean_share(self.labels) < PARTLY or has_ties(points):
            return None
        labels = self._steps("refined").labels(self.W, mixture)
        is_clean = mixture.clean_share(labels) > MOSTLY and mixture.stand_apart(labels)
        # Two clouds on opposite sides lie on one line too. With offsets, they fit better apart.
        shifted = Mixture(points, affine=True, robust=False)
        is_better = shifted.cost(labels) <= shifted.cost(self.labels) < np.inf
        return labels if is_clean and labels.max() > 0 and is_better else None

    def _steps(self, style: str) -> Segmentation:
        model = self.model
        counts = model.n_clusters, model.max_clusters, model.n_init
        norm = "l2" if model.solver == "omp" else "max"  # with OMP, this is more accurate on faces
        # A copy, so that the graphs which were tried before this one leave no trace.
        random = check_random_state(deepcopy(model.random_state))
        return Segmentation(style, norm, model.share, *counts, random)

    def _solve(self, points: np.ndarray) -> Coefficients:
        model = self.model
        options = {"n_jobs": self.threads, "progress": model.progress}
        if model.solver == "omp":
            return omp_coefficients(points.T, n_nonzero=model.n_nonzero, **options)
        names = (*PROGRAM, "affine", "outlier_alpha", "max_iter")
        options |= {name: value for name in names if (value := getattr(model, name)) is not None}
        if not (model.alpha or model.penalty) and model.errors != "outliers":
            options["penalty"] = UNIT_PENALTY
        if model.solver == "admm":
            return admm_coefficients(points.T, tol=model.tol, **options)
        return exact_coefficients(points.T, **options)
