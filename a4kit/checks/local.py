"""The student's own check: the public cases, on the saved file, with no reference at hand."""

import atexit
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from a4kit.assignment import Assignment
from a4kit.checks import messages
from a4kit.checks.attempt import Attempt, attempt
from a4kit.checks.catalogue import earlier_used, select
from a4kit.checks.files import checked_file
from a4kit.checks.notebook import defined_in_notebook
from a4kit.checks.records import public_cases
from a4kit.checks.report import AssignmentResults, CheckReport
from a4kit.errors import A4Error
from a4kit.exercise import Exercise
from a4kit.results import ExerciseResult
from a4kit.runner.submission import Submission, read_submission
from a4kit.runner.worker import Launcher, Worker, local_launcher
from a4kit.workspace import MANIFEST


@dataclass
class _Progress:
    """What is known about one version of the student's file."""

    assignment: Assignment
    submission: Submission
    notes: tuple[str, ...]
    attempts: dict[str, Attempt] = field(default_factory=dict)

    def started(self, exercise: Exercise) -> bool:
        return not all(map(self.submission.is_stub, exercise.functions))

    def tried(self, exercise: Exercise, worker: Worker) -> Attempt:
        if exercise.name not in self.attempts:
            self.attempts[exercise.name] = attempt(worker, self.submission, exercise, public_cases)
        return self.attempts[exercise.name]

    def passes(self, exercise: Exercise, worker: Worker) -> bool:
        return self.started(exercise) and not self.tried(exercise, worker).findings

    def result(self, exercise: Exercise, worker: Worker, names: frozenset[str]) -> ExerciseResult:
        if not self.started(exercise):
            return messages.not_started(exercise, self.submission, names)
        tried = self.tried(exercise, worker)
        if tried.findings:
            used = earlier_used(self.assignment, exercise, self.submission.uses(exercise.functions))
            if blockers := [earlier for earlier in used if not self.passes(earlier, worker)]:
                return messages.waiting(tried, blockers)
        return messages.describe(tried, self.submission, names)


_latest: dict[str, _Progress] = {}


@cache
def warm_launcher(assignment: Assignment) -> Launcher:
    """Student code runs in a process of its own, as it does in grading. This one stays ready."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(local_launcher(assignment))


def saved_work(assignment: Assignment) -> Submission:
    path = checked_file(assignment)
    submission = read_submission(path, assignment) if path.is_file() else None
    if submission is None:
        raise A4Error(f"{path} is missing. `git restore a4/{path.name}` brings it back.")
    return submission


def _other_file_graded(assignment: Assignment, submission: Submission) -> list[str]:
    """The grader gets the whole repository, and takes the file with the most work in it."""
    root = checked_file(assignment).parents[1]
    graded = read_submission(root, assignment) if (root / MANIFEST).is_file() else None
    if graded is None or graded.file == submission.file:
        return []
    return [
        f"This checks {submission.file}, but the grader would take {graded.file}, which has more "
        f"exercises filled in. Keep your answers in {submission.file} alone."
    ]


def _check_assignment(assignment: Assignment, chosen: list[Exercise]) -> AssignmentResults:
    submission = saved_work(assignment)
    progress = _latest.get(assignment.name)
    if progress is None or progress.submission != submission:
        notes = (*_other_file_graded(assignment, submission), *submission.notes)
        progress = _latest[assignment.name] = _Progress(assignment, submission, notes)
    names = defined_in_notebook(assignment)
    if any(map(progress.started, chosen)):
        with warm_launcher(assignment).worker() as worker:
            results = [progress.result(exercise, worker, names) for exercise in chosen]
    else:
        results = [messages.not_started(exercise, submission, names) for exercise in chosen]
    return AssignmentResults(assignment, tuple(results), progress.notes, progress.attempts)


def check(name: str | None = None) -> CheckReport:
    groups = groupby(select(name), key=lambda pair: pair[0])
    return CheckReport(tuple(_check_assignment(a, [e for _, e in pairs]) for a, pairs in groups))
