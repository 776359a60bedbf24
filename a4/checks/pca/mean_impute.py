import numpy as np
from numpy import nan
from numpy.random import RandomState

from a4.checks.draw import HUGE, TINY, table, whole_numbers, with_gaps
from a4kit.checks.compare import as_numbers, finite, same_arrays
from a4kit.exercise import Case, Cases, Exercise, Values

exercise = Exercise(
    number=4,
    title="Fill the gaps",
    results={"mean_impute": ("X_train_filled", "X_test_filled")},
    judge=same_arrays,
    hints=(
        "NaN equals nothing, not even itself. Which NumPy function finds it all the same?",
        "One NaN makes an ordinary mean NaN. How do you average only the values that are there?",
        "Work out one mean per column, once. Which of the two sets may you look at for that?",
    ),
    mistakes={
        "test set's mean": (
            "The test set's mean was used. Which data may you look at before the final evaluation?"
        ),
        "mean of both sets": (
            "This is the mean of both sets together, so the test set leaks into the training."
        ),
        "median for mean": "This is the column's median, not its mean.",
        "mean of the row": "This is the mean of the row, which mixes different features.",
        "mean of the whole table": (
            "This is the mean of the whole table. Each column needs its own."
        ),
        "filled with zero": "The gaps were filled with 0, not with a mean.",
        "gaps counted as zero": (
            "The mean counts the gaps as zeros. Divide by how many values there are."
        ),
        "zeros taken for gaps": "A true 0 was treated as missing. Only NaN marks a gap.",
        "gaps not found": (
            "The gaps are still there. `x == np.nan` is never true, and a mean with NaN is NaN."
        ),
        "test set not filled": "The test set's gaps must be filled as well.",
        "only columns with training gaps": (
            "A column can have gaps in the test set and none in the training set."
        ),
        "complete rows only": "A row with a gap in one column still counts for the other columns.",
        "only the first gap": "Only one gap of each column was filled.",
    },
)


def both_gapped(random: RandomState, n: int, m: int, d: int, unit: float = 1.0) -> Values:
    return {
        "X_train": with_gaps(random, table(random, n, d, unit)),
        "X_test": with_gaps(random, table(random, m, d, unit)),
    }


def ordinary(random: RandomState) -> Cases:
    yield {"X_train": np.array([[1.0], [nan], [2.0], [9.0]]), "X_test": np.array([[nan], [10.0]])}
    for n, m, d in [(6, 4, 2), (12, 6, 4), (5, 5, 5), (4, 7, 6), (8, 3, 1)]:
        yield both_gapped(random, n, m, d)


for promise, result in [
    ("The training set's gaps must get their column's mean.", "X_train_filled"),
    ("The test set's gaps must be filled from the training set.", "X_test_filled"),
]:
    exercise.check(promise, only=(result,))(ordinary)


@exercise.check("Gaps may be in one set only, or in neither. A 0 is no gap.")
def uneven_gaps(random: RandomState) -> Cases:
    yield {"X_train": np.array([[1, 2, nan], [3, 4, 5]]), "X_test": np.array([[nan, 0, 3]])}
    yield {
        "X_train": np.array([[0, 2], [nan, 0], [6, nan]]),
        "X_test": np.array([[0, nan], [nan, 0]]),
    }
    yield both_gapped(random, 5, 3, 3) | {"X_train": table(random, 5, 3)}
    yield both_gapped(random, 5, 3, 3) | {"X_test": table(random, 1, 3)}
    yield {"X_train": table(random, 1, 2), "X_test": np.full((2, 2), nan)}
    yield {"X_train": table(random, 3, 2), "X_test": table(random, 2, 2)}
    empty_row = np.vstack([table(random, 3, 2), [nan, nan]])
    yield {"X_train": empty_row, "X_test": np.array([[nan, nan], [0.0, 0.0]])}


@exercise.check("Integer arrays, and tiny or huge units, must work too.", mistake="units")
def other_numbers(random: RandomState) -> Cases:
    yield both_gapped(random, 4, 3, 2) | {"X_train": whole_numbers(random, 4, 2)}
    yield both_gapped(random, 5, 3, 2) | {"X_test": whole_numbers(random, 3, 2)}
    yield both_gapped(random, 6, 3, 2, TINY)
    yield both_gapped(random, 6, 3, 2, HUGE)


@exercise.check(
    "The results must be copies, and the arguments must keep their gaps.",
    only=("X_train_filled",),
    keeps_arguments=True,
    new_arrays=True,
)
def untouched(random: RandomState) -> Cases:
    yield both_gapped(random, 6, 3, 2)
    yield {"X_train": table(random, 3, 2), "X_test": table(random, 2, 2)}


def no_gap_left(results: Values, case: Case) -> None:
    for name, value in results.items():
        finite(name, as_numbers(name, value))


@exercise.check(
    "a column with no training value could be filled with 0.", judge=no_gap_left, optional=True
)
def empty_column(random: RandomState) -> Cases:
    yield {"X_train": np.array([[1.0, nan], [3.0, nan]]), "X_test": np.array([[2.0, nan]])}
