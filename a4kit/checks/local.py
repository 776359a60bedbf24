"""The student's own check: the public cases, on the saved file, with no reference at hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from textwrap import shorten
from typing import Any

from a4kit.assignment import Assignment, find_assignment
from a4kit.checks import messages, next_steps
from a4kit.checks.catalogue import earlier_used, select
from a4kit.checks.corrections import follow_corrections, until_corrected
from a4kit.checks.diagnosis import Diagnosis, diagnose
from a4kit.checks.files import checked_file
from a4kit.checks.notebook import defined_in_notebook
from a4kit.checks.overwritten import given_again
from a4kit.checks.records import public_cases
from a4kit.checks.report import AssignmentResults, CheckReport
from a4kit.checks.results import ExerciseResult
from a4kit.checks.trial import Trial
from a4kit.errors import A4Error, calm_interrupt
from a4kit.exercise import Case, Exercise
from a4kit.runner.submission import Submission, read_submission
from a4kit.runner.worker import Call, Failed, Launcher, Limits, Worker, WorkerFault, local_launcher
from a4kit.runner.worker.leniency import in_terms_of
from a4kit.runner.worker.plan import Recovery
from a4kit.workspace.folder import MANIFEST


@cache
def warm_launcher() -> Launcher:
    """Student code runs in a process of its own, as it does in grading. This one stays ready."""
    return until_corrected.enter_context(local_launcher(at_home=True))


@contextmanager
def _advice_on_faults() -> Iterator[None]:
    try:
        yield
    except (WorkerFault, OSError) as error:
        raise WorkerFault(
            "Your code could not be run, through no fault of its own. Try again. If that does not "
            "help, make room on the disk, restart, or set the course up afresh.\n"
            f"The cause: {error}"
        ) from None


@dataclass(eq=False)
class SavedWork:
    """What is known about one version of the student's file."""

    submission: Submission
    trials: dict[str, Trial] = field(default_factory=dict)
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)  # of the exercises that fail
    _worker: Worker | None = None

    @property
    def worker(self) -> Worker:
        """It remembers which statements took too long, so that the student waits for them once."""
        self._worker = self._worker or warm_launcher().worker(self.submission)
        return self._worker

    @_advice_on_faults()
    def recovery(self) -> Recovery:
        """How to load the file in this process. A worker goes first, as a line may never end."""
        if self.submission.is_inert:
            return Recovery(self.submission)
        with self.worker as worker:
            worker.load()
        return replace(worker.recovery, left_out=worker.load_failures)

    @_advice_on_faults()
    def check(self, chosen: list[Exercise]) -> AssignmentResults:
        submission = self.submission
        in_notebook = defined_in_notebook(submission.assignment)
        try:
            results = [self._result(exercise, in_notebook) for exercise in chosen]
        finally:
            if self._worker:
                self._worker.reset()
        for position, result in enumerate(results):
            if result.status == "failed" or (len(results) == 1 and result.status != "passed"):
                results[position] = messages.extended(result, [next_steps.last_saved(submission)])
        notes = self._notes(chosen)
        return AssignmentResults(
            submission, tuple(results), notes, self.trials, self.diagnoses, self._deprecations()
        )

    def _deprecations(self) -> tuple[str, ...]:
        """Only the one notebook runs on other versions than the grader's."""
        program = self.submission.program
        found = self._worker.deprecations if self._worker and program.is_from_cells else {}
        return tuple(
            f"In {program.where(frame.line)}, a library says that your code will stop working. The "
            f"grader may have a newer version, so change it now. It says: {shorten(text, 400)}"
            for frame, text in found.items()
        )

    def _notes(self, chosen: list[Exercise]) -> tuple[str, ...]:
        """Without those on a line that a result points at, which would say it all twice."""
        places = (self.diagnoses[e.name].place for e in chosen if e.name in self.diagnoses)
        lines = [self.submission.program_in(p.file).where(p.line) for p in places if p]
        told = tuple(line + end for line in lines for end in ":,")
        skipped = self._worker.notes if self._worker else []
        notes = (*_other_file_graded(self.submission), *self.submission.notes, *skipped)
        return tuple(note for note in notes if not note.startswith(told))

    def _result(self, exercise: Exercise, in_notebook: frozenset[str]) -> ExerciseResult:
        submission = self.submission
        tried = self._trial(exercise)
        to_start = next_steps.to_start(exercise, submission, in_notebook)
        if tried is None:
            return messages.extended(messages.not_started(exercise, submission), to_start)
        if not tried.findings:
            return messages.describe(tried, submission)
        failing = list(dict.fromkeys(check.function for check in tried.failed))
        if len(failing) < len(exercise.functions) and all(map(submission.is_stub, failing)):
            return messages.extended(messages.partly_written(tried, submission, failing), to_start)
        if blockers := [e for e in earlier_used(submission, exercise) if not self._passes(e)]:
            return messages.waiting(tried, blockers)
        diagnosis = self.diagnoses[exercise.name] = diagnose(tried, submission)
        result = messages.failed(tried, diagnosis, submission, in_notebook)
        return messages.extended(result, next_steps.to_debug(exercise, diagnosis.finding))

    def _passes(self, exercise: Exercise) -> bool:
        """Work on a later exercise does not make this one run again."""
        code = self.submission.code_for(exercise.functions), self.submission.data
        if _passed_with.get(exercise.name) != (exercise.checks, code):
            tried = self._trial(exercise)
            if tried is None or tried.findings:
                return False
            _passed_with[exercise.name] = exercise.checks, code
        return True

    def _trial(self, exercise: Exercise) -> Trial | None:
        """None if the exercise is not started."""
        if self.submission.is_unstarted(exercise):
            return None
        is_blank = self.submission.looks_unstarted(exercise)
        if exercise.name not in self.trials:
            is_alone = self.worker.is_fresh
            tried = Trial(exercise).run(self.worker, public_cases)
            if tried.deserves_retry and not is_alone and not is_blank:
                self.worker.reset()
                tried = Trial(exercise).run(self.worker, public_cases)
            if tried.deserves_retry and (mending := given_again(self.submission)):
                self.worker.reset()
                mended = Trial(exercise, mending).run(self.worker, public_cases)
                tried = mended if mended.score >= tried.score else tried
                self.worker.reset()
            self.trials[exercise.name] = tried
        tried = self.trials[exercise.name]
        return None if is_blank and not tried.shows_work else tried


_latest: dict[str, SavedWork] = {}
_passed_with: dict[str, object] = {}  # by exercise: the checks, and the code that passed them


def saved_work(assignment: Assignment) -> SavedWork:
    """Read the student's file. As long as it stays the same, so does what this returns."""
    follow_corrections()
    assignment = find_assignment(assignment.name)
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


@calm_interrupt()
def check(name: str | None = None) -> CheckReport:
    follow_corrections()
    groups = groupby(select(name), key=lambda pair: pair[0])
    return CheckReport(tuple(saved_work(a).check([e for _, e in pairs]) for a, pairs in groups))


@_advice_on_faults()
def call_saved(assignment: Assignment, function: str, *values: object, seconds: float = 120) -> Any:
    """Call a function of the saved file in a process of its own, for a course's own tests."""
    case = Case({f"argument_{place}": value for place, value in enumerate(values)}, {})
    with warm_launcher().worker(saved_work(assignment).submission, Limits(seconds)) as worker:
        [outcome] = worker.run(function, [Call(case, watched=False)])
    if isinstance(outcome, Failed):
        raise A4Error(f"{function}: {outcome.summary}")
    return in_terms_of(values, outcome.value)
