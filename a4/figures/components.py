"""Principal components: how much each explains, what it is made of, and what it rebuilds."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from a4.figures.style import BLUE, DIVERGING, GREY, WIDTH, picture, subplots


def scree_plot(R_squared: np.ndarray) -> None:
    """Show each component's share of the variance, and the running total."""
    numbers, total = np.arange(1, len(R_squared) + 1), np.cumsum(R_squared)
    figure, (each, together) = subplots(1, 2, size=(WIDTH, 2.9))
    each.bar(numbers, R_squared, color=BLUE)
    each.set(xlabel="component", ylabel="share of the variance", title="Each component")
    together.plot(numbers, total, color=BLUE, marker=".")
    together.set(xlabel="components kept, k", ylabel="share of the variance", ylim=(0, 1.03))
    together.set_title("The first k together")
    together.grid(alpha=0.3)
    for axes in (each, together):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    shares = ", ".join(f"{share:.0%}" for share in R_squared[:10])
    picture(
        figure,
        f"Scree plot of {len(R_squared)} components, beside its running total. The first "
        f"components explain {shares} of the variance.",
    )


def loadings(components: np.ndarray, names: Sequence[str]) -> None:
    """Show the weight of each named feature in each row of `components` (k, d)."""
    size = (WIDTH, 1 + 0.18 * len(names))
    figure, panes = subplots(1, len(components), size, sharex=True, sharey=True, squeeze=False)
    described = []
    for number, (axes, weights) in enumerate(zip(panes[0], components, strict=True), start=1):
        axes.barh(names, weights, color=BLUE)
        axes.axvline(0, color=GREY, lw=0.8)
        axes.set(title=f"Component {number}", xlabel="loading", axisbelow=True)
        axes.grid(axis="y", alpha=0.25)
        listed = ", ".join(f"{name} {w:+.2f}" for name, w in zip(names, weights, strict=True))
        described.append(f"Component {number}: {listed}.")
    panes[0, 0].set(ylabel="feature", ylim=(len(names) - 0.4, -0.6))
    picture(figure, f"Bar charts of the loadings. {' '.join(described)}")


def component_images(components: np.ndarray, used: np.ndarray) -> None:
    """Show components as images. `used` (height, width) marks the pixels that are features."""
    figure, panes = subplots(1, len(components), size=(WIDTH, 1.5))
    reach = np.abs(components).max()
    for number, (axes, weights) in enumerate(zip(panes, components, strict=True), start=1):
        shown = axes.imshow(_as_image(weights, used), cmap=DIVERGING, vmin=-reach, vmax=reach)
        axes.set(title=f"No. {number}", xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    figure.colorbar(shown, ax=panes, label="loading", shrink=0.8, aspect=10)
    picture(
        figure,
        f"The first {len(components)} components as images: patches of positive loadings in red "
        "beside patches of negative loadings in blue.",
    )


def image_rows(rows: Mapping[str, np.ndarray], used: np.ndarray, title: str) -> None:
    """Show each (n, d) array as a row of n images, all on the grey scale of the first array."""
    figure, panes = subplots(len(rows), 1, size=(WIDTH, 0.4 + 0.7 * len(rows)), squeeze=False)
    darkest = next(iter(rows.values())).max()
    for axes, (label, images) in zip(panes[:, 0], rows.items(), strict=True):
        strip = np.hstack([np.pad(_as_image(image, used), ((0, 0), (1, 1))) for image in images])
        axes.imshow(strip, cmap="gray_r", vmin=0, vmax=darkest)
        axes.set(ylabel=label, xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    figure.suptitle(title, fontsize="medium")
    picture(figure, f"Rows of small grey images, labelled {' and '.join(rows)}. {title}.")


def _as_image(values: np.ndarray, used: np.ndarray) -> np.ndarray:
    image = np.zeros(used.shape)
    image[used] = values
    return image
