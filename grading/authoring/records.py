"""Work out the records that `a4kit.checks.records` reads."""

import json
import warnings
from types import ModuleType
from typing import Any

import numpy as np

from a4kit.assignment import Assignment
from a4kit.checks.attempt import judge_result
from a4kit.checks.records import Sketch, case_key, public_arguments, sketch
from a4kit.exercise import Case, Check, Exercise, Mismatch
from grading.authoring.answers import known_answers
from grading.reference import given_names, solution_with
from grading.scoring.cases import reference, solve, solved_case

_CASES_PER_SYMPTOM = 8


def record_text(assignment: Assignment, exercise: Exercise) -> str:
    module = reference(assignment)
    cases = [
        (case_key(check, position), check, solved_case(module, exercise, check, arguments))
        for check in exercise.checks
        for position, arguments in enumerate(public_arguments(check))
    ]
    expected = {key: f"{json.dumps(key)}: {_compact(case.expected)}" for key, _, case in cases}
    symptoms = []
    for answer in known_answers(assignment, exercise):
        if not answer.right and answer.name in exercise.mistakes:
            mistaken = ModuleType("mistaken")
            exec(solution_with(assignment, answer.code), vars(mistaken))  # the author's own code
            if shown := _symptoms(mistaken, exercise, cases):
                symptoms.append(_compact([answer.name, shown]))
    given = sorted(n for n in given_names(assignment) if f"def {n}(" in solution_with(assignment))
    rows = ",\n".join  # one case a line, so that a change is easy to review
    return (
        f'{{"expected": {{\n{rows(expected.values())}\n}}, "symptoms": [\n{rows(symptoms)}\n], '
        f'"given": {json.dumps(given)}}}\n'
    )


def _symptoms(
    module: ModuleType, exercise: Exercise, cases: list[tuple[str, Check, Case]]
) -> dict[str, Sketch]:
    shown: dict[str, Sketch] = {}
    for key, check, case in cases:
        if check.optional or len(shown) == _CASES_PER_SYMPTOM:
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                value = solve(module, check, case.arguments)
        except Exception:  # an error is too common a symptom to name a mistake by
            continue
        try:
            judge_result(exercise, check, case, value)
        except Mismatch:
            if rows := sketch(value, several=len(check.results) > 1):
                shown[key] = rows
    return shown


def _compact(value: Any) -> str:
    return json.dumps(_rounded(value), separators=(",", ":"), ensure_ascii=False)


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _rounded(value.tolist())
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return float(f"{value:.8g}") if isinstance(value, float) else value
