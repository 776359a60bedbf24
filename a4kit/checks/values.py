"""Compare plain values of any kind, and name the first difference by its key, label or position."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction
from itertools import zip_longest
from typing import Any

import numpy as np

from a4kit.checks.arrays import (
    LARGEST_ZERO,
    NOISE,
    Labeller,
    is_strict,
    kind_of,
    position,
    same_numbers,
    scales_of,
)
from a4kit.exercise import TOLERANCE, Mismatch
from a4kit.libraries import columns_of, is_gap, is_sparse, is_table, sparse_entries
from a4kit.runner.worker.plain import excerpt, items_of

_LONGEST_SHOWN = 80  # characters of one value


def brief(value: Any, length: int = _LONGEST_SHOWN) -> str:
    return excerpt(repr(value), length)


@dataclass(frozen=True)
class Comparison:
    tolerance: float
    margin: float

    def same(self, name: str, got: Any, wanted: Any, place: Labeller = position) -> None:
        """Lists, tuples and arrays count alike."""
        if is_table(wanted):
            self._tables(name, got, wanted)
        elif is_sparse(wanted):
            self._sparse(name, got, wanted)
        elif isinstance(wanted, dict):
            _require(isinstance(got, dict), name, "a dict", got)
            keys = self._partners(name, "the key ", got, wanted)
            for key in wanted:
                self.same(f"{name}[{brief(key)}]", got[keys[key]], wanted[key])
        elif isinstance(wanted, Decimal | Fraction) and not is_strict(self.tolerance, self.margin):
            self.same(name, got, float(wanted))
        elif isinstance(wanted, set | frozenset):
            _require(isinstance(got, set | frozenset), name, "a set", got)
            self._partners(name, "", got, wanted)
        elif (numbers := _numbers_in(wanted)) is not None and _fits_numbers(got, wanted):
            same_numbers(name, got, numbers, self.tolerance, self.margin, place)
        elif isinstance(wanted, list | tuple | np.ndarray):
            self._sequences(name, got, wanted, place)
        else:
            _same_single(name, got, wanted)

    def _partners(self, name: str, kind: str, got: Any, wanted: Any) -> dict[Any, Any]:
        """For each wanted key or member, the one in `got` that equals it or is near enough."""
        spare = {_as_moment(each): each for each in sorted(got, key=repr)}
        found = {each: spare.pop(_as_moment(each)) for each in wanted if _as_moment(each) in spare}
        for each in sorted((each for each in wanted if each not in found), key=repr):
            near = (key for key in spare if "f" in _kinds_in(each) and self._fits(spare[key], each))
            if (key := next(near, None)) is None:
                raise Mismatch(f"{name} lacks {kind}{brief(each)}")
            found[each] = spare.pop(key)
        if spare:
            raise Mismatch(f"{name} should not have {kind}{min(map(brief, spare.values()))}")
        return found

    def _fits(self, got: Any, wanted: Any) -> bool:
        try:
            self.same("", got, wanted)
        except Mismatch:
            return False
        return True

    def _sequences(self, name: str, got: Any, wanted: Any, place: Labeller) -> None:
        if isinstance(wanted, np.ndarray) and not wanted.ndim:
            is_alike = isinstance(got, np.ndarray) and not got.ndim
            self.same(name, items_of(got)[0] if is_alike else got, items_of(wanted)[0])
            return
        is_sequence = isinstance(got, list | tuple) or (isinstance(got, np.ndarray) and got.ndim)
        _require(bool(is_sequence) and len(got) == len(wanted), name, kind_of(wanted), got)
        for n, (ours, theirs) in enumerate(zip(_members(got), _members(wanted), strict=True)):
            if not (isinstance(wanted, np.ndarray) and _is_gap(ours) and _is_gap(theirs)):
                self.same(name + place((n,)), ours, theirs)

    def _tables(self, name: str, got: Any, wanted: Any) -> None:
        is_alike = is_table(got) and got.ndim == wanted.ndim
        _require(is_alike, name, f"a {type(wanted).__name__}", got)
        names = [name]
        if wanted.ndim == 2:
            self._labels(name, "column", got.columns, wanted.columns)
            names = [f"{name}[{brief(label)}]" for label in wanted.columns.tolist()]
        self._labels(name, "row", got.index, wanted.index)
        rows = wanted.index.tolist()
        for column, ours, theirs in zip(names, columns_of(got), columns_of(wanted), strict=True):
            self.same(column, ours, theirs, lambda index: f".loc[{brief(rows[index[0]])}]")

    def _labels(self, name: str, kind: str, got: Any, wanted: Any) -> None:
        if got.equals(wanted):
            return
        end = object()
        for n, (ours, theirs) in enumerate(zip_longest(got, wanted, fillvalue=end)):
            if ours is end:
                raise Mismatch(f"{name} lacks the {kind} {brief(theirs)}")
            if theirs is end:
                raise Mismatch(f"{name} should not have the {kind} {brief(ours)}")
            if not (_is_gap(ours) and _is_gap(theirs)):
                Comparison(TOLERANCE, 0).same(f"{name}, the label of {kind} {n}", ours, theirs)

    def _sparse(self, name: str, got: Any, wanted: Any) -> None:
        is_matrix = is_sparse(got) or (isinstance(got, np.ndarray) and got.dtype.kind in "biufc")
        _require(is_matrix, name, "a sparse matrix", got)
        if got.shape != wanted.shape:
            raise Mismatch(f"{name}: expected shape {wanted.shape}, got {got.shape}")
        places, ours, theirs = sparse_entries(got, wanted)
        self.same(name, ours, theirs, lambda index: str(places[index].tolist()))


def may_be_noise(value: Any) -> bool:
    """Whether it has floats of which nothing tells whether they are small, or mean 0."""
    if (numbers := _numbers_in(value)) is not None:
        scale = scales_of(numbers.astype(complex) if numbers.dtype.kind in "fc" else np.zeros(0))
        whole = scale.max(initial=0)
        return 0 < whole < NOISE or bool(np.any((scale > LARGEST_ZERO) & (scale < NOISE * whole)))
    if is_table(value):
        return any(map(may_be_noise, columns_of(value)))
    members = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list | tuple | set) and any(map(may_be_noise, members))


def _require(condition: bool, name: str, wanted: str, got: Any) -> None:
    if not condition:
        raise Mismatch(f"{name}: expected {wanted}, got {kind_of(got)}")


def _same_single(name: str, got: Any, wanted: Any) -> None:
    if isinstance(got, np.ndarray) or is_table(got) or is_sparse(got):
        raise Mismatch(f"{name}: expected {brief(wanted)}, got {kind_of(got)}")
    if _as_moment(got) == _as_moment(wanted):
        return
    if isinstance(wanted, str) and isinstance(got, str) and len(wanted + got) > _LONGEST_SHOWN:
        first = next(n for n, (a, b) in enumerate(zip_longest(got, wanted)) if a != b)
        start = max(0, first - 20)
        name, got, wanted = f"{name}[{start}:]", got[start:], wanted[start:]
    shown = kind_of(got) if hasattr(got, "type_name") else brief(got)
    raise Mismatch(f"{name}: expected {brief(wanted)}, got {shown}")


def _as_moment(value: Any) -> Any:
    """NumPy's days arrive as their midnight."""
    return datetime.combine(value, time()) if type(value) is date else value


