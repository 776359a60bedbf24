import numpy as np
from numpy.random import RandomState

from a4.checks.draw import table, with_categories, with_gaps
from a4kit.checks.compare import same_arrays
from a4kit.exercise import Cases, Exercise, Values

exercise = Exercise(
    number=6,
    title="Swap the features for their scores",
    results={"replace_num_with_score": ("X_with_score",)},
    judge=same_arrays,
    hints=(
        "The result usually has fewer columns than X. Is it easier to edit X, or to build anew?",
        "You need two blocks with the same number of rows. How do you put them side by side?",
    ),
    mistakes={
        "scores in front": "The scores come first here. The categorical columns must.",
        "categorical columns lost": "The categorical columns are missing.",
        "old columns kept": "Numerical columns of X are still there. The scores replace them all.",
        "fixed number of categories": "The number of categorical columns must follow non_num_idx.",
        "wrong columns kept": "The columns in front are not the categorical ones.",
        "empty list": "non_num_idx may be empty, and then only the scores remain.",
    },
)


def scored(random: RandomState, n: int, c: int, d: int, k: int) -> Values:
    return {
        "X": with_categories(random, table(random, n, d), c),
        "non_num_idx": list(range(c)),
        "score": random.normal(size=(n, k)).round(2) + 1 / 300,
    }


@exercise.check("The categorical columns must be followed by the scores.")
def ordinary(random: RandomState) -> Cases:
    for n, c, d, k in [(2, 1, 3, 2), (4, 2, 4, 2), (6, 3, 5, 3), (4, 2, 3, 3)]:
        yield scored(random, n, c, d, k)


@exercise.check("No categorical column, one row and k = 1 must work.", mistake="empty list")
def extremes(random: RandomState) -> Cases:
    for n, c, d, k in [(3, 0, 3, 2), (1, 2, 3, 2), (3, 1, 2, 1), (1, 0, 2, 1)]:
        yield scored(random, n, c, d, k)


@exercise.check("The scores may be a list of lists, and X may hold integers or gaps.")
def other_types(random: RandomState) -> Cases:
    X = np.array([[1, 2.1, 4.3], [0, 4.2, 5.3]])
    yield {"X": X, "non_num_idx": [0], "score": [[0, 1], [3, 2]]}
    yield {"X": X[:1], "non_num_idx": [0, 1], "score": [[50]]}
    case = scored(random, 3, 1, 3, 2)
    yield case | {"X": case["X"].astype(int)}
    case = scored(random, 3, 2, 2, 2)
    yield case | {"X": case["X"].astype(int)}
    gapped = with_gaps(random, table(random, 3, 3))
    yield scored(random, 3, 1, 3, 2) | {"X": with_categories(random, gapped, 1)}


@exercise.check(
    "The arguments must stay as they were.",
    keeps_arguments=True,
)
def untouched(random: RandomState) -> Cases:
    for n, c, d, k in [(3, 1, 2, 2), (3, 2, 3, 2)]:
        yield scored(random, n, c, d, k)
