"""Compare numbers with those expected: first their type, then their shape, then their values."""

from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from a4kit.exercise import TOLERANCE, Mismatch

NOISE = 1e-12  # beside an array's largest value, anything smaller is a 0 with a rounding error
LARGEST_ZERO = 1e-8  # but above this it may as well be a quantity in another unit

Labeller = Callable[[tuple[int, ...]], str]  # how to write the index of an entry


def kind_of(value: Any) -> str:
    if isinstance(value, np.ndarray):
        contents = "objects, of " if value.dtype == object else ""
        return f"an array of {contents}shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of length {len(value)}"
    return f"a value of type {getattr(value, 'type_name', type(value).__name__)}"


def position(index: tuple[int, ...]) -> str:
    return str(list(index)) if index else ""


def as_numbers(name: str, value: Any, dtype: type = float) -> np.ndarray:
    """Read `value` as an array of floats. Lists of numbers will do."""
    try:
        array = np.asarray(value)
        if array.dtype == object and all(isinstance(item, Real | Decimal) for item in array.flat):
            array = array.astype(float)
    except (ValueError, OverflowError):
        array = np.array(None)
    if array.dtype.kind == "c" and dtype is float:
        raise Mismatch(f"{name}: expected real numbers, got complex ones", "complex numbers")
    if array.dtype.kind not in "biufc":
        raise Mismatch(f"{name}: expected numbers, got {kind_of(value)}", "not an array")
    return array.astype(dtype, copy=False)


def with_shape(name: str, value: Any, shape: tuple[int, ...], dtype: type = float) -> np.ndarray:
    """Read `value` as an array of exactly this shape. Nothing is broadcast."""
    array = as_numbers(name, value, dtype)
    if array.shape == shape:
        return array
    mistake = None
    if array.ndim == len(shape) == 2 and array.shape == shape[::-1]:
        mistake = "transposed"
    elif array.squeeze().shape == tuple(length for length in shape if length != 1):
        mistake = "lost axis" if array.ndim < len(shape) else "extra axis"
    raise Mismatch(f"{name}: expected shape {shape}, got {array.shape}", mistake)


def is_strict(tolerance: float, margin: float) -> bool:
    return tolerance <= TOLERANCE and not margin


def same_numbers(
    name: str,
    value: Any,
    wanted: np.ndarray,
    tolerance: float,
    margin: float,
    place: Labeller = position,
) -> None:
    """Whole numbers must be equal, unless the check allows more than is usual."""
    is_real = wanted.dtype.kind != "c"
    got = with_shape(name, value, wanted.shape, float if is_real else complex)
    if getattr(value, "dtype", "") == wanted.dtype.str and value.tobytes() == wanted.tobytes():
        return  # as with most right answers, and far quicker
    is_exact = wanted.dtype == bool or (wanted.dtype.kind in "iu" and is_strict(tolerance, margin))
    # A float cannot tell large whole numbers apart.
    given = np.array(value, dtype=object) if is_exact else got
    floats = wanted.astype(got.dtype)
    wrong = (
        given != wanted.astype(object) if is_exact else differing(got, floats, tolerance, margin)
    )
    if not np.any(wrong):
        return
    index = tuple(np.argwhere(wrong)[0].tolist())
    pair = [wanted.item(index), given.item(index)]
    texts = [f"{each:.7g}" if isinstance(each, float | complex) else str(each) for each in pair]
    if len({f"{complex(each):.7g}" for each in pair}) == 1:
        texts = list(map(str, pair))
    difference = f"{name}{place(index)}: expected {texts[0]}, got {texts[1]}"
    if not is_real:
        raise Mismatch(difference)
    if not np.isfinite(got[index]):
        raise Mismatch(difference, "not a number", (got, floats))
    mistake = _pattern(got, floats, 0 if is_exact else tolerance, margin)
    raise Mismatch(difference, mistake, (got, floats))


def _pattern(got: np.ndarray, wanted: np.ndarray, tolerance: float, margin: float) -> str | None:
    """Name a way in which the right values have been spoilt afterwards, if there is one."""

    def agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
        return not differing(ours, theirs, tolerance, margin).any()

    if wanted.size < 4 or agree(got, wanted):
        return None  # so few values, or so small a difference, fit a pattern by chance
    if got.T.shape == wanted.shape and agree(got.T, wanted):
        return "transposed"
    if agree(np.sort(got, axis=None), np.sort(wanted, axis=None)):
        return "order of values"
    if any(not differing(got, wanted.round(digits), 1e-9).any() for digits in range(1, 6)):
        return "rounded"
    factor = np.sum(got * wanted) / np.sum(wanted**2)
    return "constant factor" if factor and agree(got / factor, wanted) else None


def differing(
    got: np.ndarray, wanted: np.ndarray, tolerance: float = TOLERANCE, margin: float = 0
) -> np.ndarray:
    """Mark the entries that differ. A gap equals a gap."""
    scale = scales_of(wanted)
    noise = NOISE * scale.max(initial=0) or min(tolerance, TOLERANCE)
    allowed = np.where(scale > min(noise, LARGEST_ZERO), tolerance * scale, noise)
    with np.errstate(invalid="ignore"):
        is_near = abs(got - wanted) <= np.maximum(allowed, margin)
    return ~(is_near | (got == wanted) | (np.isnan(got) & np.isnan(wanted)))


def scales_of(wanted: np.ndarray) -> np.ndarray:
    """For each entry, the largest value of its row or of its column, whichever is less.

    So quantities in other units lend it no tolerance, whichever way the table lies.
    """
    sizes = np.atleast_2d(np.where(np.isfinite(wanted), abs(wanted), 0))
    scale = np.full(sizes.shape, np.inf)
    for axis in range(sizes.ndim):
        scale = np.minimum(scale, sizes.max(axis, keepdims=True, initial=0))
    return scale.reshape(np.shape(wanted))
