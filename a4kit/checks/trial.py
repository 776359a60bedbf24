"""Run an exercise's cases on a submission. The student's check and the grader both do this."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from a4kit.checks.compare import kind_of, name_results, same_results, same_value
from a4kit.exercise import Case, Check, Exercise, Mismatch
from a4kit.runner.worker import Call, Failed, Mending, Returned, Worker
from a4kit.runner.worker.leniency import in_terms_of

CasesOf = Callable[[Exercise, Check], dict[str, Case]]  # by key; checks with one draw share them
_NOT_AS_ASKED = "the result is not as the check asks"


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
class Trial:
    exercise: Exercise
    mending: Mending | None = None
    with_private: bool = False  # whether the private checks are judged, as only in grading
    findings: list[Finding] = field(default_factory=list)
    advice: list[Check] = field(default_factory=list)  # optional checks that did not hold
    stand_ins_used: set[str] = field(default_factory=set)

    @property
    def counted(self) -> list[Check]:
        return [check for check in self.exercise.checks if not check.optional]

    @property
    def open(self) -> list[Check]:
        """The private checks that have no verdict yet."""
        if self.with_private:
            return []
        return [check for check in self.counted if check.is_private and check not in self.failed]

    @property
    def passed(self) -> list[Check]:
        others = self.failed + self.open
        return [check for check in self.counted if check not in others]

    @property
    def failed(self) -> list[Check]:
        return [c for c in self.counted if any(finding.check is c for finding in self.findings)]

    def first_check(self, function: str) -> Check:
        """The one with ordinary cases. If it fails, nothing special is to blame for the others."""
        own = [check for check in self.counted if check.function == function]
        return min(own, key=lambda check: check.is_private)

    @property
    def score(self) -> float:
        return self.exercise.worth(self.passed)

    @property
    def shows_work(self) -> bool:
        """For what looks like the stub. Its starter code may well pass a check by itself."""
        errors = (each.problem.error for each in self.findings if isinstance(each.problem, Failed))
        ordinary = {self.first_check(check.function) for check in self.passed}
        return not ordinary.isdisjoint(self.passed) and "NotImplementedError" not in errors

    @property
    def deserves_retry(self) -> bool:
        """Whether it may have failed only through what an earlier exercise left in the process."""
        problems = [finding.problem for finding in self.findings]
        return bool(problems) and not any(isinstance(p, Failed) and p.is_timeout for p in problems)

    def run(self, worker: Worker, cases_of: CasesOf) -> "Trial":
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
        watched = {key for c in cases if c.is_watching for key in cases[c]}
        calls = {
            key + again: Call(case, check.usage, key in watched, seed)
            for check in cases
            for key, case in cases[check].items()
            for seed, again in enumerate(("", " again") if check.repeatable else ("",))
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
                problem = _whose_error(check, outcome)
                findings.append(Finding(check, case, key, problem, printed=outcome.printed))
                continue
            value = in_terms_of(case.expected, outcome.value)
            try:
                judge_result(self.exercise, check, case, value)
                require_no_side_effects(check, outcome)
                if check.repeatable:
                    _require_repeat(outcome, outcomes[f"{key} again"])
            except Mismatch as mismatch:
                findings.append(Finding(check, case, key, mismatch, value, outcome.printed))
        return findings


def _whose_error(check: Check, failed: Failed) -> Mismatch | Failed:
    """A probe may trip over an odd result, and then no line of the student's is to blame."""
    if check.usage.probe and failed.kind == "exception" and not failed.frames:
        return Mismatch(f"the check cannot work with your function or its result: {failed.summary}")
    return failed


class SideEffect(Mismatch):
    """The result is right, but the call broke another promise."""


def judge_result(exercise: Exercise, check: Check, case: Case, value: Any) -> None:
    """Raise `Mismatch` unless `value` is a right result for this case."""
    try:
        ask_judge(exercise, check, case, value)
    except Mismatch:
        raise
    except AssertionError as error:
        raise Mismatch(str(error) or _NOT_AS_ASKED) from error
    except Exception as error:  # it takes the reference's result, so this one is to blame
        raise Mismatch(f"the check cannot work with this result, {kind_of(value)}") from error


def ask_judge(exercise: Exercise, check: Check, case: Case, value: Any) -> object:
    """Return the judge's verdict, unless it refuses. Whatever it raises gets through."""
    if check.usage.raises:
        if value is not True:
            raise Mismatch(f"expected the call to raise {check.usage.raises}, but it returned")
        return None
    expected = list(case.expected.values())
    if value is None and not (len(expected) == 1 and expected[0] is None):
        raise Mismatch("the function returned None", "nothing returned")
    results = name_results(check.results, value)
    if not case.expected:  # they are private
        return None
    usual = partial(same_results, tolerance=check.tolerance, margin=check.margin)
    judge = check.judge or exercise.judge or usual
    with warnings.catch_warnings(action="ignore"):  # a wrong result may well overflow
        verdict = judge({name: results[name] for name in check.only or results}, case)
    if verdict is not None and not verdict:
        raise Mismatch(_NOT_AS_ASKED)
    return verdict


def require_no_side_effects(check: Check, outcome: Returned) -> None:
    if check.keeps_arguments and outcome.changed:
        raise SideEffect(f"the call changed {' and '.join(outcome.changed)}", "changed argument")
    if check.new_arrays and outcome.shared:
        raise SideEffect(f"the result shares its memory with {outcome.shared[0]}", "not a copy")


def _require_repeat(first: Returned, second: Returned | Failed) -> None:
    try:
        same_value("", getattr(second, "value", second), first.value, tolerance=0)
    except Mismatch:
        difference = "two calls with the same arguments gave different results"
        raise SideEffect(difference, "no seed") from None
