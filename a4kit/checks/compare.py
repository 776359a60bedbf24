"""Compare a result with what is expected: first its type, then its shape, then its values."""

from typing import Any

import numpy as np

from a4kit.exercise import Case, Mismatch, Values

TOLERANCE = 1e-5  # as a share of the largest expected value, so that units do not matter


def kind_of(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of length {len(value)}"
    return f"a value of type {getattr(value, 'type_name', type(value).__name__)}"


def name_results(names: tuple[str, ...], value: Any) -> Values:
    """Pair what a function returned with the names in its docstring."""
    if value is None:
        raise Mismatch("the function returned None", "nothing returned")
    if len(names) == 1:
        return {names[0]: value}
    if not isinstance(value, list | tuple) or len(value) != len(names):
        wanted = f"{len(names)} results ({', '.join(names)})"
        raise Mismatch(f"expected {wanted}, got {kind_of(value)}", "number of results")
    return dict(zip(names, value, strict=True))


def as_numbers(name: str, value: Any) -> np.ndarray:
    """Read `value` as an array of floats. Lists of numbers will do."""
    try:
        array = np.asarray(value)
    except (ValueError, OverflowError):
        array = np.array(None)
    if array.dtype.kind == "c":
        raise Mismatch(f"{name}: expected real numbers, got complex ones", "complex numbers")
    if array.dtype.kind not in "biuf":
        raise Mismatch(f"{name}: expected numbers, got {kind_of(value)}", "not an array")
    return array.astype(float, copy=False)


def with_shape(name: str, value: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Read `value` as an array of exactly this shape. Nothing is broadcast."""
    array = as_numbers(name, value)
    if array.shape == shape:
        return array
    mistake = None
    if array.ndim == len(shape) == 2 and array.shape == shape[::-1]:
        mistake = "transposed"
    elif array.squeeze().shape == tuple(length for length in shape if length != 1):
        mistake = "lost axis" if array.ndim < len(shape) else "extra axis"
    raise Mismatch(f"{name}: expected shape {shape}, got {array.shape}", mistake)


def finite(name: str, array: np.ndarray) -> np.ndarray:
    if not np.isfinite(array).all():
        raise Mismatch(f"{name} holds NaN or infinity", "not a number")
    return array


def same_array(name: str, value: Any, expected: Any, tolerance: float = TOLERANCE) -> None:
    wanted = np.asarray(expected, dtype=float)
    got = with_shape(name, value, wanted.shape)
    if got.tobytes() == wanted.tobytes():  # as with most right answers, and far quicker
        return
    wrong = differing(got, wanted, tolerance)
    if wrong.any():
        index = tuple(np.argwhere(wrong)[0].tolist())
        place = f"{name}{list(index) if index else ''}"
        difference = f"{place}: expected {wanted[index]:.7g}, got {got[index]:.7g}"
        mistake = _pattern(got, wanted) if np.isfinite(got[index]) else "not a number"
        raise Mismatch(difference, mistake, (got, wanted))


def _pattern(got: np.ndarray, wanted: np.ndarray) -> str | None:
    """Name a way in which the right values have been spoilt afterwards, if there is one."""
    if wanted.size < 4:
        return None  # so few values fit a pattern by chance
    if got.T.shape == wanted.shape and not differing(got.T, wanted).any():
        return "transposed"
    if not differing(np.sort(got, axis=None), np.sort(wanted, axis=None)).any():
        return "order of values"
    if any(not differing(got, wanted.round(digits), 1e-9).any() for digits in range(1, 6)):
        return "rounded"
    factor = np.sum(got * wanted) / np.sum(wanted**2)
    return "constant factor" if factor and not differing(got, factor * wanted).any() else None


def differing(got: np.ndarray, wanted: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
    """Mark the entries that differ. A gap equals a gap."""
    scale = np.fmax.reduce(abs(wanted), axis=None, initial=0) or 1.0  # fmax passes over gaps
    return ~((abs(got - wanted) <= tolerance * scale) | (np.isnan(got) & np.isnan(wanted)))


def same_results(results: Values, case: Case) -> None:
    """The usual judge: every result equals the reference's."""
    for name, value in results.items():
        same_array(name, value, case.expected[name])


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
