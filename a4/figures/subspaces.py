"""Points in space: their groups, the points that represent one of them, and their subspaces."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from a4.figures.style import BLUE, COLOURS, GREY, MARKERS, ORANGE, RED, WIDTH, picture, subplots

VISIBLE = 1e-3  # a smaller coefficient is the solver's way of writing zero


def styled_groups(labels: np.ndarray) -> Iterator[tuple[np.ndarray, dict[str, Any]]]:
    """Each group's mask and style. Equal groupings look equal, however they are numbered."""
    for rank, label in enumerate(dict.fromkeys(labels.tolist())):
        style = {"color": COLOURS[rank % len(COLOURS)], "marker": MARKERS[rank % len(MARKERS)]}
        yield labels == label, style


def draw_points(ax: Any, Y: np.ndarray, labels: np.ndarray | None, name: str = "feature") -> None:
    """Scatter the columns of `Y` by as many leading rows as `ax` has axes."""
    axes = "xyz" if ax.name == "3d" else "xy"
    shown = Y[: len(axes)]
    if labels is None:
        ax.plot(*shown, "o", color=GREY, markersize=4.5)
    else:
        for members, style in styled_groups(labels):
            ax.plot(*shown[:, members], linestyle="", markersize=4.5, **style)
    ax.set(**{f"{axis}label": f"{name} {row}" for row, axis in enumerate(axes)})
    ax.locator_params(nbins=3, steps=[1, 2, 5, 10])
    if ax.name == "3d":
        ax.tick_params(pad=-2)
        ax.zaxis.labelpad = -4
        ax.view_init(elev=22, azim=-32)
        ax.set_box_aspect((4, 4, 3), zoom=0.8)  # or the label of the upright axis is cut off
    else:
        ax.set_aspect("equal", adjustable="datalim")


def draw_stems(ax: Any, values: np.ndarray, groups: np.ndarray, labels: np.ndarray) -> None:
    """A stem for each value, sorted by its entry in `groups` and styled as `labels` would be."""
    start = 0
    for members, style in styled_groups(labels):
        heights = values[groups == labels[members][0]]
        places = start + np.arange(len(heights))
        ax.vlines(places, 0, heights, color=style["color"])
        ax.plot(places, heights, linestyle="", markersize=4, **style)
        start += len(heights)


def groupings(Y: np.ndarray, panels: Mapping[str, np.ndarray | None]) -> None:
    """The same points under each title in `panels`, marked by its labels (grey for None)."""
    solid = len(Y) > 2
    size = (WIDTH, 3.3) if solid else (WIDTH, 2.7)
    projection = {"projection": "3d" if solid else None}
    fig, axes = subplots(1, len(panels), size, squeeze=False, subplot_kw=projection)
    for ax, (title, labels) in zip(axes.flat, panels.items(), strict=True):
        draw_points(ax, Y, labels)
        ax.set_title(title)
    picture(fig, f"Scatter plots of the same {Y.shape[1]} points: {'; '.join(panels)}.")


