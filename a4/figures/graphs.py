"""From coefficients to groups: matrices in blocks, the graph, its spectrum and its embedding."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from a4.figures.style import BLUE, DIVERGING, GREY, RED, WIDTH, picture, subplots
from a4.figures.subspaces import VISIBLE, draw_points, draw_stems, styled_groups


def _sorted_order(truth: np.ndarray) -> np.ndarray:
    return np.concatenate([np.flatnonzero(members) for members, _ in styled_groups(truth)])


def _draw_matrix(ax: Axes, matrix: np.ndarray, truth: np.ndarray | None, name: str) -> None:
    """Show an (N, N) matrix, sorted into the true groups if those are given."""
    if truth is not None and len(truth) != len(matrix):
        raise ValueError(
            f"The matrix is of {len(matrix)} points, but there are {len(truth)} labels. "
            "Pass the true groups of the same data."
        )
    sorting = ""
    if truth is not None:
        order, sorting = _sorted_order(truth), ", sorted"
        matrix = matrix[np.ix_(order, order)]
        for edge in np.flatnonzero(truth[order][1:] != truth[order][:-1]) + 0.5:
            ax.axhline(edge, color=GREY, linewidth=0.6)
            ax.axvline(edge, color=GREY, linewidth=0.6)
    # A few large entries would leave all the others too pale to see.
    sizes = abs(matrix)
    limit = np.quantile(sizes[sizes >= VISIBLE * sizes.max()], 0.8)
    signed = matrix.min() < 0
    colours, bottom = (DIVERGING, -limit) if signed else ("Reds", 0)
    image = ax.imshow(matrix, cmap=colours, vmin=bottom, vmax=limit)
    ax.set(xlabel=f"point i{sorting}", ylabel="point j")
    ax.locator_params(integer=True)
    ax.spines[:].set_visible(True)
    extend = "both" if signed else "max"
    ax.figure.colorbar(image, ax=ax, label=name, shrink=0.8, extend=extend, location="bottom")


def _share_within(matrix: np.ndarray, truth: np.ndarray) -> str:
    sizes = abs(matrix)
    share = sizes[truth[:, None] == truth].sum() / sizes.sum()
    return f"{share:.0%} of the weight within groups"


def blocks(C: np.ndarray, truth: np.ndarray) -> None:
    """The coefficient matrix as it comes, and with its points sorted by their true group."""
    fig, (mixed, tidy) = subplots(1, 2, (WIDTH, 4.4))
    _draw_matrix(mixed, C, None, "C[j, i]")
    _draw_matrix(tidy, C, truth, "C[j, i]")
    mixed.set_title("C, in the order of the data")
    tidy.set_title(f"Sorted by true group:\n{_share_within(C, truth)}")
    picture(fig, f"Two heat maps. Unsorted, C shows no pattern. {tidy.get_title()}.")


def coefficients(panels: Mapping[str, np.ndarray], truth: np.ndarray) -> None:
    """A coefficient matrix under each title in `panels`, sorted by the points' true groups."""
    fig, axes = subplots(1, len(panels), (WIDTH / 2 * len(panels), 4.5), squeeze=False)
    for ax, (title, C) in zip(axes.flat, panels.items(), strict=True):
        _draw_matrix(ax, C, truth, "C[j, i]")
        ax.set_title(f"{title}\n{_share_within(C, truth)}")
    described = "; ".join(ax.get_title().replace("\n", ": ") for ax in axes.flat)
    picture(fig, f"Heat maps of coefficients, sorted by true group. {described}.")


def affinity_graph(W: np.ndarray, truth: np.ndarray) -> None:
    """The weights as a matrix, and as edges between the points set out on a ring."""
    fig, (table, ring) = subplots(1, 2, (WIDTH, 4.4))
    _draw_matrix(table, W, truth, "W[j, i]")
    table.set_title("W as a matrix")

    turns = 2 * np.pi * np.argsort(_sorted_order(truth)) / len(truth)
    places = np.column_stack([np.cos(turns), np.sin(turns)])
    edges = np.argwhere(np.triu(W) > VISIBLE)
    inside = truth[edges[:, 0]] == truth[edges[:, 1]]
    for chosen, kind, colour, dashes in (
        (edges[inside], "within a group", "black", "solid"),
        (edges[~inside], "between groups", RED, "dashed"),
    ):
        widths = 0.1 + 2 * W[tuple(chosen.T)]
        ring.add_collection(
            LineCollection(
                list(places[chosen]), linewidths=widths, colors=colour, linestyles=dashes
            )
        )
        ring.plot([], [], color=colour, linestyle=dashes, label=f"{len(chosen)} edges {kind}")
    for members, style in styled_groups(truth):
        ring.plot(*places[members].T, linestyle="", **style)
    ring.set(aspect="equal", title="W as a graph: thicker weighs more")
    ring.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)
    ring.set_axis_off()
    picture(fig, f"The affinity matrix beside its graph: {_share_within(W, truth)}.")


def spectra(panels: Mapping[str, np.ndarray], k: int | None = None) -> None:
    """The lowest of the sorted eigenvalues under each title, and the gap after the `k`-th."""
    fig, axes = subplots(1, len(panels), (WIDTH, 3), squeeze=False, sharey=True)
    described = []
    for ax, (title, eigenvalues) in zip(axes.flat, panels.items(), strict=True):
        lowest = eigenvalues[:11].clip(0)  # rounding can leave a zero just below 0
        ranks = 1 + np.arange(len(lowest))
        ax.plot(ranks, lowest, "o", color=BLUE)
        if k is not None:
            ax.axhspan(*lowest[k - 1 : k + 1], color=RED, alpha=0.2, label=f"the gap after k = {k}")
            ax.legend(loc="upper left", frameon=False)
        ax.set(title=title, xlabel="rank k", xticks=ranks)
        ax.grid(axis="y", alpha=0.3)
        described.append(f"{title}: {', '.join(f'{value:.2f}' for value in lowest)}")
    axes[0, 0].set_ylabel("k-th lowest eigenvalue")
    picture(fig, f"Dot plots of the lowest eigenvalues. {'. '.join(described)}.")


def embedding(rows: np.ndarray, truth: np.ndarray) -> None:
    """An embedding (N, 3), read by columns and by rows."""
    fig, axes = subplots(3, 2, (WIDTH, 3.8), sharex="col", sharey="col", width_ratios=(2, 3))
    for column, (ax, unused) in enumerate(axes):
        unused.remove()
        draw_stems(ax, rows[:, column], truth, truth)
        ax.set_ylabel(f"column {column}")
    axes[0, 0].set_title("A column: one number each")
    axes[-1, 0].set_xlabel("point, sorted by true group")

    space = fig.add_subplot(axes[0, 0].get_gridspec()[:, 1], projection="3d")
    draw_points(space, rows.T, truth, name="column")
    reach = np.ptp(rows, axis=0).max() / 2  # one scale for all three axes, as k-means sees them
    for axis, middle in zip("xyz", (rows.min(axis=0) + rows.max(axis=0)) / 2, strict=True):
        space.set(**{f"{axis}lim": (middle - reach, middle + reach)})
    space.set_title("A row: one point's new position")
    picture(
        fig, "The embedding's three columns, and its rows as points in space: a clump per group."
    )
