"""The student's own check: the public cases, on the saved file, with no reference at hand."""

from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import Any

from a4kit.assignment import Assignment
from a4kit.checks import messages
from a4kit.checks.attempt import Attempt
from a4kit.checks.catalogue import earlier_used, select
from a4kit.checks.files import checked_file
from a4kit.checks.notebook import defined_in_notebook
from a4kit.checks.records import public_cases
from a4kit.checks.report import AssignmentResults, CheckReport
from a4kit.errors import A4Error
from a4kit.exercise import Case, Exercise
from a4kit.results import ExerciseResult
from a4kit.runner.submission import Submission, read_submission
from a4kit.runner.worker import Call, Failed, Launcher, Limits, Worker, local_launcher
from a4kit.workspace import MANIFEST


@cache
def warm_launcher() -> Launcher:
    """Student code runs in a process of its own, as it does in grading. This one stays ready."""
    return local_launcher(at_home=True)


@dataclass(eq=False)
class SavedWork:
    """What is known about one version of the student's file."""

    submission: Submission
    attempts: dict[str, Attempt] = field(default_factory=dict)
    _worker: Worker | None = None

    @property
    def worker(self) -> Worker:
        """It remembers which statements took too long, so that the student waits for them once."""
        self._worker = self._worker or warm_launcher().worker(self.submission)
        return self._worker

    def check(self, chosen: list[Exercise]) -> AssignmentResults:
        assignment = self.submission.assignment
        in_notebook = defined_in_notebook(assignment)
        try:
            results = tuple(self._result(exercise, in_notebook) for exercise in chosen)
        finally:
            if self._worker:
                self._worker.reset()
        skipped = self._worker.notes if self._worker else []
        notes = (*_other_file_graded(self.submission), *self.submission.notes, *skipped)
        return AssignmentResults(assignment, results, notes, self.attempts)

    def _result(self, exercise: Exercise, in_notebook: frozenset[str]) -> ExerciseResult:
        submission = self.submission
        tried = self._attempt(exercise)
        if tried is None:
            return messages.not_started(exercise, submission, in_notebook)
        used = earlier_used(submission, exercise) if tried.findings else []
        if blockers := [earlier for earlier in used if not self._passes(earlier)]:
            return messages.waiting(tried, blockers)
        return messages.describe(tried, submission, in_notebook)

    def _passes(self, exercise: Exercise) -> bool:
        tried = self._attempt(exercise)
        return tried is not None and not tried.findings

    def _attempt(self, exercise: Exercise) -> Attempt | None:
        """None if the exercise is not started."""
        if self.submission.is_unstarted(exercise):
            return None
        is_blank = self.submission.looks_unstarted(exercise)
        if exercise.name not in self.attempts:
            is_alone = self.worker.is_fresh
            tried = Attempt(exercise).run(self.worker, public_cases)
            if tried.deserves_retry and not is_alone and not is_blank:
                self.worker.reset()
                tried = Attempt(exercise).run(self.worker, public_cases)
            self.attempts[exercise.name] = tried
        tried = self.attempts[exercise.name]
        return None if is_blank and not tried.score else tried


_latest: dict[str, SavedWork] = {}


def saved_work(assignment: Assignment) -> SavedWork:
    """Read the student's file. As long as it stays the same, so does what this returns."""
    path = checked_file(assignment)
    submission = read_submission(path, assignment) if path.is_file() else None
    if submission is None:
        raise A4Error(f"{path} is missing. `git restore {assignment.file}` brings it back.")
    if assignment.name not in _latest or _latest[assignment.name].submission != submission:
        _latest[assignment.name] = SavedWork(submission)
    return _latest[assignment.name]


def _other_file_graded(submission: Submission) -> list[str]:
    """The grader gets the whole repository, and takes the file with the most work in it."""
    root = checked_file(submission.assignment).parents[1]
    graded = read_submission(root, submission.assignment) if (root / MANIFEST).is_file() else None
    if graded is None or graded.file == submission.file:
        return []
    return [
        f"This checks {submission.file}, but the grader would take {graded.file}, which has more "
        f"exercises filled in. Keep your answers in {submission.file} alone."
    ]


def check(name: str | None = None) -> CheckReport:
    groups = groupby(select(name), key=lambda pair: pair[0])
    return CheckReport(tuple(saved_work(a).check([e for _, e in pairs]) for a, pairs in groups))


def call_saved(assignment: Assignment, function: str, *values: object, seconds: float = 120) -> Any:
    """Call a function of the saved file in a process of its own, for a course's own tests."""
    case = Case({f"argument_{place}": value for place, value in enumerate(values)}, {})
    with warm_launcher().worker(saved_work(assignment).submission, Limits(seconds)) as worker:
        [outcome] = worker.run(function, [Call(case, watched=False)])
    if isinstance(outcome, Failed):
        raise A4Error(f"{function}: {outcome.summary}")
    return outcome.value
