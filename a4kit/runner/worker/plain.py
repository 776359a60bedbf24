"""Plain data as JSON plus the bytes of its arrays. Decoding it cannot run any code.

A worker's replies and the records of expected values both have this form.
"""

import math
import numbers
import re
from collections import deque
from collections.abc import Callable, Mapping, MappingView, Set
from datetime import date, datetime, time, timedelta
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from a4kit import libraries
from a4kit.runner.worker.outcomes import Opaque

MAX_DEPTH = 40
MAX_ITEMS = 200_000  # outside arrays of numbers
MAX_SAME_HASH = 100  # a dict of keys with one hash takes quadratic time to build
MAX_BITS = 14_000  # Python reads and writes no longer int
MAX_AXIS = 10_000_000  # an empty array can claim any length for its other axes
MAX_ENTRIES = 2 * MAX_AXIS

_RAW_TYPE = re.compile(r"[<>|]([biufc]\d{1,2}|[mM]8(\[\w{1,5}\])?)")
_DIGITS = Context(prec=4000, Emin=-4000, Emax=4000, traps=[])  # about as long as an int may be
_MOMENTS: dict[str, Any] = {"datetime": datetime, "date": date, "time": time}


class TooLarge(Exception):
    pass


class Encoder:
    """Turns values into trees for JSON, and keeps their arrays aside."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self.containers: dict[int, Any] = {}  # all that can be changed in place, by identity
        self.opaque: list[str] = []  # the types that were not plain data
        self._items = 0

    def encode(self, value: Any, depth: int = 0) -> Any:
        self._items += 1
        if self._items > MAX_ITEMS:
            raise TooLarge
        if isinstance(value, np.generic) and value.dtype.kind != "V":
            [value] = items_of(np.asarray(value))
        if value is None or isinstance(value, bool | str | float):
            return value
        if isinstance(value, int):
            return value if value.bit_length() <= MAX_BITS else self._opaque("huge int")
        if type(value) is np.ndarray and value.dtype.kind in "biufcmM":
            if max(value.shape, default=0) > MAX_AXIS:
                raise TooLarge
            self.arrays.append(value)
            return ["array", value.dtype.str, *value.shape]
        if isinstance(value, numbers.Real) and not isinstance(value, Fraction):
            return float(value)
        if libraries.is_gap(value):
            return None
        if libraries.is_span(value):
            return str(value)
        if depth < MAX_DEPTH and (array := _as_array(value)) is not None:
            return self.encode(array, depth + 1)
        if depth < MAX_DEPTH and (found := _taken_apart(value)):
            if not isinstance(value, tuple | frozenset) and found[0] not in _SINGLE:
                self.containers[id(value)] = value
            return [found[0], *(self.encode(part, depth + 1) for part in found[1])]
        return self._opaque(value.type_name if isinstance(value, Opaque) else type(value).__name__)

    def _opaque(self, type_name: str) -> list[str]:
        self.opaque.append(type_name)
        return ["opaque", type_name]

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays)

    def to_bytes(self) -> bytes:
        return b"".join(array.tobytes() for array in self.arrays)


def items_of(array: np.ndarray) -> list[Any]:
    """The entries as Python's own values."""
    kind = array.dtype.kind
    return (array.astype(f"{kind}8[us]") if kind in "mM" else array).ravel().tolist()


def _as_array(value: Any) -> np.ndarray | None:
    """The array that another library's value or a subclass stands for."""
    if type(value) is np.ndarray or libraries.is_table(value) or libraries.is_sparse(value):
        return None
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        return np.asarray(np.ma.filled(value.astype(float), np.nan))
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    for method in ("to_numpy", "toarray"):
        if hasattr(type(value), method) and not isinstance(value, date | timedelta):
            return np.asarray(getattr(value, method)())
    return None


