"""The results of experiments with sparse subspace clustering."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.collections import LineCollection

from a4.figures.style import BLUE, GREY, ORANGE, RED, SEQUENTIAL, WIDTH, picture, subplots
from a4.figures.subspaces import styled_groups


def race(seconds: Mapping[str, float]) -> None:
    """The time that each solver took."""
    fig, ax = subplots(size=(WIDTH, 2))
    times = [1000 * time for time in seconds.values()]
    ax.bar_label(ax.barh(list(seconds), times, color=BLUE), fmt="{:.0f} ms", padding=4)
    ax.set(xlabel="time to find all coefficients (ms)", ylabel="solver")
    ax.margins(x=0.2)
    ax.invert_yaxis()
    listed = "; ".join(f"{name}: {time:.3f} s" for name, time in seconds.items())
    picture(fig, f"Bar chart of the solvers' times. {listed}.")


def penalty_sweep(
    scores: Mapping[float, float], chosen: float, rivals: Mapping[str, float]
) -> None:
    """The ARI at each penalty, beside those of methods that have no penalty."""
    fig, ax = subplots(size=(WIDTH, 4))
    ax.plot(list(scores), list(scores.values()), "o-", color=BLUE, label="SSC")
    ax.axvline(chosen, color=GREY, linewidth=1, label=f"λ = {chosen}")
    for (name, ari), colour, dashes in zip(rivals.items(), (RED, ORANGE), (":", "--"), strict=True):
        ax.axhline(ari, color=colour, linestyle=dashes, label=f"{name}: {ari:.2f}")
    ax.set(xscale="log", ylim=(0, 1), xlabel="penalty λ", ylabel="ARI")
    ax.xaxis.set_major_formatter("{x:g}")
    fig.legend(loc="outside lower center", ncols=2, frameon=False)
    listed = ", ".join(f"{ari:.2f} at {penalty}" for penalty, ari in scores.items())
    picture(fig, f"The ARI of SSC against the penalty: {listed}. Level lines mark its rivals.")


def angle_against_density(
    angles: Sequence[int], counts: Sequence[int], panels: Mapping[str, np.ndarray]
) -> None:
    """Under each title, a table of values from 0 to 1: a row per count, a column per angle."""
    fig, axes = subplots(1, len(panels), (WIDTH, 3), squeeze=False, sharey=True)
    described = []
    for ax, (title, table) in zip(axes.flat, panels.items(), strict=True):
        ax.imshow(table, cmap=SEQUENTIAL, vmin=0, vmax=1, origin="lower", aspect="auto")
        for (row, column), value in np.ndenumerate(table):
            ink = "black" if value > 0.5 else "white"
            ax.text(column, row, f"{value:z.2f}", ha="center", va="center", color=ink)
        ax.set_xticks(range(len(angles)), labels=[f"{angle}°" for angle in angles])
        ax.set_yticks(range(len(counts)), labels=counts)
        ax.set(title=title, xlabel="angle between the subspaces")
        described.append(
            f"{title}: {table[0, 0]:z.2f} for few points at a small angle, "
            f"{table[-1, -1]:z.2f} for many at a large one"
        )
    axes[0, 0].set_ylabel("points per subspace")
    picture(fig, f"Heat maps by angle and number of points. {'. '.join(described)}.")


def tracks(Y: np.ndarray, labels: np.ndarray) -> None:
    """Each column of `Y` (x, y, x, y, ...) as a path: all together, then group by group."""
    paths = Y.T.reshape(Y.shape[1], -1, 2)
    panels = {"All tracks": (paths, {"color": GREY, "marker": "."})}
    for number, (members, style) in enumerate(styled_groups(labels)):
        panels[f"Group {number}"] = (paths[members], style)
    fig, axes = subplots(-(-len(panels) // 2), 2, (WIDTH, 5), sharex=True, sharey=True)
    for ax, (title, (shown, style)) in zip(axes.flat, panels.items(), strict=False):
        ax.add_collection(LineCollection(list(shown), colors=style["color"], linewidths=0.6))
        ax.plot(*shown[:, -1].T, linestyle="", markersize=3, **style)
        ax.set(title=title, xlabel="x (pixels)", ylabel="y (pixels)", aspect="equal")
        ax.label_outer()
    picture(fig, f"The tangled paths of {len(paths)} spots, then each group on its own.")


def damage(clean: np.ndarray, damaged: np.ndarray) -> None:
    """One point's entries, and those of them that were damaged."""
    fig, ax = subplots(size=(WIDTH, 2.4))
    ax.plot(clean, ".-", color=GREY, linewidth=0.6, label="clean")
    hit = np.flatnonzero(damaged != clean)
    ax.vlines(hit, clean[hit], damaged[hit], color=RED, linewidth=0.8, linestyle=":")
    ax.plot(hit, damaged[hit], "x", color=RED, label="damaged")
    ax.set(xlabel="feature", ylabel="value", title="The entries of one point")
    fig.legend(loc="outside right upper", frameon=False)
    picture(fig, f"One point's {len(clean)} entries, of which {len(hit)} are far off.")


def image_sums(Y: np.ndarray, C: np.ndarray, points: Sequence[int], n_terms: int = 6) -> None:
    """Some columns of `Y` as square images, each beside the images that it uses most."""
    side = round(len(Y) ** 0.5)
    fig, rows = subplots(len(points), 1 + n_terms, (WIDTH, 1.15 * len(points)), squeeze=False)
    for row, i in zip(rows, points, strict=True):
        row[0].imshow(Y[:, i].reshape(side, side), cmap="Blues")
        row[0].set_title(f"no. {i} ≈")
        for ax, j in zip(row[1:], np.argsort(-abs(C[:, i])), strict=False):
            if C[j, i]:
                ax.imshow(Y[:, j].reshape(side, side), cmap="Greys")
                ax.set_title(f"{C[j, i]:+.2f} ×")
        for ax in row:
            ax.set_axis_off()
    picture(fig, "Rows of small images: one image, then those that it gives most weight.")
