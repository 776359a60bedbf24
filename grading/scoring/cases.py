"""The grader's cases: the public ones, and fresh ones drawn from the course's secret."""

import hmac
import pickle
from copy import deepcopy
from importlib import import_module
from itertools import count
from types import ModuleType
from typing import Any

import numpy as np

from a4kit.assignment import Assignment
from a4kit.checks.attempt import judge_result
from a4kit.checks.compare import name_results
from a4kit.checks.records import public_arguments
from a4kit.errors import A4Error
from a4kit.exercise import Case, Check, Exercise, Mismatch, Values, make_call

_NUDGE, _NUDGES = 1e-3, 3
_MOST_DRAWS = 200


def reference(assignment: Assignment) -> ModuleType:
    return import_module(f"solutions.{assignment.module}")


def solve(module: ModuleType, check: Check, arguments: Values) -> Any:
    return make_call(vars(module), check.function, check.calls, deepcopy(arguments))


def solved_case(
    module: ModuleType, exercise: Exercise, check: Check, arguments: Values, secret: bool = False
) -> Case:
    return Case(arguments, name_results(check.results, solve(module, check, arguments)), secret)


def is_steady(module: ModuleType, exercise: Exercise, check: Check, case: Case) -> bool:
    """Tell whether the result survives nudges far larger than any rounding error."""
    random = np.random.RandomState(0)

    def nudged(value: Any) -> Any:
        is_float = isinstance(value, np.ndarray) and value.dtype.kind == "f"
        return value * (1 + _NUDGE * random.normal(size=value.shape)) if is_float else value

    try:
        for _ in range(_NUDGES if exercise.jumps else 0):
            arguments = {name: nudged(value) for name, value in case.arguments.items()}
            judge_result(exercise, check, case, solve(module, check, arguments))
    except Mismatch:
        return False
    return True


def grading_cases(
    module: ModuleType, exercise: Exercise, check: Check, secret: bytes
) -> list[Case]:
    """The public cases, then a secret twin of each one that is random."""
    public = public_arguments(check)
    twins: dict[int, Case | None] = {}
    for draw in count():
        if draw == _MOST_DRAWS:
            raise A4Error(f"{exercise.label}: every draw of `{check.draw.__name__}` is a near tie.")
        label = f"{check.function}.{check.draw.__name__}.{draw}".encode()
        random = np.random.RandomState(list(hmac.digest(secret, label, "sha256")))
        for position, arguments in enumerate(check.draw(random)):
            if position in twins:
                continue
            if pickle.dumps(arguments) == pickle.dumps(public[position]):
                twins[position] = None
                continue
            case = solved_case(module, exercise, check, arguments, secret=True)
            if is_steady(module, exercise, check, case):
                twins[position] = case
        if len(twins) == len(public):
            break
    known = [solved_case(module, exercise, check, arguments) for arguments in public]
    return known + [case for _, case in sorted(twins.items()) if case]