def _taken_apart(value: Any) -> tuple[str, Any] | None:
    """The name of its kind, and the parts from which `_BUILDERS` makes it again."""
    match value:
        case tuple():
            return "tuple", value
        case Mapping():
            return "dict", (part for pair in value.items() for part in pair)
        case list() | range() | deque() | MappingView():
            return "list", value
        case Set():
            return "frozenset" if isinstance(value, frozenset) else "set", sorted(value, key=repr)
        case np.ndarray():
            return "objects", [value.shape, *items_of(value)]
        case bytes() | bytearray():
            return "bytes", [value.hex()]
        case Decimal():
            return "decimal", [str(value)]
        case Fraction():
            return "fraction", value.as_integer_ratio()
        case numbers.Complex():
            return "complex", [value.real, value.imag]
        case date() | time():
            kind = next(name for name in _MOMENTS if isinstance(value, _MOMENTS[name]))
            return "moment", [kind, value.isoformat()]
        case timedelta():
            return "timedelta", [value.days, value.seconds, value.microseconds]
        case _ if libraries.is_table(value):
            return "table", libraries.table_parts(value)
        case _ if libraries.is_sparse(value):
            return "sparse", libraries.sparse_parts(value)
    return None


def _keys(keys: tuple[Any, ...]) -> tuple[Any, ...]:
    hashes = sorted(map(hash, keys))
    if any(a == b for a, b in zip(hashes, hashes[MAX_SAME_HASH:], strict=False)):
        raise TooLarge
    return keys


def _objects(shape: tuple[int, ...], *items: Any) -> np.ndarray:
    if math.prod(filter(None, _shape(shape))) > MAX_ITEMS:
        raise TooLarge
    return np.fromiter(items, object, len(items)).reshape(shape)


def _shape(shape: Any) -> Any:
    if len(shape) > 32 or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError("not a shape")
    return shape


_BUILDERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "dict": lambda *items: dict(zip(_keys(items[::2]), items[1::2], strict=True)),
    "list": lambda *items: list(items),
    "set": lambda *items: set(_keys(items)),
    "frozenset": lambda *items: frozenset(_keys(items)),
    "objects": _objects,
    "bytes": bytes.fromhex,
    "decimal": _DIGITS.create_decimal,
    "fraction": lambda above, below: Fraction(above, below),  # two numbers, and never "1e999999"
    "complex": complex,
    "moment": lambda kind, text: _MOMENTS[kind].fromisoformat(text),
    "timedelta": timedelta,
    "table": libraries.table_from,
    "sparse": libraries.sparse_from,
}
_SINGLE = ("bytes", "decimal", "fraction", "complex", "moment", "timedelta")


class Decoder:
    """The inverse of `Encoder`. Anything else raises ValueError or TooLarge."""

    def __init__(self, data: bytes, max_axis: int = MAX_AXIS, max_items: int = MAX_ITEMS) -> None:
        self._data, self._offset, self._max_axis, self._items_left = data, 0, max_axis, max_items

    def decode(self, tree: Any, depth: int = 0) -> Any:
        self._items_left -= 1
        if self._items_left < 0 or depth > MAX_DEPTH + 1:
            raise TooLarge
        match tree:
            case None | float() | str():
                return tree
            case int() if tree.bit_length() <= MAX_BITS:
                return tree
            case ["array", str(dtype), *shape] if _RAW_TYPE.fullmatch(dtype):
                return _built(self._array, [dtype, shape])
            case ["opaque", str(type_name)]:
                return Opaque(excerpt(type_name, 80))
            case [str(kind), *trees] if kind in _BUILDERS:
                value = _built(_BUILDERS[kind], [self.decode(each, depth + 1) for each in trees])
                if kind == "sparse" and max(value.shape) > self._max_axis:
                    raise TooLarge
                return value
        raise ValueError("not plain data")

    def _array(self, dtype: str, shape: list[Any]) -> np.ndarray:
        longest = max(_shape(shape), default=0)
        if longest > self._max_axis or math.prod(filter(None, shape)) > MAX_ENTRIES:
            raise TooLarge
        array = np.frombuffer(self._data, dtype, math.prod(shape), self._offset)
        self._offset += array.nbytes
        return array.reshape(shape).copy()


def _built(builder: Callable[..., Any], parts: list[Any]) -> Any:
    try:
        return builder(*parts)
    except TooLarge:
        raise
    except Exception as error:  # each library has its own ways to refuse
        raise ValueError("not plain data") from error


def excerpt(text: str, length: int) -> str:
    """Shorten a student's text, and keep control codes out of terminals and files."""
    kept = "".join(c if c.isprintable() or c == "\n" else " " for c in text[:length])
    return kept + "..." if len(text) > length else kept
