"""Take a student's value in the form that the course's own code works with."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from a4kit.libraries import is_sparse, is_table
from a4kit.runner.worker.outcomes import Opaque


def holds(value: Any, is_wanted: Callable[[Any], bool]) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(holds(item, is_wanted) for item in value)
    return is_wanted(value)


def in_terms_of(model: Any, value: Any) -> Any:
    """Tables and sparse matrices in `value` count as arrays, unless `model` holds one too."""
    if not holds(value, _may_be_an_array):
        return value
    kept = [kind for kind in (is_table, is_sparse, _has_objects) if holds(model, kind)]
    return _as_arrays(value, kept)


def _may_be_an_array(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return _has_objects(value)
    return is_table(value) or is_sparse(value)


def _as_arrays(value: Any, kept: list[Any]) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_as_arrays(item, kept) for item in value)
    if isinstance(value, dict):
        return {key: _as_arrays(item, kept) for key, item in value.items()}
    if any(kind(value) for kind in kept):
        return value
    if is_sparse(value):  # a small reply must not grow without bounds
        is_small = math.prod(value.shape) <= 100 * (value.nnz + value.shape[0] + 100)
        return value.toarray() if is_small else Opaque("large sparse matrix")
    if is_table(value):
        value = value.to_numpy()
    if _has_objects(value) and all(isinstance(item, int | float) for item in value.flat):
        return np.array(value.tolist())
    return value


def _has_objects(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object
