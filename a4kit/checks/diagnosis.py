"""Choose which failed case to show, and name the mistake behind it."""

from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from a4kit.checks.advice import mistake_behind
from a4kit.checks.places import Spot, place_of
from a4kit.checks.records import public_arguments, recognise, sketch
from a4kit.checks.trial import Finding, SideEffect, Trial, judge_result
from a4kit.exercise import Exercise, Mismatch, Values
from a4kit.runner.submission import Submission
from a4kit.runner.worker import Failed

# These describe what a failure looks like. A check that singles it out knows better why.
_VAGUE = {None, "shapes do not fit", "index out of range", "missing key", "not a number", "rounded"}
_MOST_REORDERED = 5  # results, as each of their orders is tried


@dataclass(frozen=True)
class Diagnosis:
    finding: Finding
    mistake: str | None = None
    is_guess: bool = False
    place: Spot | None = None  # where a call that did not return went wrong


def diagnose(trial: Trial, submission: Submission) -> Diagnosis:
    """Go from the most specific evidence to the least."""
    exercise = trial.exercise
    written = [each for each in trial.findings if not submission.is_stub(each.check.function)]
    candidates = written or trial.findings
    # Secret cases speak only if no public one fails, since nothing of them may be shown.
    shown = [each for each in candidates if not each.case.secret] or candidates
    first = min(shown, key=lambda each: each.check.is_private)
    if first.check.is_private and first.case.secret:  # a diagnosis would tell of what is expected
        return Diagnosis(first, first.check.mistake, is_guess=True)
    findings: dict[str, Finding] = {}
    for finding in shown:
        if finding.check.function == first.check.function:
            findings.setdefault(finding.key, finding)  # of two checks on one case, the first stays
    if _in_another_order(exercise, first):
        return Diagnosis(first, "order of results")

    sketches = {key: sketch(f.value, len(f.check.results) > 1) for key, f in findings.items()}
    if known := recognise(exercise, sketches):
        mistake, key, fits_wholly = known
        return Diagnosis(findings[key], mistake, is_guess=not fits_wholly)

    problem, place = first.problem, place_of(first, exercise, submission)
    definition = submission.program.definition(first.check.function)
    named = mistake_behind(problem, exercise, definition.names if definition else ())
    stopped = isinstance(problem, Failed) and problem.kind != "exception"  # says why by itself
    if named not in _VAGUE or stopped:
        return Diagnosis(first, named, place=place)
    basic = trial.first_check(first.check.function)
    if basic not in trial.failed:
        usual = _integer_arrays(next(iter(public_arguments(basic)), {}))
        wrong = [each for each in findings.values() if not isinstance(each.problem, SideEffect)]
        if wrong and all(_integer_arrays(finding.case.arguments) - usual for finding in wrong):
            return Diagnosis(first, "integers", place=place)
        if first.check.mistake:
            return Diagnosis(first, first.check.mistake, is_guess=True, place=place)
    return Diagnosis(first, "wrong arguments" if place and place.callee else named, place=place)


def _integer_arrays(arguments: Values) -> set[str]:
    return {n for n, a in arguments.items() if isinstance(a, np.ndarray) and a.dtype.kind == "i"}


def _in_another_order(exercise: Exercise, finding: Finding) -> bool:
    value, check = finding.value, finding.check
    count = len(check.results)
    if (
        not 1 < count <= _MOST_REORDERED
        or not isinstance(value, list | tuple)
        or len(value) != count
    ):
        return False
    whole = replace(check, only=())
    for position, order in enumerate(permutations(value)):
        try:
            judge_result(exercise, whole, finding.case, order)
        except Mismatch:
            continue
        return position > 0
    return False
