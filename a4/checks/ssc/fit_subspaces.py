from typing import Any

import numpy as np
from numpy.random import RandomState

from a4.checks.draw import TINY, centres, orthonormal
from a4kit.checks.compare import as_numbers, kind_of, orthonormal_columns, same_array
from a4kit.exercise import Case, Cases, Exercise, Mismatch, Values


def judge(results: Values, case: Case) -> None:
    if "dimensions" in results:
        same_array("dimensions", results["dimensions"], case.expected["dimensions"])
    for name, compare in (("bases", same_basis), ("offsets", same_array)):
        if name in results:
            wanted = case.expected[name]
            for label, value in enumerate(one_per_group(name, results[name], len(wanted))):
                compare(f"{name}[{label}]", value, wanted[label])


def same_basis(name: str, value: Any, expected: Any) -> None:
    """Accept any orthonormal basis of the space that the columns of `expected` span."""
    basis, wanted = as_numbers(name, value), np.asarray(expected)
    if basis.ndim == 2 and len(basis) == len(wanted) and basis.shape[1] > wanted.shape[1]:
        raise Mismatch(f"{name}: expected shape {wanted.shape}, got {basis.shape}", "basis not cut")
    basis = orthonormal_columns(name, basis, wanted.shape)
    angles = np.degrees(np.arccos(np.linalg.norm(wanted.T @ basis, axis=0).clip(max=1)))
    if angles.max() > 0.1:
        mistake = "least important directions" if angles.min() > 89.9 else None
        difference = f"{name}: column {angles.argmax()} is {angles.max():.3g}° off the right space"
        raise Mismatch(difference, mistake)


def one_per_group(name: str, value: Any, count: int) -> Any:
    is_sequence = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    if not is_sequence or len(value) != count:
        raise Mismatch(f"{name}: expected a list of length {count}, got {kind_of(value)}")
    return value


exercise = Exercise(
    number=8,
    title="Dimensions and bases",
    results={"fit_subspaces": ("dimensions", "bases", "offsets")},
    judge=judge,
    hints=(
        "This is a PCA of each group, without scaling. Which columns of Y belong to a group?",
        "With points in columns, which factor of the SVD has columns of length D?",
        "The variance along a direction goes with the square of its singular value. How many "
        "directions does the running total need?",
    ),
    mistakes={
        "not centred": "The directions were found without subtracting the group's mean first.",
        "mean of all points": "This is the mean of all points. Each group has its own.",
        "mean over the features": "This averages each point's features. Points are columns here.",
        "singular values not squared": "Shares of variance come from squared singular values.",
        "dimension off by one": (
            "This is off by one. Position 0 of the running total means dimension 1."
        ),
        "energy ignored": "The energy that was passed in is not the one that was used.",
        "rank for dimension": "This is the rank, which counts every bit of noise as a dimension.",
        "each share compared": "It is the running total that must reach `energy`, not each share.",
        "basis not cut": "The basis has more columns than the group has dimensions.",
        "right singular vectors": (
            "These vectors have an entry per point. A direction has one per feature."
        ),
        "least important directions": (
            "These directions hold the least variance. `eigh` sorts from low to high."
        ),
        "features rescaled": "The features were standardised, which tilts the subspace.",
        "groups in order of appearance": "List the groups by label, 0 first.",
    },
)


def union(
    random: RandomState, D: int, groups: list[tuple[int, list[float]]], unit: float = 1.0
) -> Values:
    """Groups of n points with exactly these spreads, so that no share is near a threshold."""
    parts = []
    for n, spreads in groups:
        inside = orthonormal(random, n, len(spreads), centred=True) * spreads * random.uniform(3, 9)
        parts.append(inside @ orthonormal(random, D, len(spreads)).T + centres(random, D))
    labels = np.repeat(np.arange(len(groups)), [n for n, _ in groups])
    order = np.append(len(labels) - 1, random.permutation(len(labels) - 1))  # the last label first
    return {"Y": np.vstack(parts)[order].T * unit, "labels": labels[order]}


def ordinary(random: RandomState) -> Cases:
    yield union(random, 3, [(3, [1]), (4, [1, 0.6])])
    yield union(random, 5, [(9, [1, 0.5, 0.05, 0.03]), (7, [1, 0.04]), (8, [1, 0.8, 0.4, 0.06])])
    yield union(random, 4, [(8, [1, 0.7, 0.06]), (6, [1, 0.3, 0.16, 0.02])])
    yield union(random, 6, [(9, [1, 0.098, 0.09, 0.08, 0.07]), (5, [1, 0.9, 0.01])])
    along_an_axis = orthonormal(random, 5, 2, centred=True) * [9, 0.2] + centres(random, 2)
    yield {"Y": along_an_axis.T, "labels": np.zeros(5, dtype=int)}


exercise.check("Each offset must be its group's mean.", only=("offsets",))(ordinary)
exercise.check("Each dimension must be the fewest directions that hold 99%.", only=("dimensions",))(
    ordinary
)
exercise.check("Each basis must be orthonormal, and span those directions.", only=("bases",))(
    ordinary
)


@exercise.check("The energy must be the one that is passed in.", mistake="energy ignored")
def energies(random: RandomState) -> Cases:
    same_data = union(random, 5, [(8, [1, 0.5, 0.3, 0.05]), (6, [1, 0.2])])
    for energy in (0.5, 0.9, 0.9999):  # the running shares are 0.74, 0.93, 0.998 and 1
        yield same_data | {"energy": energy}


@exercise.check(
    "One group, tiny groups, integers and tiny units must work, and Y must stay as it was.",
    keeps_arguments=True,
)
def extremes(random: RandomState) -> Cases:
    yield union(random, 2, [(6, [1, 0.7])])
    yield union(random, 6, [(2, [1]), (3, [1, 0.5])])
    yield union(random, 3, [(5, [1, 0.5]), (4, [1])], TINY)
    line = np.outer(random.choice([-3, -1, 1, 2, 5], 3), [0, 1, 3]) + random.randint(0, 9, (3, 1))
    yield {"Y": line, "labels": np.zeros(3, dtype=int)}
