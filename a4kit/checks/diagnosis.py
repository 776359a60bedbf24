"""Choose which failed case to show, and name the mistake behind it."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from a4kit.checks.advice import mistake_behind
from a4kit.checks.attempt import Attempt, Finding, judge_result
from a4kit.checks.records import public_arguments, recognise, sketch
from a4kit.exercise import Exercise, Mismatch, Values
from a4kit.runner.worker import Failed

# These describe what a failure looks like. A check that singles it out knows better why.
_VAGUE = {None, "shapes do not fit", "index out of range", "missing key", "not a number", "rounded"}


def diagnose(attempt: Attempt) -> tuple[Finding, str | None]:
    """Go from the most specific evidence to the least."""
    exercise = attempt.exercise
    # Secret cases speak only if no public one fails, since nothing of them may be shown.
    shown = [each for each in attempt.findings if not each.case.secret] or attempt.findings
    first = shown[0]
    findings = {
        finding.key: finding
        for finding in reversed(shown)  # of two checks on one case, the first stays
        if finding.check.function == first.check.function
    }
    if _in_another_order(exercise, first):
        return first, "order of results"

    sketches = {key: sketch(f.value, len(f.check.results) > 1) for key, f in findings.items()}
    if known := recognise(exercise, sketches):
        mistake, key = known
        return findings[key], mistake

    problem = first.problem
    named = mistake_behind(problem, exercise) if isinstance(problem, Failed) else problem.mistake
    basic = next(check for check in attempt.counted if check.function == first.check.function)
    stopped = isinstance(problem, Failed) and problem.kind != "exception"  # says why by itself
    if named in _VAGUE and basic not in attempt.failed and not stopped:
        usual = _integer_arrays(public_arguments(basic)[0])
        if all(_integer_arrays(finding.case.arguments) - usual for finding in findings.values()):
            return first, "integers"
        return first, first.check.mistake or named
    return first, named


def _integer_arrays(arguments: Values) -> set[str]:
    return {n for n, a in arguments.items() if isinstance(a, np.ndarray) and a.dtype.kind == "i"}


def _in_another_order(exercise: Exercise, finding: Finding) -> bool:
    value, check = finding.value, finding.check
    count = len(check.results)
    if count == 1 or not isinstance(value, list | tuple) or len(value) != count:
        return False
    whole = replace(check, only=())
    for position, order in enumerate(permutations(value)):
        try:
            judge_result(exercise, whole, finding.case, order)
        except Mismatch:
            continue
        return position > 0
    return False
