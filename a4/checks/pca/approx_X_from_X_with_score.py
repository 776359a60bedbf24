import numpy as np
from numpy.random import RandomState

from a4.checks.draw import HUGE, TINY, centres, orthonormal, spreads, with_categories
from a4kit.checks.compare import same_array, same_arrays
from a4kit.exercise import Case, Cases, Exercise, Values


def judge(results: Values, case: Case) -> None:
    """Compare the two blocks apart as well, since their units may differ widely."""
    same_arrays(results, case)
    got, wanted = np.asarray(results["X_approx"]), np.asarray(case.expected["X_approx"])
    c = len(case.arguments["non_num_idx"])
    same_array("the categorical columns", got[:, :c], wanted[:, :c])
    same_array("the features", got[:, c:], wanted[:, c:])


exercise = Exercise(
    number=8,
    title="Rebuild the features",
    results={"approx_X_from_X_with_score": ("X_approx",)},
    judge=judge,
    hints=(
        "Walk back through `preprocess`: which steps turned features into scores, and in what "
        "order?",
        "Scores times components gives features. On which scale are those?",
        "Exercises 1, 5 and 6 can each do one step for you.",
    ),
    mistakes={
        "still normalised": "The features are rebuilt, but still on the normalised scale.",
        "half unnormalised": "Only one of the centring and the scaling is undone.",
        "undone in the same order": "The mean was added before scaling back. Which step came last?",
        "centre and deviation swapped": "orig_center and orig_std have changed places.",
        "training scores used": (
            'These are the rows of pca_dict["score"], on which the PCA was done. The scores that '
            "you need are in X_with_score."
        ),
        "categorical columns lost": "The categorical columns are missing.",
        "categorical columns last": (
            "The categorical columns must come first, as in the original data."
        ),
        "categories taken for scores": "The scores are in the columns that are not in non_num_idx.",
        "fixed number of categories": "The number of categorical columns must follow non_num_idx.",
        "components transposed": (
            "Each row of the components is a direction, to be weighted by a score."
        ),
        "empty list": "non_num_idx may be empty.",
    },
)


def scored(random: RandomState, m: int, c: int, d: int, k: int, unit: float = 1.0) -> Values:
    shares = np.sort(random.uniform(1, 5, d))[::-1]
    pca_dict = {
        "orig_center": centres(random, d, unit),
        "orig_std": spreads(random, d, unit),
        "components": orthonormal(random, d, k).T.copy(),
        "score": random.normal(size=(4, k)).round(1),
        "R_squared": shares / shares.sum(),
    }
    return {
        "X_with_score": with_categories(random, random.normal(size=(m, k)).round(1) + 0.05, c),
        "pca_dict": pca_dict,
        "non_num_idx": list(range(c)),
    }


@exercise.check("The categorical columns must be followed by the features, in their own units.")
def ordinary(random: RandomState) -> Cases:
    for m, c, d, k in [(4, 1, 2, 1), (4, 1, 3, 2), (4, 2, 4, 2), (6, 3, 5, 3)]:
        yield scored(random, m, c, d, k)


@exercise.check("Data with no categorical column must work.", mistake="empty list")
def numerical(random: RandomState) -> Cases:
    for m, d, k in [(4, 2, 1), (7, 5, 3)]:
        yield scored(random, m, 0, d, k)


@exercise.check("A single row and k = d must work.")
def extremes(random: RandomState) -> Cases:
    for m, c, d, k in [(1, 1, 2, 1), (3, 2, 3, 3), (5, 1, 4, 4), (2, 1, 1, 1)]:
        yield scored(random, m, c, d, k)


@exercise.check("Integer arrays, and tiny or huge units, must work too.", mistake="units")
def other_numbers(random: RandomState) -> Cases:
    for k in (2, 3):
        yield scored(random, 2, 1, 3, k) | {"X_with_score": random.randint(1, 5, (2, 1 + k))}
    yield scored(random, 2, 1, 3, 2, TINY)
    yield scored(random, 2, 1, 3, 2, HUGE)


@exercise.check("The arguments must stay as they were.", keeps_arguments=True, new_arrays=True)
def untouched(random: RandomState) -> Cases:
    yield scored(random, 3, 1, 3, 2)
    yield scored(random, 3, 2, 2, 2)
