import numpy as np
from numpy.random import RandomState

from a4.checks.draw import graph
from a4kit.checks.compare import as_numbers, finite, same_arrays
from a4kit.exercise import Case, Cases, Exercise, Values

exercise = Exercise(
    number=4,
    title="The normalised Laplacian",
    results={"normalized_laplacian": ("L",)},
    judge=same_arrays,
    hints=(
        "Begin with the degrees, as a vector. How do you get one sum per point?",
        "A power of a diagonal matrix is the power of its diagonal. What would 0 ** -0.5 do to "
        "the rest?",
        "Multiplying by a diagonal matrix scales the rows from the left, the columns from the "
        "right.",
    ),
    mistakes={
        "not normalised": "This is G − W itself, without the scaling on both sides.",
        "random-walk Laplacian": "Only one side is scaled, by the whole degree. Ours is symmetric.",
        "normalised affinity": "This scales W itself. The matrix in the middle is G − W.",
        "square root missing": "Both sides were divided by the whole degree, not by its root.",
        "multiplied by the degrees": "The power is +1/2 here. It should be −1/2.",
        "elementwise product": "`*` multiplies entry by entry, which leaves only the diagonal.",
        "same side twice": (
            "Both factors scaled the same side. One is for the rows, one for the columns."
        ),
        "edges counted": "A degree is the sum of a point's weights, not its number of edges.",
        "sign of W": "W must be subtracted from G.",
        "power of the zeros": "The zeros off the diagonal were raised to the power −1/2 as well.",
    },
)


@exercise.check("L must be the degrees minus the weights, scaled on both sides.")
def connected(random: RandomState) -> Cases:
    for sizes in ([3], [5], [4, 4]):
        yield {"W": graph(random, sizes, between=0.1)}


@exercise.check("A graph in several pieces must work.")
def pieces(random: RandomState) -> Cases:
    for sizes in ([2, 2], [3, 2, 4]):
        yield {"W": graph(random, sizes)}


@exercise.check("Integer weights, and small or large ones, must work.", mistake="units")
def other_numbers(random: RandomState) -> Cases:
    yield {"W": (graph(random, [4]) * 5).astype(int)}
    yield {"W": graph(random, [3]) / 20}
    yield {"W": graph(random, [3]) * 1e6}


@exercise.check("W must stay as it was.", keeps_arguments=True)
def untouched(random: RandomState) -> Cases:
    yield {"W": graph(random, [3])}


def no_nan(results: Values, case: Case) -> None:
    finite("L", as_numbers("L", results["L"]))


@exercise.check("a point with no edges need not give NaN.", judge=no_nan, optional=True)
def lone_point(random: RandomState) -> Cases:
    yield {"W": np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 0]])}