def routes(angle: float) -> None:
    """A point built from its own line, from two lines `angle` degrees away, or from a mix."""
    turns = np.radians([0, angle, -angle])
    a, p, q = np.column_stack([np.cos(turns), np.sin(turns)])
    y = 2 * a
    direct = np.array([2.0, 0.0, 0.0])
    detour = np.array([0.0, *np.linalg.solve(np.column_stack([p, q]), y)])
    shares = np.linspace(-0.25, 1.25, 301)
    mixes = np.outer(1 - shares, direct) + np.outer(shares, detour)

    fig, panes = subplots(2, 2, (WIDTH, 3.8))
    for unused in panes[:, 0]:
        unused.remove()
    space, charts = fig.add_subplot(panes[0, 0].get_gridspec()[:, 0]), panes[:, 1]
    for name, point in zip("apq", (a, p, q), strict=True):
        space.axline((0, 0), point, color=GREY, linewidth=0.6)
        space.plot(*point, "o", color=GREY, zorder=4)
        space.annotate(
            name, point, xytext=(-5, -14 if name == "q" else 6), textcoords="offset points"
        )
    corner = detour[1] * p
    space.plot(*np.array([(0, 0), y]).T, color=BLUE, linewidth=3, label="direct")
    space.plot(*np.array([(0, 0), corner, y]).T, "--", color=ORANGE, linewidth=3, label="detour")
    space.plot(*y, "*", color="black", markersize=14)
    space.annotate("y", y, xytext=(6, 6), textcoords="offset points")
    space.set(xlim=(-0.6, 2.8), ylim=(-1.3, 2), aspect="equal")
    space.set_title(f"Two routes to y, lines {angle}° apart")
    space.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
    space.set_axis_off()

    costs = {"‖c‖₁": abs(mixes).sum(axis=1), "‖c‖₂²": (mixes**2).sum(axis=1)}
    for ax, (name, cost) in zip(charts, costs.items(), strict=True):
        best = cost.argmin()
        ax.plot(100 * shares, cost, color="black")
        ax.plot(100 * shares[best], cost[best], "o", color=RED, markersize=9)
        ax.set(xlabel="share of the detour (%)", ylabel=f"cost {name}", ylim=(0, 7))
        ax.set_title(f"{name} is lowest with {abs(shares[best]):.0%} detour")
    verdicts = ". ".join(ax.get_title() for ax in charts)
    picture(fig, f"Three lines {angle} degrees apart, and the cost of each mix. {verdicts}.")


def representation(Y: np.ndarray, truth: np.ndarray, i: int, c: np.ndarray) -> None:
    """Point `i`, tied to the points that its coefficients `c` (N - 1, 1) use."""
    others, c = np.flatnonzero(np.arange(len(truth)) != i), c.ravel()
    used = abs(c) > VISIBLE
    fig, (flat, bars) = subplots(1, 2, (WIDTH, 3.4))
    flat.remove()
    space = fig.add_subplot(1, 2, 1, projection="3d")
    draw_points(space, Y, truth)
    for j, weight in zip(others[used], abs(c[used]), strict=True):
        space.plot(*Y[:3, [i, j]], color="black", linewidth=min(0.4 + 4 * weight, 4))
    space.plot(*Y[:3, [i]], "*", color=RED, markersize=17, markeredgecolor="white")
    space.set_title(f"Point {i} (star) and those it uses")

    draw_stems(bars, c, truth[others], truth)
    own = np.average(truth[others] == truth[i], weights=abs(c))
    summary = f"{used.sum()} of {len(c)} used, with {own:.0%} of the\nweight in its own subspace"
    bars.set(xlabel="other points, by subspace", ylabel="coefficient", title=summary)
    picture(fig, f"Point {i} in space, beside a stem plot of its coefficients: {summary}.")


def recovered(
    Y: np.ndarray, labels: np.ndarray, bases: Sequence[np.ndarray], offsets: Sequence[np.ndarray]
) -> None:
    """Each group with its line or plane. Of a larger subspace, two directions are drawn."""
    fig, ax = subplots(size=(WIDTH, 4.4), subplot_kw={"projection": "3d"})
    draw_points(ax, Y, labels)
    for members, style in styled_groups(labels):
        label = int(labels[members][0])
        basis, offset = bases[label][:, :2], offsets[label][:, None]
        reach = abs(basis.T @ (Y[:, members] - offset)).max(axis=1)
        signs = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])[: len(reach)]
        outline = (offset + (basis * reach) @ signs)[:3]
        ax.plot(*outline, color=style["color"])
        if len(reach) == 2:
            corners = outline[:, [0, 1, 3, 2]].reshape(3, 2, 2)
            ax.plot_surface(*corners, color=style["color"], alpha=0.2, shade=False)
        ax.plot([], [], [], label=f"dimension {bases[label].shape[1]}", **style)
    ax.set_title("The subspaces that you recovered")
    fig.legend(loc="outside lower center", ncols=3, frameon=False)
    dimensions = ", ".join(str(basis.shape[1]) for basis in bases)
    picture(fig, f"The points in space, on fitted subspaces of dimensions {dimensions}.")
