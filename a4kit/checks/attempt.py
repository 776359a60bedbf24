"""Run an exercise's cases on a submission. The student's check and the grader both do this."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from a4kit.checks.compare import name_results, same_results
from a4kit.exercise import Case, Check, Exercise, Mismatch
from a4kit.runner.worker import Call, Failed, Mending, Returned, Worker

CasesOf = Callable[[Exercise, Check], dict[str, Case]]  # by key; checks with one draw share them


@dataclass(frozen=True)
class Finding:
    """A case that failed, and how."""

    check: Check
    case: Case
    key: str
    problem: Mismatch | Failed
    value: Any = None
    printed: str = ""

    @property
    def was_called(self) -> bool:
        """False if there was no function to call."""
        problem = self.problem
        return not (isinstance(problem, Failed) and problem.kind in ("syntax", "missing"))


@dataclass
class Attempt:
    exercise: Exercise
    mending: Mending | None = None
    findings: list[Finding] = field(default_factory=list)
    advice: list[Check] = field(default_factory=list)  # optional checks that did not hold
    stand_ins_used: set[str] = field(default_factory=set)

    @property
    def counted(self) -> list[Check]:
        return [check for check in self.exercise.checks if not check.optional]

    @property
    def failed(self) -> list[Check]:
        return [c for c in self.counted if any(finding.check is c for finding in self.findings)]

    def first_check(self, function: str) -> Check:
        """The one with ordinary cases. If it fails, nothing special is to blame for the others."""
        return next(check for check in self.counted if check.function == function)

    @property
    def score(self) -> float:
        return round(self.exercise.points * (1 - len(self.failed) / len(self.counted)), 2)

    @property
    def deserves_retry(self) -> bool:
        """Whether it may have failed only through what an earlier exercise left in the process."""
        problems = [finding.problem for finding in self.findings]
        return bool(problems) and not any(isinstance(p, Failed) and p.is_timeout for p in problems)

    def run(self, worker: Worker, cases_of: CasesOf) -> "Attempt":
        """Try these cases on each check that has not failed yet."""
        failed = self.failed
        for function in self.exercise.functions:
            checks = [c for c in self.exercise.checks if c.function == function and c not in failed]
            checks.sort(key=lambda check: check.optional)  # last, so that they cost no other's time
            cases = {check: cases_of(self.exercise, check) for check in checks}
            outcomes = self._call(worker, function, cases)
            for check in checks:
                findings = self._findings(check, cases[check], outcomes)
                if not check.optional:
                    self.findings += findings
                elif findings:
                    self.advice.append(check)
        return self

    def _call(
        self, worker: Worker, function: str, cases: dict[Check, dict[str, Case]]
    ) -> dict[str, Returned | Failed]:
        watched = {key for c in cases if c.keeps_arguments or c.new_arrays for key in cases[c]}
        calls = {
            key + again: Call(case, check.calls, key in watched)
            for check in cases
            for key, case in cases[check].items()
            for again in ("", " again")[: 1 + check.repeatable]
        }
        if not calls:
            return {}
        outcomes = worker.run(function, [*calls.values()], self.exercise.libraries, self.mending)
        self.stand_ins_used |= worker.stand_ins_used
        return dict(zip(calls, outcomes, strict=True))

    def _findings(
        self, check: Check, cases: dict[str, Case], outcomes: dict[str, Returned | Failed]
    ) -> list[Finding]:
        findings = []
        for key, case in cases.items():
            outcome = outcomes[key]
            if isinstance(outcome, Failed):
                findings.append(Finding(check, case, key, outcome, printed=outcome.printed))
                continue
            try:
                judge_result(self.exercise, check, case, outcome.value)
                _require_no_side_effects(check, outcome)
                if check.repeatable:
                    _require_repeat(outcome, outcomes[f"{key} again"])
            except Mismatch as mismatch:
                findings.append(Finding(check, case, key, mismatch, outcome.value, outcome.printed))
        return findings


class SideEffect(Mismatch):
    """The result is right, but the call broke another promise."""


def judge_result(exercise: Exercise, check: Check, case: Case, value: Any) -> None:
    """Raise `Mismatch` unless `value` is a right result for this case."""
    results = name_results(check.results, value)
    with warnings.catch_warnings(action="ignore"):  # a wrong result may well overflow
        judge = check.judge or exercise.judge or same_results
        judge({name: results[name] for name in check.only or results}, case)


def _require_no_side_effects(check: Check, outcome: Returned) -> None:
    if check.keeps_arguments and outcome.changed:
        raise SideEffect(f"the call changed {' and '.join(outcome.changed)}", "changed argument")
    if check.new_arrays and outcome.shared:
        raise SideEffect(f"the result shares its memory with {outcome.shared[0]}", "not a copy")


def _require_repeat(first: Returned, second: Returned | Failed) -> None:
    try:
        np.testing.assert_equal(getattr(second, "value", second), first.value)
    except (AssertionError, ValueError):
        difference = "two calls with the same arguments gave different results"
        raise SideEffect(difference, "no seed") from None
