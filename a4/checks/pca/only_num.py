import numpy as np
from numpy.random import RandomState

from a4.checks.draw import TINY, table, whole_numbers, with_categories, with_gaps
from a4kit.checks.compare import same_arrays
from a4kit.exercise import Cases, Exercise

exercise = Exercise(
    number=5,
    title="Keep the numerical columns",
    results={"only_num": ("X_num",)},
    judge=same_arrays,
    hints=(
        "Which column numbers do you want to keep? Can you list them, given the ones to drop?",
        "Dropping columns one at a time shifts the later ones. Can you do it in a single step?",
    ),
    mistakes={
        "categorical columns kept": "These are the categorical columns. You need all the others.",
        "rows dropped": "Rows were dropped instead of columns. Which axis is which?",
        "leading columns assumed": (
            "Here the categorical columns can be anywhere, not just in front."
        ),
        "columns shifted": "Dropping one column renumbers all later ones, so the next drop misses.",
        "only one column dropped": "non_num_idx can hold several columns.",
        "column order lost": "The remaining columns must keep their order. A set has none.",
        "guessed from the values": "Only non_num_idx says which columns are categorical.",
        "empty list": "non_num_idx may be empty, and then every column stays.",
        "values changed": "The values must come through unchanged, gaps and all.",
    },
)


@exercise.check("Categorical columns at the front must be dropped.")
def leading(random: RandomState) -> Cases:
    for n, c, d in [(2, 1, 2), (4, 2, 3), (5, 3, 2)]:
        yield {"X": with_categories(random, table(random, n, d), c), "non_num_idx": list(range(c))}


@exercise.check("They may be anywhere, and listed in any order.")
def anywhere(random: RandomState) -> Cases:
    yield {"X": np.array([[-1, 0, 1, 2], [-3, 1, 4, 5]]), "non_num_idx": [1]}
    for columns in ([3, 0], [1, 3], [2, 4, 0]):
        yield {"X": table(random, 5, 5), "non_num_idx": columns}
    # A set of few but large numbers does not come out sorted.
    yield {"X": table(random, 2, 10), "non_num_idx": [0, 6, 2, 3, 4, 5, 9]}
    yield {"X": table(random, 2, 34), "non_num_idx": [i for i in range(34) if i not in (3, 17, 32)]}
    yield {"X": table(random, 3, 12), "non_num_idx": random.permutation(12)[:5].tolist()}


@exercise.check(
    "No categorical column, one row and one remaining column must work.", mistake="empty list"
)
def extremes(random: RandomState) -> Cases:
    yield {"X": table(random, 2, 3), "non_num_idx": []}
    yield {"X": table(random, 1, 4), "non_num_idx": [0]}
    yield {"X": table(random, 3, 3), "non_num_idx": [0, 1]}


@exercise.check("Gaps, whole numbers and tiny values must come through.", mistake="values changed")
def values(random: RandomState) -> Cases:
    gapped = with_gaps(random, table(random, 4, 2))
    yield {"X": with_categories(random, gapped, 1), "non_num_idx": [0]}
    yield {"X": whole_numbers(random, 3, 4), "non_num_idx": [0]}
    yield {"X": with_categories(random, table(random, 3, 2, TINY), 1), "non_num_idx": [0]}
    twins = np.repeat(table(random, 3, 2), 2, axis=1)
    yield {"X": np.column_stack([twins, np.zeros(3)]), "non_num_idx": [0]}


@exercise.check(
    "The result must be a copy, and the arguments must stay as they were.",
    keeps_arguments=True,
    new_arrays=True,
)
def untouched(random: RandomState) -> Cases:
    for columns in ([0], [0, 1], [1, 0], []):
        yield {"X": table(random, 3, 4), "non_num_idx": columns}
