import numpy as np
from numpy.random import RandomState

from a4.checks.draw import HUGE, TINY, centres, orthonormal, spreads, table, whole_numbers
from a4kit.checks.compare import same_arrays
from a4kit.exercise import Cases, Exercise, Values

exercise = Exercise(
    number=3,
    title="Score new data",
    results={"score_new_data": ("score",)},
    judge=same_arrays,
    hints=(
        "The components were found on normalised data. Whose mean and deviation put the new rows "
        "on that same scale?",
        "A row's coordinate along a direction of length 1 is their dot product.",
        "You have an (m, d) and a (k, d) array, and need (m, k). Which product has that shape?",
    ),
    mistakes={
        "new data's own statistics": (
            "new_X was normalised with its own statistics. The components only make sense on the "
            "scale of the data that they came from."
        ),
        "not normalised": "The rows were projected as they are. What has to happen first?",
        "not scaled": "The rows are centred, but not divided by orig_std.",
        "not centred": "The rows are scaled, but orig_center was not subtracted.",
        "scaled before centring": (
            "The scaling came before the centring. Are some brackets missing?"
        ),
        "unnormalised instead": "This undoes a normalisation, where it should apply one.",
        "reconstruction for score": "These are the rebuilt rows. Stop at their coordinates.",
        "components not transposed": "The components are the rows of that array, not its columns.",
    },
)


def new_data(random: RandomState, m: int, d: int, k: int, unit: float = 1.0) -> Values:
    return {
        "new_X": table(random, m, d, unit),
        "orig_center": centres(random, d, unit),
        "orig_std": spreads(random, d, unit),
        "components": orthonormal(random, d, k).T.copy(),
    }


@exercise.check("New rows must be normalised like the old ones, then scored.")
def ordinary(random: RandomState) -> Cases:
    for m, d, k in [(2, 3, 2), (6, 4, 2), (4, 4, 3), (12, 6, 3)]:
        yield new_data(random, m, d, k)


@exercise.check("A single row, k = 1 and k = d must work.")
def extremes(random: RandomState) -> Cases:
    for m, d, k in [(1, 3, 2), (3, 2, 1), (4, 3, 3), (5, 4, 4), (1, 4, 1), (3, 1, 1)]:
        yield new_data(random, m, d, k)


@exercise.check("The means and deviations may be lists, and new_X may hold integers.")
def lists_and_integers(random: RandomState) -> Cases:
    yield new_data(random, 2, 4, 2) | {
        "orig_center": [1.42, 2.42, 4, 4],
        "orig_std": [1.11, 1.66, 2, 3],
    }
    yield new_data(random, 3, 3, 2) | {"new_X": whole_numbers(random, 3, 3)}
    whole = {"orig_center": np.array([1, 2, 3]), "orig_std": np.array([2, 3, 7])}
    yield new_data(random, 3, 3, 2) | {"new_X": whole_numbers(random, 3, 3)} | whole


@exercise.check("Tiny and huge units must work.", mistake="units")
def units(random: RandomState) -> Cases:
    yield new_data(random, 3, 3, 2, TINY)
    yield new_data(random, 3, 3, 2, HUGE)


@exercise.check("The arguments must stay as they were.", keeps_arguments=True)
def untouched(random: RandomState) -> Cases:
    yield new_data(random, 2, 3, 2)
