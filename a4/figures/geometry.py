"""Points in the plane, and what transforming or projecting does to them."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from a4.figures.style import BLUE, GREY, ORANGE, RED, WIDTH, picture, subplots


def point_clouds(
    panels: Mapping[str, np.ndarray], alt: str, names: Sequence[str] = ("column 0", "column 1")
) -> None:
    """Draw (n, 2) arrays side by side, undistorted. One row is marked, to follow it across."""
    figure, panes = subplots(1, len(panels), size=(WIDTH, 0.3 + WIDTH / len(panels)))
    marked = np.argmax(next(iter(panels.values()))[:, 0])
    for axes, (title, points) in zip(panes, panels.items(), strict=True):
        _draw_plane(axes, np.abs(points).max(), names)
        axes.scatter(*points.T, s=12, color=BLUE, alpha=0.7)
        axes.scatter(*points[marked], s=130, color=ORANGE, marker="*", edgecolor="black", lw=0.5)
        axes.set_title(title)
    for axes in panes[1:]:
        axes.set_ylabel(names[1], visible=False)  # once is enough
    picture(figure, alt)


def projection(points: np.ndarray, degrees: float, names: Sequence[str]) -> None:
    """Drop centred (n, 2) points onto a line, and show how much of their variance survives."""
    figure, (plane, curve) = subplots(1, 2, size=(WIDTH, 4))
    # As complex numbers, the points turn with one multiplication.
    z = points[:, 0] + 1j * points[:, 1]
    every_angle = np.arange(181)
    turned = np.outer(np.exp(-1j * np.radians([degrees, *every_angle])), z)
    kept, lost = np.mean(turned.real**2, axis=1), np.mean(turned.imag**2, axis=1)
    direction = np.exp(1j * np.radians(degrees))
    feet = turned[0].real * direction

    _draw_plane(plane, np.abs(z).max(), names)
    plane.axline((0, 0), (direction.real, direction.imag), color="black", lw=1)
    _draw_residuals(plane, points, np.column_stack([feet.real, feet.imag]), "point", "projection")

    curve.plot(every_angle, kept[1:], color=ORANGE, lw=2, label="variance along the line")
    curve.plot(every_angle, lost[1:], color=RED, ls="--", label="mean squared residual")
    curve.axvline(degrees, color="black", lw=1)
    curve.scatter([degrees] * 2, [kept[0], lost[0]], color=[ORANGE, RED], zorder=3, clip_on=False)
    curve.set(xlim=(0, 180), ylim=(0, 1.15 * (kept[0] + lost[0])), xticks=range(0, 181, 45))
    curve.set(xlabel="direction of the line (degrees)", ylabel="squared distance per point")
    curve.set_title(f"At {degrees:g}°: {kept[0]:.2f} kept, {lost[0]:.2f} lost")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    picture(
        figure,
        f"Left: {len(points)} points, each joined to its projection on a line at {degrees:g} "
        f"degrees. Right: two curves over all directions. Here the variance along the line is "
        f"{kept[0]:.2f} and the mean squared residual {lost[0]:.2f}. The variance peaks at "
        f"{kept[1:].argmax()} degrees; the residual is lowest at {lost[1:].argmin()} degrees.",
    )


def newcomers(
    known: np.ndarray, new: np.ndarray, rebuilt: np.ndarray, names: Sequence[str]
) -> None:
    """Show new points and their reconstructions, against the points that PCA was fitted on."""
    figure, axes = subplots(size=(WIDTH, 4))
    axes.scatter(*known.T, s=12, color=GREY, alpha=0.4, label="used to find the component")
    axes.axline(rebuilt[0], rebuilt[1], color="black", lw=1, label="first component")
    _draw_residuals(axes, new, rebuilt, "new", "new, rebuilt from one number")
    axes.set(xlabel=names[0], ylabel=names[1])
    axes.legend(loc="upper left")
    picture(
        figure,
        f"{len(new)} new points, each joined to its reconstruction. The reconstructions lie on "
        f"one straight line through the cloud of {len(known)} earlier points.",
    )


def _draw_plane(axes: Axes, reach: float, names: Sequence[str]) -> None:
    limits = (-1.12 * reach, 1.12 * reach)
    axes.axhline(0, color=GREY, lw=0.5)
    axes.axvline(0, color=GREY, lw=0.5)
    axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel=names[0], ylabel=names[1])


def _draw_residuals(axes: Axes, start: np.ndarray, end: np.ndarray, *labels: str) -> None:
    axes.scatter(start[:, 0], start[:, 1], s=16, color=BLUE, label=labels[0], zorder=3)
    axes.scatter(end[:, 0], end[:, 1], s=16, color=ORANGE, marker="s", label=labels[1], zorder=3)
    lines = axes.plot(*np.stack([start, end]).transpose(2, 0, 1), color=RED, lw=0.8, ls="--")
    lines[0].set_label("residual")
