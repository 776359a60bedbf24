"""A data set at a glance: one coloured square for each value."""

from collections.abc import Mapping

import matplotlib as mpl
import numpy as np
from matplotlib.ticker import MaxNLocator

from a4.figures.style import RED, WIDTH, picture, subplots

_ROWS = 12


def table_tops(tables: Mapping[str, np.ndarray]) -> None:
    """Show the first rows of some tables side by side. A cross marks a missing value."""
    widths = [4 + table.shape[1] for table in tables.values()]
    figure, [panes] = subplots(
        1, len(tables), (WIDTH, 2.5), width_ratios=widths, sharey=True, squeeze=False
    )
    colours = mpl.colormaps["Blues"].with_extremes(bad="white")
    described = []
    for axes, (title, table) in zip(panes, tables.items(), strict=True):
        top = table[:_ROWS]
        low, high = np.nanmin(top, axis=0), np.nanmax(top, axis=0)
        shade = (top - low) / np.where(high > low, high - low, 1)
        shown = axes.imshow(shade, cmap=colours, vmin=-0.25, vmax=1, aspect="auto")
        rows, columns = np.nonzero(np.isnan(top))
        axes.scatter(columns, rows, marker="x", s=20, color=RED)
        axes.set(title=f"{title}\nshape {table.shape}", xlabel="column")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 5, 10]))
        described.append(f"{title} has {table.shape[1]} columns and shows {len(rows)} gaps")
    panes[0].set(ylabel="row", yticks=range(0, _ROWS, 5))
    bar = figure.colorbar(shown, ax=panes, label="within its column", pad=0.02)
    bar.set_ticks([0, 1], labels=["low", "high"])
    picture(figure, f"The first {_ROWS} rows as coloured grids: {'; '.join(described)}.")
