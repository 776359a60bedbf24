"""Print the tables of docs/ssc.md for simulated data and for the paper's settings.

    python -m benchmarks.ssc_accuracy [--hopkins FOLDER] [--yale FILE] [--trials 40]

The first two tables need no download. The other two read your own copy of the data.
"""

from itertools import combinations

import click
import numpy as np
from scipy.linalg import subspace_angles
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from a4.datasets.published import load_hopkins, load_yale
from benchmarks.ssc_common import FACES, MOTION, WINE, error_percent, header, ours, row, timed

YALE_GROUPS = [range(10), range(10, 20), range(20, 30), range(30, 38)]


def trial(Y, truth, settings):
    """The error and the time of one fit, told the true number of groups."""
    seconds, model = timed(1, ours(len(set(truth)), **settings).fit, Y.T)
    return error_percent(truth, model.labels_), seconds


def wine():
    X, truth = load_wine(return_X_y=True)
    _, model = timed(1, ours(3, **WINE).fit, X)
    header("Data", "Weights below 1e-5", "Sizes", "ARI", "NMI")
    row(
        "Wine",
        f"{(model.affinity_matrix_.toarray() < 1e-5).sum():,}",
        ", ".join(map(str, sorted(np.bincount(model.labels_)))),
        f"{adjusted_rand_score(truth, model.labels_):.6f}",
        f"{normalized_mutual_info_score(truth, model.labels_):.6f}",
    )


def random_problem(rng, noise):
    """2 to 7 subspaces of dimension 3 to 7 in R⁶⁰, with 20 points per dimension."""
    dimensions = rng.integers(3, 8, rng.integers(2, 8))
    bases = [np.linalg.qr(rng.normal(size=(60, d)))[0] for d in dimensions]
    X = np.vstack([rng.normal(size=(20 * len(basis.T), len(basis.T))) @ basis.T for basis in bases])
    shake = rng.normal(size=X.shape)
    X += shake * (noise * np.linalg.norm(X, axis=1) / np.linalg.norm(shake, axis=1))[:, None]
    return X, np.repeat(np.arange(len(bases)), 20 * dimensions), bases


def defaults(n_problems):
    cases = {
        "3% noise": (0.03, lambda X, rng: X),
        "No noise": (0.0, lambda X, rng: X),
        "20% noise": (0.2, lambda X, rng: X),
        "3% noise, 20% of entries missing": (
            0.03,
            lambda X, rng: np.where(rng.random(X.shape) < 0.2, np.nan, X),
        ),
    }
    header(
        f"{n_problems} random problems",
        "Count right",
        "And every label",
        "And every dimension",
        "Largest angle among those",
    )
    for name, (noise, damage) in cases.items():
        counted = labelled = 0
        angles = []
        for seed in range(n_problems):
            rng = np.random.default_rng(seed)
            X, truth, bases = random_problem(rng, noise)
            X = damage(X, rng) * 10 ** rng.uniform(-6, 6)
            model = ours(None).fit(X)
            counted += model.n_clusters_ == len(bases)
            if error_percent(truth, model.labels_) > 0:
                continue
            labelled += 1
            found = [model.bases_[model.labels_[truth == k][0]] for k in range(len(bases))]
            pairs = list(zip(bases, found, strict=True))
            if all(true.shape == fitted.shape for true, fitted in pairs):
                angles.append(max(subspace_angles(*pair).max() for pair in pairs))
        row(name, counted, labelled, len(angles), f"{np.degrees(max(angles, default=np.nan)):.1f}°")


def hopkins(folder):
    sequences = load_hopkins(folder).values()
    motions = np.array([truth.max() + 1 for _, truth in sequences])
    header(
        f"Hopkins, {len(motions)} sequences: mean / median error %",
        "2 motions",
        "3 motions",
        "All",
        "Seconds for all",
    )
    for solver in ("admm", "exact"):
        settings = MOTION | {"solver": solver}
        errors, seconds = np.transpose([trial(*sequence, settings) for sequence in sequences])
        parts = errors[motions == 2], errors[motions == 3], errors
        row(solver, *map(_summary, parts), f"{seconds.sum():.1f}")


def yale(path, most_trials):
    Y, subjects = load_yale(path)
    header("Yale B subjects", "Trials", "Mean / median error %", "Seconds a trial")
    for count in (2, 3, 5, 8, 10):
        trials = [chosen for group in YALE_GROUPS for chosen in combinations(group, count)]
        sample = np.random.default_rng(0).permutation(trials)[:most_trials]
        masks = [np.isin(subjects, chosen) for chosen in sample]
        errors, seconds = np.transpose([trial(Y[:, m], subjects[m], FACES) for m in masks])
        row(count, f"{len(sample)} of {len(trials)}", _summary(errors), f"{seconds.mean():.1f}")


def _summary(errors):
    return f"{errors.mean():.2f} / {np.median(errors):.2f}" if len(errors) else "-"


@click.command(help=__doc__)
@click.option("--hopkins", "folder", type=click.Path(exists=True), help="The Hopkins 155 folder.")
@click.option("--yale", "path", type=click.Path(exists=True), help="The Extended Yale B file.")
@click.option("--trials", default=40, help="Face trials for each number of subjects.")
@click.option("--problems", default=100, help="Random problems of each kind.")
def main(folder, path, trials, problems):
    wine()
    if problems:
        defaults(problems)
    if folder:
        hopkins(folder)
    if path:
        yale(path, trials)


if __name__ == "__main__":
    main()
