import numpy as np
from numpy.random import RandomState

from a4.checks.draw import TINY
from a4kit.checks.compare import same_arrays
from a4kit.exercise import Cases, Exercise

exercise = Exercise(
    number=3,
    title="The affinity graph",
    results={"affinity_matrix": ("W",)},
    judge=same_arrays,
    hints=(
        "C[j, i] is what point i gives to point j. Where is what j gives to i?",
        "Coefficients of 0.5 and -0.5 both show that two points belong together. May they cancel?",
    ),
    mistakes={
        "signs kept": "Negative coefficients kept their sign, but a weight is a size.",
        "signs cancel": "The two coefficients were added first, so opposite signs cancel.",
        "not symmetric": "Only one of the two directions is counted.",
        "one-way links missed": "Two points are linked even if only one of them uses the other.",
        "averaged": "This is the mean of the two sizes. We use their sum.",
        "larger of the two": "This is the larger of the two sizes. We use their sum.",
        "product for sum": "The two directions were multiplied, not added.",
        "negative coefficients dropped": "Negative coefficients count too, by their size.",
        "columns rescaled": "The columns of C were rescaled. Use them as they are.",
    },
)


def coefficients(random: RandomState, N: int, signed: bool = True) -> np.ndarray:
    signs = random.choice([-1, 1], (N, N)) if signed else np.ones((N, N))
    signs[0, 1], signs[1, 0] = 1, -1 if signed else 1
    return random.uniform(0.1, 1.5, (N, N)).round(2) * signs * (1 - np.eye(N)) + 0.0


@exercise.check("A weight must add up both directions.")
def positive(random: RandomState) -> Cases:
    for N in (3, 6):
        yield {"C": coefficients(random, N, signed=False)}
    upper = np.triu(coefficients(random, 3, signed=False))
    yield from ({"C": C} for C in (upper, upper.T, np.maximum(upper, upper.T)))


@exercise.check("Negative coefficients must count by their size.")
def signed(random: RandomState) -> Cases:
    for N in (2, 4, 7):
        yield {"C": coefficients(random, N)}


@exercise.check("Sparse matrices, integers and tiny coefficients must work.", mistake="units")
def other_numbers(random: RandomState) -> Cases:
    yield {"C": coefficients(random, 5) * (random.uniform(size=(5, 5)) < 0.4)}
    yield {"C": (coefficients(random, 3) * 10).astype(int)}
    yield {"C": coefficients(random, 3) * TINY}


@exercise.check("C must stay as it was.", keeps_arguments=True)
def untouched(random: RandomState) -> Cases:
    yield {"C": coefficients(random, 3)}
