import numpy as np
from numpy.random import RandomState

from a4.checks.draw import with_categories, with_gaps
from a4kit.checks.compare import same_arrays
from a4kit.exercise import Cases, Exercise, Values

exercise = Exercise(
    number=7,
    title="Repeated cross-validation",
    results={"repeated_cross_validation": ("accuracies",)},
    jumps=True,
    judge=same_arrays,
    hints=(
        "There is one accuracy for each repeat and fold. Which two loops fill that table, and in "
        "which of them are the folds made?",
        "What does `get_fold` return, and what does `preprocess` return? Mind the order of both.",
        "Imputing and PCA learn from data too. Which rows may they see, for fold j?",
    ),
    mistakes={
        "imputed before splitting": (
            "The gaps were filled before the split, so test rows helped to set the means. That is "
            "a leak: all that is learnt must be learnt from the training fold."
        ),
        "preprocessed before splitting": (
            "The preprocessing saw all rows before the split. That is a leak: it belongs inside "
            "the loop over the folds."
        ),
        "test set preprocessed alone": (
            "The test fold was preprocessed by itself. It needs the training fold's means and PCA."
        ),
        "same folds every repeat": (
            "All repeats use the same folds. Which seed belongs to repeat i?"
        ),
        "wrong seed for folds": "The folds have another seed. Repeats count from 0.",
        "other splitter": "These are not the folds that `NFolds` makes.",
        "n_folds not passed on": "`NFolds` was left at its default number of folds.",
        "same fold every time": "Each repeat tests one fold over and over. Is that an i, or a j?",
        "training accuracy": "This is the accuracy on the training set, which the model has seen.",
        "pca_k not passed on": "The result does not depend on pca_k.",
        "categories not passed on": "The categorical columns went into the PCA.",
        "preprocessing unused": "The model got the raw data. `preprocess` returns copies.",
        "averaged too early": "Return the accuracy of every fold, not their mean.",
        "uneven folds": "Folds differ in size. Divide by the size of this very test fold.",
        "percent": "These are percentages. An accuracy lies between 0 and 1.",
        "error for accuracy": "This is the share of mistakes, not of right answers.",
        "other score": "This is another score than the plain share of right answers.",
        "labels taken for 0 and 1": "The labels can be any numbers. Count where they are equal.",
        "table filled sideways": "Each row of the result is a repeat, and each column a fold.",
        "other model": "This is not the default `SVC`.",
        "sets swapped": "The model was trained on the test fold.",
    },
)


def task(
    random: RandomState, repeats: int, folds: int, c: int, pca_k: int, gaps: bool, classes: int = 2
) -> Values:
    """A hard little problem with long tails, on which every slip changes some predictions."""
    n, d = 59, 5
    y = random.permutation(np.arange(n) % 9 % classes)  # no class is a safe bet
    signal = random.normal(size=(classes, d))[y] * 0.5 + random.normal(size=(n, d))
    X = (np.exp(signal) * random.uniform(0.5, 3, d)).round(2)
    return {
        "X": with_categories(random, with_gaps(random, X, 0.4) if gaps else X, c),
        "y": y if classes == 2 else 3 * y + 1,
        "n_repeats": repeats,
        "n_folds": folds,
        "non_num_idx": list(range(c)),
        "pca_k": pca_k,
    }


# Every fold trains a model, which is most of the time that grading takes. So each case varies
# several things at once.


@exercise.check("Entry [i, j] must be the test accuracy of repeat i, fold j.")
def plain(random: RandomState) -> Cases:
    arguments = task(random, 2, 3, c=0, pca_k=False, gaps=False)
    del arguments["pca_k"]
    yield arguments


@exercise.check("With pca_k, the model must get that many scores, learnt from the training fold.")
def with_scores(random: RandomState) -> Cases:
    same_data = task(random, 1, 2, c=2, pca_k=2, gaps=False)
    yield same_data
    yield same_data | {"pca_k": 4}


@exercise.check("Gaps must be filled from the training fold alone.")
def with_missing_values(random: RandomState) -> Cases:
    yield task(random, 3, 2, c=1, pca_k=False, gaps=True)
    yield task(random, 1, 2, c=1, pca_k=3, gaps=True)


@exercise.check(
    "Any class labels and pca_k = 1 must work, and the arguments must stay as they were.",
    keeps_arguments=True,
)
def extremes(random: RandomState) -> Cases:
    yield task(random, 1, 4, c=0, pca_k=1, gaps=True, classes=3)
