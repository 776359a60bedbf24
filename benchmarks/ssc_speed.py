"""Time sparse subspace clustering beside its baselines, at equal thread counts.

    python -m benchmarks.ssc_speed [PART ...] [--peer FOLDER] [--threads 1]

The parts are wine, peer, large, wide and compile; all run by default. The peer is a clone of
github.com/ChongYou/subspace-clustering. Times are the best of `--repeats` warm runs: CPU time
on one thread, and wall time on more. For the defaults on real data, see `ssc_real`.
"""

import os
import subprocess
import sys
import tempfile

import click
import numpy as np
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import normalize

from a4.solvers import exact_coefficients
from benchmarks.ssc_common import (
    WINE,
    error_percent,
    header,
    in_new_process,
    load_peer,
    ours,
    row,
    timed,
)
from solutions import clustering

PARTS = ("wine", "peer", "large", "wide", "compile")
FIRST_USE = """
import time
from a4.solvers import admm_coefficients, exact_coefficients, omp_coefficients
start = time.perf_counter()
for solve in exact_coefficients, admm_coefficients, omp_coefficients:
    solve([[1.0, 2.0, 4.0], [0.0, 1.0, 1.0]])
print(time.perf_counter() - start)
"""


def synthetic(n_points):
    """Points of length 1 in five 6-dimensional subspaces of R⁹."""
    rng = np.random.default_rng(0)
    bases = [np.linalg.qr(rng.normal(size=(9, 6)))[0] for _ in range(5)]
    X = np.vstack([rng.normal(size=(n_points // 5, 6)) @ basis.T for basis in bases])
    return normalize(X), np.repeat(np.arange(5), n_points // 5)


def wide(n_points):
    """Ten 12-dimensional subspaces of R⁵⁰⁰, with noise of 0.3 times a point's length."""
    rng = np.random.default_rng(0)
    X, truth = np.empty((n_points, 500)), np.arange(n_points) % 10
    for k in range(10):
        basis, count = np.linalg.qr(rng.normal(size=(500, 12)))[0], (truth == k).sum()
        noise = 0.3 * normalize(rng.normal(size=(count, 500)))
        X[truth == k] = normalize(rng.normal(size=(count, 12))) @ basis.T + noise
    return X, truth


def against_cvxpy(repeats):
    Y = load_wine().data.T
    clustering.find_sparse_sol(Y, 0, Y.shape[1])  # starts cvxpy

    def cost(C):
        return f"{np.square(Y - Y @ C).sum() + WINE['penalty'] * np.abs(C).sum():.10f}"

    header("Wine", "cvxpy loop", "a4", "Speed-up", "Objective, cvxpy", "Objective, a4")
    slow, C = timed(repeats, clustering.coefficient_matrix, Y)
    fast, solved = timed(10 * repeats, exact_coefficients, Y, **WINE)
    row("Coefficients", *_race(slow, fast), cost(C), cost(solved.C.toarray()))
    slow, _ = timed(repeats, clustering.cluster_subspaces, Y, 3)
    fast, _ = timed(10 * repeats, ours(3, **WINE).fit, Y.T)
    row("Whole fit", *_race(slow, fast), "", "")


def against_peer(folder, sizes, repeats):
    selfrepresentation = load_peer(folder)
    digits, values = load_digits(return_X_y=True)
    problems = [(f"Synthetic, N = {size:,}", *synthetic(size), 500) for size in sizes]
    header("Whole fit", "SPAMS peer", "a4", "Speed-up", "Accuracy %, peer", "Accuracy %, a4")
    for name, X, truth, weight in [*problems, ("Digits", normalize(digits), values, 50)]:
        k = truth.max() + 1
        peer = selfrepresentation.ElasticNetSubspaceClustering(
            k, algorithm="spams", gamma=weight, random_state=0
        )
        slow, _ = timed(repeats, peer.fit, X.copy())
        for title, model in (name, ours(k, alpha=weight)), ("The same, defaults", ours(k)):
            fast, _ = timed(repeats, model.fit, X)
            row(title, *_race(slow, fast), _accuracy(truth, peer), _accuracy(truth, model))


def at_scale(make, n_points, settings):
    import resource  # not on Windows

    X, truth = make(n_points)
    seconds, model = timed(1, ours(**settings).fit, X)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    given = ", ".join(f"{name}={value}" for name, value in settings.items())
    title = "{:,} × {}, ".format(*X.shape) + given
    row(title, f"{seconds:.1f} s", f"{gigabytes:.2f} GB", _accuracy(truth, model))


def first_use():
    header("First call of all solvers in a new process", "Time")
    with tempfile.TemporaryDirectory() as cache:
        for title in ("After installing", "From then on"):
            command = [sys.executable, "-c", FIRST_USE]
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            done = subprocess.run(command, env=environment, capture_output=True, check=True)
            row(title, f"{float(done.stdout):.1f} s")


def _race(slow, fast):
    return f"{slow:.3g} s", f"{fast:.3g} s", f"{slow / fast:.1f}x"


def _accuracy(truth, model):
    return f"{100 - error_percent(truth, model.labels_):.2f}"


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--peer", type=click.Path(exists=True, file_okay=False), help="The peer's folder.")
@click.option("--threads", default=1, help="For both sides.")
@click.option("--sizes", default="5000,20000", help="Numbers of points to race the peer on.")
@click.option("--repeats", default=3)
def main(parts, peer, threads, sizes, repeats):
    if "peer" in parts and not peer:
        raise click.UsageError("The part 'peer' needs --peer FOLDER.")
    parts = parts or PARTS
    if "wine" in parts:
        in_new_process(threads, against_cvxpy, repeats)
    if "peer" in parts and peer:
        in_new_process(threads, against_peer, peer, [int(n) for n in sizes.split(",")], repeats)
    if "large" in parts or "wide" in parts:
        header("One run", "Time", "Peak memory, with the data", "Accuracy %")
    if "large" in parts:
        for settings in {"n_clusters": 5, "alpha": 500}, {"n_clusters": None}:
            in_new_process(threads, at_scale, synthetic, 100_000, settings)
    if "wide" in parts:
        in_new_process(threads, at_scale, wide, 70_000, {"n_clusters": 10})
    if "compile" in parts:
        first_use()


if __name__ == "__main__":
    main()
