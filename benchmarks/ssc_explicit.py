"""Time fits with explicit settings, and print a fingerprint of each result.

    python benchmarks/ssc_explicit.py

It imports no other benchmark, so the Python of another version can run it for comparison.
"""

import time
import warnings
import zlib

import numpy as np
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import normalize

from a4.datasets.subspaces import corrupt, random_subspaces, rigid_motions
from solutions import SparseSubspaceClustering


def problems():
    crowded = normalize(random_subspaces([6] * 5, 9, 2000)[0].T)
    wide = random_subspaces([8] * 5, 500, 80, noise=0.02)[0].T
    small = random_subspaces([3, 4, 5], 30, 100, noise=0.01)[0].T
    wild, gappy = corrupt(small, 0.03, 3), small.copy()
    gappy[np.random.default_rng(0).random(small.shape) < 0.2] = np.nan
    motion = {"affine": True, "alpha": 800, "share": 0.7, "solver": "admm"}
    return {
        "Wine": (load_wine().data, 3, {"affine": True, "penalty": 1.957}),
        "Digits": (normalize(load_digits().data), 10, {"alpha": 50}),
        "10,000 points": (crowded, 5, {"alpha": 500}),
        "500 features": (wide, 5, {"alpha": 20}),
        "No count": (small, None, {"alpha": 20}),
        "Refined": (small, None, {"alpha": 20, "postprocessing": "refined"}),
        "Gaps": (gappy, 3, {"penalty": 0.5}),
        "Outliers and noise": (wild, 3, {"alpha": 20, "errors": "both"}),
        "Outliers, ADMM": (wild, 3, {"alpha": 20, "errors": "outliers", "solver": "admm"}),
        "Motion, ADMM": (rigid_motions(n_points=120)[0].T, 3, motion),
    }


def main():
    warnings.simplefilter("ignore")
    print("| Fit | Best of 7, ms | Groups and dimensions | Sum of coefficients' sizes |")
    print("|---|---|---|---|")
    for name, (X, k, settings) in problems().items():
        model, times = SparseSubspaceClustering(k, random_state=0, progress=False, **settings), []
        for _ in range(7):
            start = time.perf_counter()
            model.fit(X)
            times.append(time.perf_counter() - start)
        firsts = np.unique(model.labels_, return_index=True)[1]  # the numbering means nothing
        groups = [firsts[model.labels_], np.array(model.dimensions_)[model.labels_]]
        fingerprint = zlib.crc32(np.array(groups))
        size = abs(model.representation_matrix_).sum()
        print(f"| {name} | {1000 * min(times):.1f} | {fingerprint:08x} | {size:.9g} |")


if __name__ == "__main__":
    main()
