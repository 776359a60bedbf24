"""What is on record about the public cases: the reference's results, and mistakes' symptoms.

A symptom is a sketch of what a known wrong answer returns: a few numbers that identify the result,
however it was coded. `a4-grade build` writes the records; no code of any answer is in them.
"""

import base64
import json
import zlib
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from a4kit.assignment import find_assignment
from a4kit.errors import A4Error
from a4kit.exercise import Case, Check, Exercise, Usage, Values
from a4kit.libraries import is_sparse, is_table
from a4kit.runner.worker import Opaque
from a4kit.runner.worker.plain import Decoder, Encoder, TooLarge, items_of

Sketch = list[list[float]]


def record_path(exercise: Exercise) -> Path:
    return find_assignment(exercise.assignment).folder / "records" / f"{exercise.name}.json"


@cache
def _read(path: Path) -> dict[str, Any]:
    blank = '{"expected": {}, "symptoms": []}'  # of an exercise that was not built yet
    return json.loads(path.read_text(encoding="utf-8") if path.is_file() else blank)


def to_record(expected: Values) -> list[Any]:
    encoder = Encoder()
    tree = encoder.encode(expected)
    return [tree, base64.b64encode(zlib.compress(encoder.to_bytes())).decode()]


def from_record(entry: list[Any]) -> Values:
    tree, packed = entry
    return Decoder(zlib.decompress(base64.b64decode(packed))).decode(tree)


def case_key(exercise: Exercise, check: Check, position: int) -> str:
    """Checks that make the same calls on one draw share them."""
    first = next(n for n, each in enumerate(exercise.checks, 1) if each.shares_calls(check))
    is_usual = check.usage == Usage() and check.results == exercise.results[check.function]
    detail = "" if is_usual and not check.is_private else f".{first}"
    return f"{check.name}{detail}[{position}]"


def public_arguments(check: Check) -> list[Values]:
    """Those with the fixed seed. Of a private check, only the grader has them."""
    seed = zlib.crc32(f"{check.function}.{check.name}".encode())
    return list(check.draw(np.random.RandomState(seed)))


def unjudged_cases(check: Check) -> list[Case]:
    """All that is public of a private check: a value with no arguments must at least come out."""
    return [Case({}, {})] if check.is_private_value else []


_public_cases: WeakKeyDictionary[Check, dict[str, Case]] = WeakKeyDictionary()


def public_cases(exercise: Exercise, check: Check) -> dict[str, Case]:
    if check not in _public_cases:
        cases = unjudged_cases(check) if check.is_private else _recorded_cases(exercise, check)
        _public_cases[check] = {case_key(exercise, check, n): c for n, c in enumerate(cases)}
    return _public_cases[check]


def _recorded_cases(exercise: Exercise, check: Check) -> list[Case]:
    path, drawn = record_path(exercise), public_arguments(check)
    try:
        entries = [_read(path)["expected"][case_key(exercise, check, n)] for n in range(len(drawn))]
        return list(map(Case, drawn, map(from_record, entries)))
    except (KeyError, ValueError, zlib.error, TooLarge):
        raise A4Error(
            f"{path} does not fit the checks. The course needs `a4-grade build`."
        ) from None


def numbered_cases(exercise: Exercise, function: str) -> dict[str, tuple[Check, Case]]:
    """A function's public cases by key, in the order in which students count them from 1."""
    checks = (check for check in exercise.checks if check.function == function)
    return {key: (c, case) for c in checks for key, case in public_cases(exercise, c).items()}


def given_functions(exercise: Exercise) -> list[str]:
    """Those of the student's file that were handed out in full."""
    return _read(record_path(exercise)).get("given", [])


def sketch(value: Any, several: bool) -> Sketch:
    """Sum up each result as its size and two weighted sums: of magnitudes, and with signs."""
    parts = value if several and isinstance(value, list | tuple) else [value]
    rows = []
    for part in parts:
        if part is None:
            return []
        try:
            numbers = np.nan_to_num(_flatten(part), nan=0.123, posinf=1e30, neginf=-1e30)
        except (TypeError, ValueError, OverflowError):
            return []
        weights = 1.5 + np.sin(np.arange(1, numbers.size + 1) ** 2.0)
        rows.append([numbers.size, float(weights @ np.abs(numbers)), float(weights @ numbers)])
    return rows


def _flatten(value: Any) -> np.ndarray:
    """Whatever is no number gets one that is made from its text."""
    if is_table(value):
        value = [*map(list, value.axes), value.to_numpy()]
    elif is_sparse(value):
        value = [*value.nonzero(), value.data]
    elif isinstance(value, dict):
        value = sorted(value.items(), key=lambda pair: repr(pair[0]))
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    elif isinstance(value, np.ndarray) and value.dtype.kind not in "biufc":
        value = items_of(value)
    if isinstance(value, list | tuple):
        return np.concatenate([np.empty(0), *map(_flatten, value)])
    if isinstance(value, np.ndarray | np.number | int | float | complex):
        return np.asarray(np.real(value), dtype=float).ravel()
    if isinstance(value, Opaque):
        raise TypeError
    return np.array([zlib.crc32(repr(value).encode()) / 2**32])


def recognise(exercise: Exercise, seen: dict[str, Sketch]) -> tuple[str, str, bool] | None:
    """The known mistake that fits the failed cases best. It must explain the first wrong result.

    With it come that result's case, and whether all of the mistake's symptoms are there.
    """
    first = next((key for key in seen if seen[key]), "")
    best, found = 0.0, None
    for mistake, symptoms in _read(record_path(exercise))["symptoms"]:
        if mistake not in exercise.mistakes or not _fit(seen.get(first), symptoms.get(first)):
            continue
        fits = [_fit(seen.get(key), symptom) for key, symptom in symptoms.items()]
        shown = sum(map(bool, fits))
        # One agreeing case can be chance, unless it is all that this mistake has to show.
        needed = max(min(2, len(fits)), len(fits) / (1.5 if exercise.jumps else 3))
        quality = sum(fits) / len(fits) + shown / len(seen)
        if shown >= needed and quality > best:
            best, found = quality, (mistake, first, shown == len(fits))
    return found


def _fit(seen: Sketch | None, symptom: Sketch | None) -> float:
    """1 if two sketches agree, a half if they agree up to signs, and otherwise 0."""
    if not seen or not symptom or len(seen) != len(symptom):
        return 0
    ours, theirs = np.array(seen), np.array(symptom)
    size, magnitude, signed = (np.abs(ours - theirs) <= 5e-4 * theirs[:, [0, 1, 1]]).all(axis=0)
    return 0 if not (size and magnitude) else 1 if signed else 0.5
