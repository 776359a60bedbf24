"""What is on record about the public cases: the reference's results, and mistakes' symptoms.

A symptom is a sketch of what a known wrong answer returns: a few numbers that identify the result,
however it was coded. `a4-grade build` writes the records; no code of any answer is in them.
"""

import json
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from a4kit.assignment import find_assignment
from a4kit.errors import A4Error
from a4kit.exercise import Case, Check, Exercise, Values

Sketch = list[list[float]]


def record_path(exercise: Exercise) -> Path:
    return find_assignment(exercise.assignment).folder / "records" / f"{exercise.name}.json"


@cache
def _read(path: Path) -> dict[str, Any]:
    blank = '{"expected": {}, "symptoms": []}'  # of an exercise that was not built yet
    return json.loads(path.read_text(encoding="utf-8") if path.is_file() else blank)


def case_key(check: Check, position: int) -> str:
    """Checks that make the same calls on one draw share them."""
    calls = f".{zlib.crc32(repr((check.calls, check.results)).encode()):x}" if check.calls else ""
    return f"{check.draw.__name__}{calls}[{position}]"


def public_arguments(check: Check) -> list[Values]:
    seed = zlib.crc32(f"{check.function}.{check.draw.__name__}".encode())
    return list(check.draw(np.random.RandomState(seed)))


@cache
def _public_cases(path: Path, check: Check) -> dict[str, Case]:
    expected = _read(path)["expected"]
    keyed = {case_key(check, n): arguments for n, arguments in enumerate(public_arguments(check))}
    if not expected.keys() >= keyed.keys():
        raise A4Error(f"{path} does not fit the checks. The course needs `a4-grade build`.")
    return {key: Case(arguments, expected[key]) for key, arguments in keyed.items()}


def public_cases(exercise: Exercise, check: Check) -> dict[str, Case]:
    return _public_cases(record_path(exercise), check)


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
        try:
            numbers = np.nan_to_num(_flatten(part), nan=0.123, posinf=1e30, neginf=-1e30)
        except (TypeError, ValueError, OverflowError):
            return []
        weights = 1.5 + np.sin(np.arange(1, numbers.size + 1) ** 2.0)
        rows.append([numbers.size, float(weights @ np.abs(numbers)), float(weights @ numbers)])
    return rows


def _flatten(value: Any) -> np.ndarray:
    if isinstance(value, list | tuple):
        return np.concatenate([np.empty(0), *map(_flatten, value)])
    return (
        np.real(value).astype(float).ravel()
        if hasattr(value, "astype")
        else np.array([float(value)])
    )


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
