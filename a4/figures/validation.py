"""Cross-validation: who is tested when, and how the methods fare."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from a4.figures.style import BLUE, ORANGE, WIDTH, picture, subplots

Folds = Sequence[tuple[np.ndarray, np.ndarray]]  # training rows and test rows, as in NFolds.folds

_TRAIN, _TEST = "#F5DFAE", BLUE  # light against dark, which needs no colour vision
_PATIENTS = 8


def folds_by_row(splits: Mapping[str, Folds]) -> None:
    """Show which rows each fold tests, for several ways to split a small data set."""
    train, test = next(iter(splits.values()))[0]
    rows = np.arange(len(train) + len(test))
    figure, panes = _draw_folds(splits, rows)
    panes[-1].set_xticks(rows + 0.5, labels=rows)
    panes[-1].set_xlabel("row")
    picture(
        figure,
        f"Grids of folds against {len(rows)} rows, for {' and '.join(splits)}. In each grid every "
        "row is tested in exactly one fold.",
    )


def folds_by_patient(splits: Mapping[str, Folds], patients: np.ndarray) -> None:
    """Show which rows each fold tests, with the rows of the first few patients side by side."""
    groups = [np.flatnonzero(patients == patient) for patient in range(_PATIENTS)]
    figure, panes = _draw_folds(splits, np.concatenate(groups))
    sizes = np.array([len(group) for group in groups])
    ends = np.cumsum(sizes)
    for axes in panes:
        axes.vlines(ends[:-1], *axes.get_ylim(), color="black", lw=2)
    panes[-1].set_xticks(ends - sizes / 2, labels=[str(patient) for patient in range(_PATIENTS)])
    panes[-1].set_xlabel("patient (one column for each of their rows)")
    described = []
    for title, folds in splits.items():
        train, test = folds[0]
        divided = sum(
            np.isin(group, train).any() and np.isin(group, test).any() for group in groups
        )
        described.append(f"{title}: in the first fold, {divided} have rows on both sides.")
    picture(
        figure, f"Grids of folds against the rows of {_PATIENTS} patients. {' '.join(described)}"
    )


def compare_accuracies(accuracies: Mapping[str, np.ndarray]) -> None:
    """Show every fold's accuracy, and their mean, for each method."""
    figure, axes = subplots(size=(WIDTH, 1.3 + 0.55 * len(accuracies)))
    for position, values in enumerate(accuracies.values()):
        mean = np.mean(values)
        spread = position + np.linspace(-0.12, 0.12, np.size(values))
        folds = axes.scatter(np.ravel(values), spread, s=14, color=BLUE, alpha=0.6)
        means = axes.scatter(mean, position, s=60, marker="D", color=ORANGE, edgecolor="black")
        axes.text(mean, position - 0.22, f"{mean:.3f}", ha="center")
    axes.set_yticks(range(len(accuracies)), labels=list(accuracies))
    axes.set(ylim=(len(accuracies) - 0.6, -0.6), ylabel="method", xlabel="accuracy on the test set")
    figure.legend(
        [folds, means], ["one fold", "mean"], loc="outside lower center", ncols=2, frameon=False
    )
    listed = "; ".join(f"{name}: {np.mean(values):.3f}" for name, values in accuracies.items())
    picture(figure, f"Dot plot of the accuracy in each fold. The means are {listed}.")


def accuracy_against_k(accuracies: Mapping[int, np.ndarray]) -> None:
    """Show every fold's accuracy, and their mean, for each number of components."""
    figure, axes = subplots(size=(WIDTH, 3.4))
    ks, table = list(accuracies), np.array(list(accuracies.values()))
    means = table.mean(axis=1)
    fold, *_ = axes.plot(ks, table, color=BLUE, linewidth=0.8, alpha=0.5)
    [mean] = axes.plot(ks, means, "D-", color=ORANGE, markeredgecolor="black", markersize=5)
    axes.set(xlabel="components kept, k", ylabel="accuracy on new patients", xticks=ks)
    axes.grid(axis="y", alpha=0.3)
    axes.legend([fold, mean], ["one fold", "mean"], loc="lower right", frameon=False)
    listed = ", ".join(f"{value:.3f} at {k}" for k, value in zip(ks, means, strict=True))
    picture(figure, f"The accuracy against the number of components. The means are {listed}.")


def _draw_folds(splits: Mapping[str, Folds], rows: np.ndarray) -> tuple[Figure, list[Axes]]:
    size = (WIDTH, 0.9 + 1.2 * len(splits))
    figure, panes = subplots(len(splits), 1, size, sharex=True, squeeze=False)
    colours = ListedColormap([_TRAIN, _TEST])
    for axes, (title, folds) in zip(panes[:, 0], splits.items(), strict=True):
        tested = np.array([np.isin(rows, test) for _, test in folds])
        axes.pcolormesh(tested, cmap=colours, vmin=0, vmax=1, edgecolor="white", lw=0.5)
        axes.set_yticks(np.arange(len(folds)) + 0.5, labels=range(len(folds)))
        axes.set(title=title, ylabel="fold", ylim=(len(folds), 0))
    key = [Patch(color=_TRAIN, label="training set"), Patch(color=_TEST, label="test set")]
    figure.legend(handles=key, loc="outside lower center", ncols=2, frameon=False)
    return figure, list(panes[:, 0])