def _members(sequence: Any) -> list[Any]:
    is_flat = isinstance(sequence, np.ndarray) and sequence.ndim == 1
    return items_of(sequence) if is_flat else list(sequence)


def _is_gap(value: Any) -> bool:
    return value is None or is_gap(value) or (isinstance(value, float) and math.isnan(value))


def _numbers_in(value: Any) -> np.ndarray | None:
    """Its array, if that loses nothing: all are numbers of one kind, in rows of one length.

    Beside a complex number, every number counts as complex.
    """
    kinds = _kinds_in(value)
    if (len(kinds) == 1 or "c" in kinds) and kinds <= set("biufc"):
        with suppress(ValueError):
            array = np.asarray(value)
            return array if array.dtype.kind in kinds else None
    return None


def _kinds_in(value: Any) -> set[str]:
    if isinstance(value, list | tuple):
        return set().union(*map(_kinds_in, value))
    if isinstance(value, np.ndarray | np.generic):
        return {value.dtype.kind}
    return {{bool: "b", int: "i", float: "f", complex: "c"}.get(type(value), "O")}


def _fits_numbers(got: Any, wanted: Any) -> bool:
    """If not, comparing entry by entry says more."""
    if _is_gap(wanted) and isinstance(got, str):
        return False
    if isinstance(wanted, list | tuple) and not isinstance(got, np.ndarray):
        return isinstance(got, list | tuple) and len(got) == len(wanted)
    return not (isinstance(got, np.ndarray) and got.dtype == object and np.ndim(wanted))
