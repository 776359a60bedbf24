"""Work out the records that `a4kit.checks.records` reads."""

import json
import warnings
from types import ModuleType
from typing import Any

import numpy as np

from a4kit.assignment import Assignment
from a4kit.checks.records import Sketch, case_key, sketch, to_record
from a4kit.errors import A4Error
from a4kit.exercise import Case, Check, Exercise, Values, passed_on, pickled
from a4kit.runner.worker.leniency import in_terms_of
from grading.authoring.answers import known_answers
from grading.reference import given_names, solution_with
from grading.scoring.cases import fixed_cases, passes, reference, solve

_CASES_PER_SYMPTOM = 8


def record_text(assignment: Assignment, exercise: Exercise) -> str:
    module = reference(assignment)
    solved: dict[str, list[Case]] = {}  # private checks too, since the reference must pass them
    cases = []
    for check in exercise.checks:
        if (first := case_key(exercise, check, 0)) not in solved:
            solved[first] = fixed_cases(module, exercise, check)
        if not check.is_private:
            cases += [(case_key(exercise, check, n), check, c) for n, c in enumerate(solved[first])]
    _require_own_cases(exercise, cases)
    expected = {k: f"{json.dumps(k)}: {_compact(to_record(c.expected))}" for k, _, c in cases}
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


def _require_own_cases(exercise: Exercise, public: list[tuple[str, Check, Case]]) -> None:
    """A record holds the reference's whole result, however little of it a judge looks at."""

    def call(check: Check, arguments: Values) -> object:
        return check.function, check.usage.pickled, pickled([*passed_on(arguments).values()])

    private = [check for check in exercise.checks if check.is_private]
    judged: dict[object, list[Check]] = {}
    for _, check, case in public if private else ():
        judged.setdefault(call(check, case.arguments), []).append(check)
    for check in private:
        for arguments in check.draw(np.random.RandomState(1)):  # one that is random is not met
            others = judged.get(call(check, arguments), [])
            if others and all(other.judge or other.only for other in others):
                raise A4Error(
                    f"{exercise.file}, line {others[0].line}: students would get the reference's "
                    f"result for this case, which passes the private check in line {check.line}. "
                    "Give the public check other arguments."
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
                value = in_terms_of(case.expected, solve(module, check, case.arguments))
        except Exception:  # an error is too common a symptom to name a mistake by
            continue
        rows = sketch(value, several=len(check.results) > 1)
        if rows and not passes(exercise, check, case, value):
            shown[key] = [[float(f"{number:.8g}") for number in row] for row in rows]
    return shown


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
