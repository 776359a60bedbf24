"""Run an exercise's cases on a submission. The student's check and the grader both do this."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from a4kit.checks.compare import as_numbers, name_results, same_results
from a4kit.checks.records import case_key
from a4kit.exercise import Case, Check, Exercise, Mismatch
from a4kit.runner.submission import Submission
from a4kit.runner.worker import Failed, Returned, Worker

CasesOf = Callable[[Exercise, Check], list[Case]]


@dataclass(frozen=True)
class Finding:
    """A case that failed, and how."""

    check: Check
    case: Case
    key: str
    problem: Mismatch | Failed
    value: Any = None


@dataclass
class Attempt:
    exercise: Exercise
    findings: list[Finding] = field(default_factory=list)
    advice: list[Check] = field(default_factory=list)  # optional checks that did not hold

    @property
    def counted(self) -> list[Check]:
        return [check for check in self.exercise.checks if not check.optional]

    @property
    def failed(self) -> list[Check]:
        return [c for c in self.counted if any(finding.check is c for finding in self.findings)]

    @property
    def score(self) -> float:
        return round(self.exercise.points * (1 - len(self.failed) / len(self.counted)), 2)


def attempt(
    worker: Worker, submission: Submission, exercise: Exercise, cases_of: CasesOf, **context: Any
) -> Attempt:
    """Run every check. `context` goes to `Worker.load`, to replace earlier exercises."""
    result = Attempt(exercise)
    for function in exercise.functions:
        broken = worker.load(submission, [function], **context)
        checks = [check for check in exercise.checks if check.function == function]
        outcomes: dict[str, Returned | Failed] = {}  # checks with one draw share its calls
        for check in sorted(checks, key=lambda check: check.optional):
            if check.optional and result.findings:
                continue
            cases = cases_of(exercise, check)
            findings = _run_check(worker, exercise, check, cases, broken, outcomes)
            if not check.optional:
                result.findings += findings
            elif findings:
                result.advice.append(check)
    if result.findings:
        worker.reset()  # whatever went wrong must not follow the student into the next exercise
    return result


def _run_check(
    worker: Worker,
    exercise: Exercise,
    check: Check,
    cases: list[Case],
    broken: Failed | None,
    outcomes: dict[str, Returned | Failed],
) -> list[Finding]:
    findings: list[Finding] = []
    for position, case in enumerate(cases):
        if case.secret and findings:
            break
        key = case_key(check, position)
        if key not in outcomes:
            outcomes[key] = broken or worker.call(check.function, case.arguments)
        outcome = outcomes[key]
        if isinstance(outcome, Failed):
            findings.append(Finding(check, case, key, outcome))
            continue
        try:
            judge(exercise, check, case, outcome.value)
            _judge_side_effects(check, outcome)
            if check.repeatable:
                _judge_repeat(outcome, worker.call(check.function, case.arguments))
        except Mismatch as mismatch:
            findings.append(Finding(check, case, key, mismatch, outcome.value))
    return findings


def judge(exercise: Exercise, check: Check, case: Case, value: Any) -> None:
    """Raise `Mismatch` unless `value` is a right result for this case."""
    results = name_results(exercise.results[check.function], value)
    with warnings.catch_warnings(action="ignore"):  # a wrong result may well overflow
        chosen = check.judge or exercise.judge or same_results
        chosen({name: results[name] for name in check.only or results}, case)


def _judge_side_effects(check: Check, outcome: Returned) -> None:
    if check.keeps_arguments and outcome.changed:
        raise Mismatch(f"the call changed {' and '.join(outcome.changed)}", "changed argument")
    if check.new_arrays and outcome.shared:
        raise Mismatch(f"the result shares its memory with {outcome.shared[0]}", "not a copy")


def _judge_repeat(first: Returned, second: Returned | Failed) -> None:
    if isinstance(second, Failed) or not np.array_equal(
        as_numbers("result", first.value), as_numbers("result", second.value)
    ):
        raise Mismatch("two calls with the same arguments gave different results", "no seed")
