"""Plain data as JSON plus the bytes of its arrays. Decoding it cannot run any code."""

import math
import numbers
import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from a4kit.runner.worker.outcomes import Opaque

MAX_DEPTH = 20
MAX_ITEMS = 200_000  # outside arrays
MAX_KEYS = 1000  # a dict of keys with one hash takes quadratic time to build
MAX_BITS = 1000  # every int must fit a float
MAX_AXIS = 10_000_000  # an empty array can claim any length for its other axes

_NUMERIC_TYPE = re.compile(r"[<>|][biufc]\d{1,2}")


class TooLarge(Exception):
    pass


class Encoder:
    """Turns values into trees for JSON, and keeps their arrays aside."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self.containers: set[int] = set()  # the identities of the lists and dicts
        self._items = 0

    def encode(self, value: Any, depth: int = 0) -> Any:
        self._items += 1
        if self._items > MAX_ITEMS:
            raise TooLarge
        if type(value) is np.ndarray:
            return self._array(value, depth)
        if isinstance(value, np.generic) and value.dtype.kind in "biufcU":
            value = value.item()
        if value is None or isinstance(value, bool | str | float):
            return value
        if isinstance(value, int):
            return value if value.bit_length() <= MAX_BITS else ["opaque", "huge int"]
        if isinstance(value, numbers.Real | Decimal):
            return float(value)
        if isinstance(value, numbers.Complex):
            return ["complex", float(value.real), float(value.imag)]
        if depth < MAX_DEPTH:
            if isinstance(value, list | dict):
                self.containers.add(id(value))
            if isinstance(value, list | tuple):
                tag = "list" if isinstance(value, list) else "tuple"
                return [tag, *(self.encode(item, depth + 1) for item in value)]
            if isinstance(value, Mapping) and len(value) <= MAX_KEYS:
                return ["dict", *(self.encode(x, depth + 1) for kv in value.items() for x in kv)]
            if (array := _as_array(value)) is not None:
                return self._array(array, depth)
        return ["opaque", type(value).__name__]

    def _array(self, array: np.ndarray, depth: int) -> Any:
        if array.dtype.kind == "O":
            items = array.ravel().tolist()
            if all(isinstance(item, numbers.Number | np.bool_) for item in items):
                exact = (float(n) if isinstance(n, Decimal | Fraction) else n for n in items)
                array = np.array(list(exact)).reshape(array.shape)
            elif array.ndim == 1:  # arrays of different shapes, perhaps
                return self.encode(items, depth + 1)
        if array.dtype.kind not in "biufc":
            contents = "text" if array.dtype.kind in "US" else array.dtype.name
            return ["opaque", f"array of {contents}"]
        if max(array.shape, default=0) > MAX_AXIS:
            raise TooLarge
        self.arrays.append(array)
        return ["array", array.dtype.str, *array.shape]

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays)

    def to_bytes(self) -> bytes:
        return b"".join(array.tobytes() for array in self.arrays)


def _as_array(value: Any) -> np.ndarray | None:
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        return np.asarray(np.ma.filled(value.astype(float), np.nan))
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    for method in ("to_numpy", "toarray"):  # as tables and sparse matrices have
        if hasattr(type(value), method):
            return np.asarray(getattr(value, method)())
    return None


class Decoder:
    """The inverse of `Encoder`. Anything else raises ValueError, TypeError or TooLarge."""

    def __init__(self, data: bytes, max_axis: int = MAX_AXIS, max_items: int = MAX_ITEMS) -> None:
        self._data, self._offset, self._max_axis, self._items_left = data, 0, max_axis, max_items

    def decode(self, tree: Any, depth: int = 0) -> Any:
        self._items_left -= 1
        if self._items_left < 0 or depth > MAX_DEPTH + 1:
            raise TooLarge
        if tree is None or isinstance(tree, float):
            return tree
        match tree:
            case int() if tree.bit_length() <= MAX_BITS:
                return tree
            case str():
                return printable(tree, 1000)
            case ["array", str(dtype), *shape] if _NUMERIC_TYPE.fullmatch(dtype):
                return self._array(np.dtype(dtype), shape)
            case ["list" | "tuple" as tag, *trees]:
                items = [self.decode(item, depth + 1) for item in trees]
                return items if tag == "list" else tuple(items)
            case ["dict", *trees] if len(trees) <= 2 * MAX_KEYS:
                items = [self.decode(item, depth + 1) for item in trees]
                return dict(zip(items[::2], items[1::2], strict=True))
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["opaque", str(type_name)]:
                return Opaque(printable(type_name, 80))
        raise ValueError("not plain data")

    def _array(self, dtype: np.dtype, shape: list[Any]) -> np.ndarray:
        if len(shape) > 32 or not all(type(n) is int and n >= 0 for n in shape):
            raise ValueError("not a shape")
        if max(shape, default=0) > self._max_axis or math.prod(filter(None, shape)) > MAX_AXIS * 2:
            raise TooLarge
        array = np.frombuffer(self._data, dtype, math.prod(shape), self._offset)
        self._offset += array.nbytes
        return array.reshape(shape).copy()


def printable(text: str, length: int) -> str:
    """Shorten a student's text, and keep control codes out of terminals and files."""
    kept = "".join(c if c.isprintable() or c == "\n" else " " for c in text[:length])
    return kept + "..." if len(text) > length else kept
