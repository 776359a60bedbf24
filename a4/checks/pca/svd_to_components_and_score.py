import numpy as np
from numpy.random import RandomState

from a4.checks.draw import orthonormal
from a4kit.checks.compare import differing, same_array, with_shape
from a4kit.exercise import Case, Cases, Exercise, Mismatch, Values


def judge(results: Values, case: Case) -> None:
    """Compare up to the signs that the student's components happen to have."""
    wanted = np.array(case.expected["components"])
    components = with_shape("components", results["components"], wanted.shape)
    if not differing(components @ components.T, np.eye(len(wanted))).any():
        free = case.arguments["Sigma_elements"][: len(wanted)] == 0
        wanted[free] = components[free]  # with no variance left, any further direction will do
    signs = np.where(np.sum(components * wanted, axis=1) < 0, -1, 1)
    same_array("components", components, wanted * signs[:, None])
    if "score" in results:
        wanted = np.asarray(case.expected["score"]) * signs
        score = with_shape("score", results["score"], wanted.shape)
        flipped = differing(score, wanted).any(axis=0)
        if flipped.any() and not differing(np.where(flipped, -score, score), wanted).any():
            difference = f"score: column {flipped.argmax()} has the wrong sign for its component"
            raise Mismatch(difference, "one sign flipped")
        same_array("score", score, wanted)


exercise = Exercise(
    number=2,
    title="From an SVD to components and scores",
    results={"svd_to_components_and_score": ("components", "score")},
    judge=judge,
    hints=(
        "The data equals U Σ Vᵀ, and should be close to score @ components. Which of the three "
        "factors has d columns, like the components?",
        "Components have length 1, so where must the singular values go?",
        "Write down the shapes (k, d) and (n, k). Which rows or columns do you keep of each "
        "factor?",
    ),
    mistakes={
        "one sign flipped": "A component may change sign, but only together with its scores.",
        "columns of V_transpose": "These are columns of V_transpose. Its rows are the directions.",
        "singular values left out": "These are plain columns of U. What sets their size?",
        "singular values in components": (
            "The singular values went into the components, which must have length 1."
        ),
        "singular values squared": "The singular values were squared, which gives variances.",
        "one singular value for all": "Each column of scores has a singular value of its own.",
        "least important components": (
            "These are the last components. The important ones come first."
        ),
        "k ignored": "The number of components does not follow k.",
        "k off by one": "This is one component too many or too few. Where does a slice stop?",
        "tall data assumed": (
            "With fewer rows than columns there are only n singular values, not d."
        ),
    },
)


def decomposition(random: RandomState, n: int, d: int, k: int) -> Values:
    """The SVD of a centred (n, d) matrix, which has rank n - 1 at most."""
    r, rank = min(n, d), min(n - 1, d)
    U = np.column_stack(
        [orthonormal(random, n, rank, centred=True), np.full((n, r - rank), n**-0.5)]
    )
    values = np.cumsum(random.uniform(0.6, 2, rank))[::-1].round(2) + 0.5
    return {
        "U": U,
        "Sigma_elements": np.pad(values, (0, r - rank)),
        "V_transpose": orthonormal(random, d, r).T.copy(),
        "k": k,
    }


def ordinary(random: RandomState) -> Cases:
    for n, d, k in [(4, 3, 2), (6, 4, 2), (20, 5, 3), (9, 6, 4)]:
        yield decomposition(random, n, d, k)


exercise.check("The components must be the k most important directions.", only=("components",))(
    ordinary
)
exercise.check("The scores must be the coordinates along those components.")(ordinary)


@exercise.check("Every k from 1 to d must work.")
def every_k(random: RandomState) -> Cases:
    for n, d in [(3, 2), (7, 4), (4, 1)]:
        same_data = decomposition(random, n, d, k=1)
        yield from (same_data | {"k": k} for k in sorted({1, d}))


@exercise.check("Data with no more rows than columns must work.", mistake="tall data assumed")
def wide(random: RandomState) -> Cases:
    for n, d, k in [(3, 5, 2), (4, 4, 2), (2, 6, 1), (3, 4, 3)]:
        yield decomposition(random, n, d, k)


@exercise.check("The arguments must stay as they were.", keeps_arguments=True)
def untouched(random: RandomState) -> Cases:
    yield decomposition(random, 4, 3, 2)
    yield decomposition(random, 8, 5, 3)
