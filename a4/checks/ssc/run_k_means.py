import numpy as np
from numpy.random import RandomState

from a4kit.checks.compare import with_shape
from a4kit.exercise import Case, Cases, Exercise, Mismatch, Values

SETTLED = 0.02  # k-means may stop while one more step would still gain this share


def judge(results: Values, case: Case) -> None:
    """Accept any grouping at which k-means comes to rest, whatever its start was."""
    X, k = np.asarray(case.arguments["df"], dtype=float), case.arguments["n_clusters"]
    labels = with_shape("labels", results["labels"], (len(X),))
    used = np.unique(labels)
    if not np.array_equal(used, np.arange(k)):
        mistake = (
            "labels from 1" if np.array_equal(used, np.arange(1, k + 1)) else "number of groups"
        )
        shown = ", ".join(f"{label:g}" for label in used[:12])
        raise Mismatch(f"labels: expected each of 0 to {k - 1}, got {shown}", mistake)
    means = np.array([X[labels == label].mean(axis=0) for label in used])
    distances = np.sum((X[:, None] - means) ** 2, axis=2)
    own, nearest = distances[np.arange(len(X)), labels.astype(int)], distances.min(axis=1)
    if nearest.sum() < (1 - SETTLED) * own.sum():
        difference = (
            f"{np.sum(nearest < own)} rows lie nearer to another group's mean than to their own"
        )
        raise Mismatch(difference, "not k-means of these rows")


exercise = Exercise(
    number=6,
    title="The segmentation",
    results={"run_k_means": ("labels",)},
    judge=judge,
    hints=(
        "scikit-learn's `KMeans` is imported for you. Which two of its settings does the "
        "docstring fix?",
        "A fitted model knows centres, distances and labels. Which of these has one entry per row?",
    ),
    mistakes={
        "labels from 1": "Number the groups from 0.",
        "number of groups": "The number of groups must follow n_clusters.",
        "not k-means of these rows": (
            "This is not where k-means ends on these rows. Were they rescaled or reordered first, "
            "or is it another method?"
        ),
        "centres for labels": "Return a label for each row, not centres or distances.",
        "data frame": "df may be an array or a DataFrame. `np.asarray` makes an array of either.",
    },
)


def blobs(random: RandomState, k: int, m: int) -> np.ndarray:
    centres = 10 * (np.eye(m)[np.arange(k) % m] * (1 + np.arange(k)[:, None] // m))
    return (
        centres[random.permutation(np.arange(7 * k) % k)] + random.normal(size=(7 * k, m))
    ).round(2)


def frame(X: np.ndarray) -> object:
    import pandas as pd  # slow to import, and only needed here

    return pd.DataFrame(X, columns=[f"v_{column}" for column in range(X.shape[1])])


@exercise.check("Every row must get the label of its group.")
def clear_groups(random: RandomState) -> Cases:
    for k, m in [(2, 2), (3, 3), (4, 3)]:
        yield {"df": blobs(random, k, m), "n_clusters": k}


@exercise.check("It must be k-means, on the rows as they are.", keeps_arguments=True)
def no_groups(random: RandomState) -> Cases:
    # Without real groups, only k-means itself ends where k-means ends.
    yield {"df": random.uniform(size=(60, 2)) * [30, 1] + 2, "n_clusters": 4}
    yield {"df": random.normal(size=(150, 2)), "n_clusters": 5}
    yield {"df": random.uniform(size=(200, 3)), "n_clusters": 4}
    yield {"df": random.uniform(size=(60, 4)) * [1, 1, 1, 9], "n_clusters": 2}


@exercise.check("A DataFrame must work too.", keeps_arguments=True, mistake="data frame")
def data_frame(random: RandomState) -> Cases:
    yield {"df": frame(blobs(random, 3, 3)), "n_clusters": 3}


@exercise.check("The same input must give the same labels.", repeatable=True)
def repeatable(random: RandomState) -> Cases:
    yield {"df": random.uniform(size=(120, 4)), "n_clusters": 9}
