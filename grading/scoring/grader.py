"""Grade one submission: every exercise on public and secret cases, each mistake charged once."""

import ast
from pathlib import Path
from typing import Any

from a4kit.assignment import Assignment
from a4kit.checks import messages
from a4kit.checks.attempt import Attempt, attempt
from a4kit.checks.catalogue import earlier_used
from a4kit.exercise import Case, Check, Exercise
from a4kit.results import ExerciseResult, SubmissionResult
from a4kit.runner.submission import Submission, read_submission
from a4kit.runner.worker import Launcher, Limits, Worker
from grading.reference import stub_source
from grading.scoring.cases import grading_cases, reference


class Grader:
    """Holds the expected values of a whole class, so it never runs student code itself."""

    def __init__(self, assignment: Assignment, secret: bytes, limits: Limits | None = None) -> None:
        self.assignment = assignment
        self.limits = limits or Limits()
        module = reference(assignment)
        self._cases = {
            (check.function, check.draw.__name__): grading_cases(module, exercise, check, secret)
            for exercise in assignment.exercises
            for check in exercise.checks
        }
        self._stubs = stub_source(assignment)
        self._given = _given_names(assignment, self._stubs)

    def cases_of(self, exercise: Exercise, check: Check) -> list[Case]:
        return self._cases[check.function, check.draw.__name__]

    def grade(self, path: Path, launcher: Launcher) -> SubmissionResult:
        """Grade a file or a folder. A fault of the grader raises, and never becomes a score."""
        name = self.assignment.name
        submission = read_submission(Path(path), self.assignment)
        if submission is None:
            blank = tuple(
                messages.not_started(exercise, None) for exercise in self.assignment.exercises
            )
            return SubmissionResult(str(path), name, blank, file=None)
        results = self.grade_exercises(submission, launcher)
        return SubmissionResult(
            str(path), name, results, submission.file, submission.notes, submission.flags
        )

    def grade_exercises(
        self, submission: Submission, launcher: Launcher
    ) -> tuple[ExerciseResult, ...]:
        # In order, so that a worker has never seen the reference of an exercise still to come.
        results: dict[str, ExerciseResult] = {}
        with launcher.worker(self.limits) as worker:
            for exercise in self.assignment.exercises:
                results[exercise.name] = self._grade_exercise(worker, submission, exercise, results)
        return tuple(results.values())

    def _grade_exercise(
        self,
        worker: Worker,
        submission: Submission,
        exercise: Exercise,
        so_far: dict[str, ExerciseResult],
    ) -> ExerciseResult:
        """Try it as submitted, and with correct earlier exercises; the better score counts."""
        if all(map(submission.is_stub, exercise.functions)):
            return messages.not_started(exercise, submission)
        names = submission.uses(exercise.functions)
        used = earlier_used(self.assignment, exercise, names)
        faulty = [earlier for earlier in used if so_far[earlier.name].status != "passed"]
        ways = [False, True] if used or names & self._given else [False]

        tries: list[tuple[Attempt, bool]] = []
        for mended in reversed(ways) if faulty else ways:  # the likelier success first
            context = {"given": self._stubs} | (self._mending(exercise) if mended else {})
            tries.append((attempt(worker, submission, exercise, self.cases_of, **context), mended))
            if not tries[-1][0].findings:
                break
        best, mended = max(tries, key=lambda pair: pair[0].score)
        mended_parts = ", ".join(earlier.name for earlier in faulty) or "the code that it calls"
        remark = f"Graded with a correct version of {mended_parts}: a mistake costs only once."
        return messages.describe(best, submission, remark=remark if mended else None)

    def _mending(self, exercise: Exercise) -> dict[str, Any]:
        """Earlier exercises run here, as the reference. Given code runs in the student's module."""
        module = reference(self.assignment)
        stand_ins = {
            function: getattr(module, function)
            for earlier in self.assignment.exercises
            if earlier.number < exercise.number
            for function in earlier.functions
        }
        return {"restore": self._given, "stand_ins": stand_ins}


def _given_names(assignment: Assignment, stubs: str) -> frozenset[str]:
    """The helpers that the handed-out module defines, or takes from the course's package."""
    names: set[str] = set()
    for node in ast.parse(stubs).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("a4."):
            names.update(alias.asname or alias.name for alias in node.names)
    return frozenset(names.difference(*(e.functions for e in assignment.exercises)))
