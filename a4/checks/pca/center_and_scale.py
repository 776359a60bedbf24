import numpy as np
from numpy.random import RandomState

from a4.checks.draw import HUGE, TINY, centres, spreads, table, whole_numbers
from a4kit.checks.compare import as_numbers, same_array, same_arrays
from a4kit.exercise import Case, Cases, Exercise, Values


def judge(results: Values, case: Case) -> None:
    for name, value in results.items():
        array = as_numbers(name, value)
        is_row = name.startswith("orig_") and array.ndim == 2 and len(array) == 1
        same_array(name, array[0] if is_row else array, case.expected[name])


exercise = Exercise(
    number=1,
    title="Centre and scale, and back",
    results={
        "center_and_scale": ("X_norm", "orig_center", "orig_std"),
        "uncenter_and_unscale": ("X",),
    },
    judge=judge,
    hints=(
        "Every column gets a mean and a standard deviation of its own. Along which axis do you "
        "average to get one number per column?",
        "What happens when you subtract an array of shape (d,) from one of shape (n, d)?",
        "To undo two steps you start with the last one. Which of your two steps came last?",
    ),
    mistakes={
        "sample standard deviation": (
            "This is the sample standard deviation, which divides by n - 1. pandas and the "
            "statistics module do that unless you tell them otherwise."
        ),
        "variance for deviation": "This is the variance. How do you get the deviation from it?",
        "whole table at once": (
            "This is one statistic for the whole table. Each column needs its own."
        ),
        "along the rows": "These are the statistics of the rows. Which axis runs down a column?",
        "statistics after scaling": (
            "These are the mean and deviation after normalising. You need the original ones."
        ),
        "not scaled": "The columns are centred, but still have their original spread.",
        "not centred": "The columns are scaled, but their means are not 0.",
        "scaled before centring": (
            "The original mean was taken from values that were already scaled."
        ),
        "median for centre": "This is the median, not the mean.",
        "range for deviation": "This spread is the range, not the standard deviation.",
        "undone in the same order": "The mean was added before scaling back. Which step came last?",
        "normalised once more": "This normalises the data a second time instead of undoing it.",
        "own statistics used": (
            "The statistics of X_norm play no part: its rows need not be the original ones."
        ),
        "step not undone": "Only one of the two steps is undone.",
    },
)
UNDO = "uncenter_and_unscale"


def ordinary(random: RandomState) -> Cases:
    yield {"X": np.array([[1.0, 10.0], [2.0, 50.0], [6.0, 0.0]])}
    yield {"X": np.array([[0.0, 0.5, 7], [1.0, 1.5, -10], [2.0, 4.5, 0], [3.0, 5.5, 999]])}
    for n, d in [(4, 4), (30, 3), (2, 5), (5, 1)]:
        yield {"X": table(random, n, d)}


exercise.check("The result must give each column's mean.", only=("orig_center",))(ordinary)
exercise.check("Each column must be scaled by its standard deviation, after centring.")(ordinary)


@exercise.check("Integer arrays, and tiny or huge units, must work too.", mistake="units")
def other_numbers(random: RandomState) -> Cases:
    yield {"X": whole_numbers(random, 4, 2)}
    yield {"X": table(random, 3, 2, TINY)}
    yield {"X": table(random, 3, 2, HUGE)}
    yield {"X": table(random, 5, 3) * [TINY, 1, HUGE]}
    yield {"X": table(random, 6, 4) + 100}


@exercise.check(
    "center_and_scale must leave X as it was.",
    only=("orig_center",),
    keeps_arguments=True,
    new_arrays=True,
)
def untouched(random: RandomState) -> Cases:
    yield {"X": table(random, 3, 2)}


@exercise.check("a constant column could become zeros.", only=("X_norm",), optional=True)
def constant(random: RandomState) -> Cases:
    yield {"X": np.array([[1.0, 4.0], [3.0, 4.0]])}


@exercise.check(
    "later exercises are easier with statistics of shape (d,) than (1, d).",
    judge=same_arrays,
    optional=True,
)
def flat(random: RandomState) -> Cases:
    yield {"X": np.array([[1.0, 4.0], [3.0, 8.0]])}


def to_undo(random: RandomState, n: int, d: int, unit: float = 1.0) -> Values:
    return {
        "X_norm": random.normal(size=(n, d)).round(1) + 0.05,
        "orig_center": centres(random, d, unit),
        "orig_std": spreads(random, d, unit),
    }


@exercise.check("uncenter_and_unscale must bring any rows back to the original units.", UNDO)
def undone(random: RandomState) -> Cases:
    for n, d in [(2, 2), (5, 3), (1, 3), (4, 1), (3, 6)]:
        yield to_undo(random, n, d)
    yield to_undo(random, 2, 2, TINY)
    yield to_undo(random, 2, 2, HUGE)


@exercise.check("uncenter_and_unscale must take lists and integer arrays too.", UNDO)
def undone_from_lists(random: RandomState) -> Cases:
    case = to_undo(random, 3, 2)
    yield case | {name: case[name].tolist() for name in ("orig_center", "orig_std")}
    yield to_undo(random, 3, 2) | {"X_norm": whole_numbers(random, 3, 2)}


@exercise.check(
    "uncenter_and_unscale must leave its arguments as they were.",
    UNDO,
    keeps_arguments=True,
    new_arrays=True,
)
def undone_untouched(random: RandomState) -> Cases:
    yield to_undo(random, 3, 2)
