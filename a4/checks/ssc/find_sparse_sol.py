import numpy as np
from numpy.random import RandomState

from a4.checks.ssc._program import DEFAULT_PENALTY, judge_representation, outlying, points
from a4kit.checks.compare import as_numbers, finite, with_shape
from a4kit.exercise import Case, Cases, Exercise, Values


def judge(results: Values, case: Case) -> None:
    Y, i, N = (case.arguments[name] for name in ("Y", "i", "N"))
    c = as_numbers("c", results["c"])
    # A flat vector is a mistake, but one that only `as_column` charges for.
    c = finite("c", with_shape("c", c[:, None] if c.ndim == 1 else c, (N - 1, 1))).ravel()
    penalty = case.arguments.get("penalty", DEFAULT_PENALTY)
    judge_representation(
        c, np.ravel(case.expected["c"]), Y[:, i], Y[:, np.arange(N) != i], penalty, title="c"
    )


def as_column(results: Values, case: Case) -> None:
    with_shape("c", results["c"], (case.arguments["N"] - 1, 1))
    judge(results, case)


exercise = Exercise(
    number=1,
    title="One point's sparse representation",
    results={"find_sparse_sol": ("c",)},
    judge=judge,
    hints=(
        "Start with NumPy: which column is the point, and which (D, N - 1) array holds the others?",
        "cvxpy needs a variable, an objective and a list of constraints. Where is the answer after "
        "solving: in the problem, or in the variable?",
        "A (D,) array minus a (D, 1) expression broadcasts to (D, D). Do your shapes agree?",
    ),
    mistakes={
        "constraint missing": (
            "The coefficients must sum to 1. Did the constraint reach the problem?"
        ),
        "error not squared": "This minimises the length of the error, not its square.",
        "error weighted": (
            "The error has a factor in front, such as a half or a mean. Ours has none."
        ),
        "penalty ignored": "The penalty that was passed in is not the one that was used.",
        "penalty on the error": "The penalty weighs the error here. It belongs to the ℓ1 norm.",
        "wrong norm for c": "This penalises another norm of c. Which one makes coefficients zero?",
        "no sparsity term": "Nothing penalises the size of the coefficients.",
        "negative coefficients barred": (
            "Coefficients may be negative: a point can lie beyond the others."
        ),
        "point represents itself": (
            "The point itself is among the others, or the wrong one was left out."
        ),
        "residual broadcast": (
            "A flat y minus a column broadcasts to a matrix. Give both one shape."
        ),
        "data rescaled": "The points were normalised or centred by feature. Use Y as it is.",
        "twin left out": "Leave point i out by its position: another point may equal it.",
        "others out of order": "The other points must keep their order.",
    },
)


@exercise.check("The coefficients must sum to 1 and reach the least cost.")
def minimum(random: RandomState) -> Cases:
    yield {"Y": outlying(random, 2, 5, 2), "i": 2, "N": 5}
    yield {"Y": outlying(random, 5, 9, 3), "i": 3, "N": 9}
    yield {"Y": points(random, 7, 5), "i": 1, "N": 5}


@exercise.check("The first point, the last one, a point with a twin, and integers must work.")
def ends(random: RandomState) -> Cases:
    yield {"Y": outlying(random, 4, 4, 0), "i": 0, "N": 4}
    yield {"Y": outlying(random, 3, 6, 5).astype(int), "i": 5, "N": 6}
    yield {"Y": points(random, 3, 4)[:, [0, 1, 2, 1, 3]], "i": 1, "N": 5}


@exercise.check("The penalty must be the one that is passed in.", mistake="penalty ignored")
def penalties(random: RandomState) -> Cases:
    same_data = {"Y": outlying(random, 4, 7, 1), "i": 1, "N": 7}
    yield same_data | {"penalty": 25.0}
    yield same_data | {"penalty": 0.2}
    yield {"Y": outlying(random, 3, 6, 2), "i": 2, "N": 6, "penalty": 8.0}


@exercise.check(
    "The result must be a column, and Y must stay as it was.", judge=as_column, keeps_arguments=True
)
def column(random: RandomState) -> Cases:
    yield {"Y": outlying(random, 2, 4, 1), "i": 1, "N": 4}
