"""What judges are made of. Each function raises `Mismatch` at the first difference."""

from typing import Any

import numpy as np

from a4kit.checks.arrays import as_numbers, differing, kind_of, same_numbers, with_shape
from a4kit.checks.values import Comparison
from a4kit.exercise import TOLERANCE, Case, Mismatch, Values

__all__ = ["as_numbers", "differing", "kind_of", "with_shape"]


def name_results(names: tuple[str, ...], value: Any) -> Values:
    """Pair what a function returned with the names in its docstring."""
    if len(names) == 1:
        return {names[0]: value}
    if not isinstance(value, list | tuple) or len(value) != len(names):
        wanted = f"{len(names)} results ({', '.join(names)})"
        raise Mismatch(f"expected {wanted}, got {kind_of(value)}", "number of results")
    return dict(zip(names, value, strict=True))


def same_value(
    name: str, value: Any, expected: Any, tolerance: float = TOLERANCE, margin: float = 0
) -> None:
    Comparison(tolerance, margin).same(name, value, expected)


def same_results(
    results: Values, case: Case, tolerance: float = TOLERANCE, margin: float = 0
) -> None:
    """The usual judge: every result equals the reference's."""
    for name, value in results.items():
        same_value(name, value, case.expected[name], tolerance, margin)


def same_array(name: str, value: Any, expected: Any, tolerance: float = TOLERANCE) -> None:
    """For floats that are all in one unit: each may be off by a share of the largest."""
    wanted = np.asarray(expected, dtype=float)
    largest = np.fmax.reduce(abs(wanted), axis=None, initial=0)  # fmax passes over gaps
    same_numbers(name, value, wanted, tolerance, margin=tolerance * largest)


def same_arrays(results: Values, case: Case) -> None:
    """A judge that takes `same_array` for every result."""
    for name, value in results.items():
        same_array(name, value, case.expected[name])


def finite(name: str, array: np.ndarray) -> np.ndarray:
    if not np.isfinite(array).all():
        raise Mismatch(f"{name} holds NaN or infinity", "not a number")
    return array


def orthonormal_columns(name: str, value: Any, shape: tuple[int, ...]) -> np.ndarray:
    got = finite(name, with_shape(name, value, shape))
    inner = got.T @ got
    lengths = np.sqrt(np.diag(inner))
    if np.abs(lengths - 1).max() > 1e-4:
        column = np.abs(lengths - 1).argmax()
        difference = f"{name}: column {column} has length {lengths[column]:.4g}, not 1"
        raise Mismatch(difference, "not of length 1")
    if np.abs(inner - np.diag(lengths**2)).max() > 1e-4:
        raise Mismatch(f"{name}: the columns are not at right angles", "not orthogonal")
    return got
