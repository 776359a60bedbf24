import numpy as np
from numpy.random import RandomState

from a4.checks.ssc._program import DEFAULT_PENALTY, SLACK, judge_representation, outlying
from a4kit.checks.compare import finite, with_shape
from a4kit.exercise import Case, Cases, Exercise, Mismatch, Values


def judge(results: Values, case: Case) -> None:
    Y, best = case.arguments["Y"], np.asarray(case.expected["C"])
    C = finite("C", with_shape("C", results["C"], best.shape))
    penalty = case.arguments.get("penalty", DEFAULT_PENALTY)
    for i in range(len(C)):
        if abs(C[i, i]) > SLACK:
            raise Mismatch(
                f"C[{i}, {i}]: expected 0, got {C[i, i]:.4g}", "diagonal not zero", (C, best)
            )
    try:
        for i in range(len(C)):
            judge_representation(C[:, i], best[:, i], Y[:, i], Y, penalty, title=f"column {i} of C")
    except Mismatch as mismatch:
        raise Mismatch(str(mismatch), arrays=(C, best)) from None


exercise = Exercise(
    number=2,
    title="The coefficient matrix",
    results={"coefficient_matrix": ("C",)},
    judge=judge,
    hints=(
        "Exercise 1 gives N - 1 numbers for point i, and a column has N. Which one is missing?",
        "The coefficients before position i keep their row. Where do those from i onwards go?",
    ),
    mistakes={
        "diagonal not zero": (
            "A point may not represent itself. Where does the zero go in column i?"
        ),
        "rows for columns": "Point i's coefficients are in row i. They belong in column i.",
        "zero not inserted": "Each column lacks the zero that stands for the point itself.",
        "coefficients overwritten": (
            "Setting the diagonal to 0 afterwards erases a real coefficient."
        ),
        "penalty not passed on": "The penalty does not reach `find_sparse_sol`.",
        "a point skipped": "One point has no coefficients. Where does your loop start and stop?",
        "features counted as points": (
            "The points are the columns of Y. Which entry of Y.shape is N?"
        ),
        "signs dropped": "C keeps its signs. Sizes only come in with the affinity.",
    },
)


@exercise.check("Column i must represent point i, with a zero on the diagonal.")
def columns(random: RandomState) -> Cases:
    yield {"Y": outlying(random, 2, 4, 0)}
    yield {"Y": outlying(random, 3, 6, 5)}


@exercise.check("The penalty must be the one that is passed in.", mistake="penalty not passed on")
def penalties(random: RandomState) -> Cases:
    Y = outlying(random, 3, 4, 1)
    for penalty in (30.0, 0.5):
        yield {"Y": Y, "penalty": penalty}


@exercise.check("Integers and more features than points must work.")
def other_data(random: RandomState) -> Cases:
    yield {"Y": outlying(random, 2, 3, 2).astype(int)}
    yield {"Y": outlying(random, 5, 3, 2)}


@exercise.check("Y must stay as it was.", keeps_arguments=True)
def untouched(random: RandomState) -> Cases:
    yield {"Y": outlying(random, 2, 3, 1)}
