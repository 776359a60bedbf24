"""Draw docs/ssc.png: a good, a usable and a poor result side by side.

python -m benchmarks.ssc_picture
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

from a4.datasets.subspaces import random_subspaces
from benchmarks.ssc_common import ours, timed


def draw(above, below, title, remark, X, n_clusters):
    _, model = timed(1, ours(n_clusters).fit, X)
    order = np.argsort(model.labels_, kind="stable")
    above.spy(model.affinity_matrix_[order][:, order], markersize=0.3, color="#1f4e79")
    score = model.graph_scores_[model.graph_]
    above.set(xticks=[], yticks=[], title=f"{title}\nscore {score:,.1f}")
    for label in range(n_clusters):
        sizes = np.linalg.svd(X[model.labels_ == label], compute_uv=False)[:15]
        below.semilogy(range(1, 16), sizes / sizes[0], ".-", color="#1f4e79", alpha=0.5)
    below.set(xlabel="Direction", xticks=[1, 5, 10, 15], ylim=(0.01, 1.3), title=remark)
    below.spines[["top", "right"]].set_visible(False)


def main():
    subspaces = random_subspaces([3, 4, 5, 6, 7], 100, 250, noise=0.02)[0].T
    noise = np.random.default_rng(0).normal(size=subspaces.shape)
    cases = [
        ("Good: five subspaces", "A cliff marks each dimension", subspaces, 5),
        ("Usable: handwritten digits", "A slope: pass energy", load_digits().data, 10),
        ("Poor: pure noise", "Flat: there is no subspace", noise, 5),
    ]
    figure, axes = plt.subplots(2, 3, figsize=(9, 5.6), height_ratios=[3, 2], layout="constrained")
    for column, case in zip(axes.T, cases, strict=True):
        draw(*column, *case)
    axes[0, 0].set_ylabel("Links, with points sorted by label")
    axes[1, 0].set_ylabel("Spread of each group")
    figure.savefig(Path(__file__).parents[1] / "docs/ssc.png", dpi=110)


if __name__ == "__main__":
    main()
