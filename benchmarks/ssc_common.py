"""What the SSC benchmarks share: scoring, timing, tables and the peer."""

import os
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from solutions import SparseSubspaceClustering

WINE = {"affine": True, "penalty": 1.957}
MOTION = {"affine": True, "alpha": 800, "share": 0.7, "solver": "admm"}
FACES = {"errors": "outliers", "alpha": 20, "solver": "admm"}


def ours(n_clusters, **settings):
    return SparseSubspaceClustering(n_clusters, progress=False, random_state=0, **settings)


def load_peer(folder):
    """Import a clone of ChongYou/subspace-clustering, which needs spams-bin and progressbar2."""
    sys.path.insert(0, folder)
    from cluster import selfrepresentation

    selfrepresentation.progressbar.progressbar = iter  # neither side draws a bar
    return selfrepresentation


def error_percent(truth, labels):
    """The share of points that are misplaced under the best matching of groups."""
    table = contingency_matrix(truth, labels)
    return 100 * (1 - table[linear_sum_assignment(table, maximize=True)].sum() / len(truth))


def timed(repeats, function, *arguments, **options):
    """The least time, and the result. Warnings would break up the tables.

    On one thread it is CPU time, which other programs disturb less than wall time.
    """
    clock = time.process_time if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter
    times = []
    for _ in range(repeats):
        with warnings.catch_warnings(action="ignore"):
            start = clock()
            result = function(*arguments, **options)
            times.append(clock() - start)
    return min(times), result


def in_new_process(threads, function, *arguments):
    """Libraries read their thread limits as they load, and peak memory is counted per process."""
    for name in ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = str(threads)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(function, *arguments).result()


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
