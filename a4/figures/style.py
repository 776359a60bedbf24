"""What all pictures share: colours that everyone can tell apart, labelled axes and alt text."""

import base64
import html
import io
from typing import Any

import matplotlib as mpl
from cycler import cycler
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#777777"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, GREY)
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")  # so that colour is never the only cue
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"

# In inches. Half of a small laptop's screen shows a figure this wide at four fifths of its size.
WIDTH = 6.4
_DOTS_PER_INCH = 100


def use_style() -> None:
    """Make this the style of every later plot, the student's own included."""
    mpl.rcParams["axes.prop_cycle"] = cycler(color=COLOURS)
    mpl.rcParams["axes.spines.top"] = mpl.rcParams["axes.spines.right"] = False
    mpl.rcParams["axes.titlesize"] = 10
    mpl.rcParams["figure.figsize"] = (6, 4)


def subplots(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (6, 4), **options: Any
) -> tuple[Figure, Any]:
    """Like `plt.subplots`, with `size` in inches. The figure shows only through `picture`."""
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def picture(figure: Figure, alt: str) -> None:
    """Show `figure`. The alt text should say what a reader would see in it."""
    alt = " ".join(alt.split())
    if not alt:
        raise ValueError("A picture needs alt text.")
    for axes in figure.axes:
        _require_labels(axes)
    png = io.BytesIO()
    figure.savefig(png, dpi=_DOTS_PER_INCH, metadata={"Description": alt, "Software": None})
    data = base64.b64encode(png.getvalue()).decode()
    # JupyterLab gives alt text only to an image in HTML; other viewers want the plain PNG.
    tag = f'<img src="data:image/png;base64,{data}" alt="{html.escape(alt)}">'
    display({"text/html": tag, "image/png": data, "text/plain": alt}, raw=True)


def _require_labels(axes: Axes) -> None:
    if not axes.axison:
        return
    for name, axis, shared in (
        ("x", axes.xaxis, axes.get_shared_x_axes()),
        ("y", axes.yaxis, axes.get_shared_y_axes()),
    ):
        labels = [getattr(other, f"get_{name}label")() for other in shared.get_siblings(axes)]
        if axis.get_visible() and len(axis.get_ticklocs()) and not any(labels):
            raise ValueError(f"The {name} axis of a picture has ticks, so it needs a label.")
