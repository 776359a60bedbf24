"""Grade one submission: every exercise on public and secret cases, each mistake charged once."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.checks import messages
from a4kit.checks.passes import check_ids, saved_passes
from a4kit.checks.records import case_key
from a4kit.checks.results import ExerciseResult, SubmissionResult
from a4kit.checks.trial import Trial
from a4kit.exercise import Case, Check, Exercise, Values
from a4kit.runner.submission import Submission, parse_submission, read_submission
from a4kit.runner.submission.choosing import editions_at
from a4kit.runner.submission.notebooks import choose_edition
from a4kit.runner.submission.provided import is_course_module
from a4kit.runner.worker import Launcher, Limits, Mending, Worker
from a4kit.runner.worker.plain import TooLarge
from grading.reference import solution_with
from grading.scoring.cases import grading_cases, reference, side_effects
from grading.scoring.given import restored_code
from grading.scoring.newer_python import require_known_library, require_known_syntax
from grading.scoring.resit import is_for_resit, resit_secret
from grading.scoring.unreleased import closed_paths, require_released

_SETTLING = (
    "A saved pass earns no points. Mend the code and hand it in again, or ask the teacher to look "
    "at it."
)


class Grader:
    """Holds the expected values of a whole class, so it never runs student code itself."""

    with_private = True

    def __init__(
        self,
        assignment: Assignment,
        secret: bytes,
        limits: Limits | None = None,
        unreleased: tuple[str, ...] = (),
    ) -> None:
        self.assignment, self.limits, self._secret = assignment, limits, secret
        self._unreleased = unreleased
        self._cases: dict[tuple[str, str, bool], dict[str, Case]] = {}
        module = reference(assignment)
        for exercise in assignment.exercises:
            for draw, check in {_draw_of(exercise, c): c for c in exercise.checks}.items():
                cases = list(enumerate(grading_cases(module, exercise, check, secret)))
                for is_secret in (False, True):
                    self._cases[*draw, is_secret] = {
                        case_key(exercise, check, n): c for n, c in cases if c.secret == is_secret
                    }
        self._ids = {each.name: check_ids(each, self.public_cases) for each in assignment.exercises}

    def for_code_in(self, path: Path) -> "Grader":
        return self._for_resit if is_for_resit(path) else self

    @cached_property
    def _for_resit(self) -> "Grader":
        return Grader(self.assignment, resit_secret(self._secret), self.limits, self._unreleased)

    def public_cases(self, exercise: Exercise, check: Check) -> dict[str, Case]:
        return self._cases[*_draw_of(exercise, check), False]

    def secret_cases(self, exercise: Exercise, check: Check) -> dict[str, Case]:
        return {} if check.optional else self._cases[*_draw_of(exercise, check), True]

    def grade(
        self, path: Path, launcher: Launcher, counted: list[Trial] | None = None
    ) -> SubmissionResult:
        """Grade a file or a folder. A fault of the grader raises, and never becomes a score.

        `counted` is given the trial behind each score.
        """
        name = self.assignment.name
        submission = read_submission(Path(path), self.assignment)
        editions = editions_at(Path(path))
        choice = choose_edition(editions, self.assignment)
        if submission is None:
            blank = tuple(messages.not_started(each, None) for each in self.assignment.exercises)
            return SubmissionResult(str(path), name, blank, None, tuple(choice.unusable))
        require_known_syntax(submission)
        with launcher.worker(submission, self.limits) as worker:
            results = self.for_code_in(path).grade_exercises(worker, counted)
        require_known_library(results)
        require_released(submission, results, self._unreleased)
        passes = saved_passes(editions.get(choice.path, b""), submission.program, self.assignment)
        disputed = tuple(filter(None, (result.disagreement(passes) for result in results)))
        advice = [_SETTLING] if disputed else []
        notes = (*disputed, *advice, *submission.notes, *worker.notes)
        imports = tuple(sorted(filter(is_course_module, submission.imported)))
        flags = (*disputed, *submission.flags)
        return SubmissionResult(str(path), name, results, submission.file, notes, flags, imports)

    def grade_exercises(
        self, worker: Worker, counted: list[Trial] | None = None
    ) -> tuple[ExerciseResult, ...]:
        """One process serves all that is right: every public case, and then the secret ones."""
        submission, exercises = worker.submission, self.assignment.exercises
        started = [each for each in exercises if not submission.is_unstarted(each)]
        trials = {each.name: Trial(each, None, self.with_private) for each in started}
        for trial in trials.values():
            trial.run(worker, self.public_cases)
        for trial in trials.values():
            trial.run(worker, self.secret_cases)

        results: list[ExerciseResult] = []
        for exercise in exercises:
            first = trials.get(exercise.name)
            if first is None or (not first.shows_work and submission.looks_unstarted(exercise)):
                results.append(self._with_ids(messages.not_started(exercise, submission), first))
            else:
                faulty = [
                    e for e, r in zip(exercises, results, strict=False) if r.status != "passed"
                ]
                best = self._best(worker, first, faulty)
                results.append(self._with_ids(_describe(best, submission, faulty), best))
                if counted is not None:
                    counted.append(best)
        return tuple(results)

    def _with_ids(self, result: ExerciseResult, trial: Trial | None) -> ExerciseResult:
        """Name the checks that fail a public case, to compare with a notebook's saved passes."""
        ids = self._ids[result.name]
        if trial:
            failed = {finding.check for finding in trial.findings if not finding.case.secret}
            ids = {n: id_ for n, id_ in ids.items() if trial.exercise.checks[n] in failed}
        return replace(result, failed_public=tuple(ids.values()))

    def trial(self, worker: Worker, exercise: Exercise, mending: Mending | None = None) -> Trial:
        """One exercise alone, in a new process."""
        worker.reset()
        trial = Trial(exercise, mending, self.with_private).run(worker, self.public_cases)
        return trial.run(worker, self.secret_cases)

    def _best(self, worker: Worker, first: Trial, faulty: list[Exercise]) -> Trial:
        """Try an exercise that loses points again, each time in a new process. The best counts."""
        best, exercise = first, first.exercise
        for mending in self._ways(first, faulty, worker.submission) if first.findings else ():
            trial = self.trial(worker, exercise, mending)
            # At equal scores, the message should be about this exercise's own mistake.
            # But what a stand-in does to its arguments can be lost, and may be why this one fails.
            is_own = trial.score == best.score and _mended(trial, faulty)
            classes = (name for each in faulty if each.methods for name in each.functions)
            is_faithful = trial.stand_ins_used.isdisjoint({*self._with_side_effects, *classes})
            if trial.score > best.score or (is_own and is_faithful):
                best = trial
            if not best.findings:
                break
        return best

    def _ways(
        self, first: Trial, faulty: list[Exercise], submission: Submission
    ) -> Iterator[Mending | None]:
        """With the faulty earlier exercises replaced, with all of them replaced, and as it is.

        Later exercises are never replaced: their references may call the one under test.
        """
        module, number = reference(self.assignment), first.exercise.number
        earlier = [each for each in self.assignment.exercises if each.number < number]
        needed = [name for exercise in faulty for name in exercise.functions]
        functions = [name for each in earlier if not each.methods for name in each.functions]
        given = restored_code(self.assignment)
        closed = _private_functions(self.assignment)
        if any(check.is_watching for check in first.exercise.checks):
            # A stand-in works on copies, so it would hide what a right version of these does.
            closed |= self._with_side_effects - {*needed}
        examples, hidden = self._examples(), closed_paths(self._unreleased)
        ways = (frozenset(names) - closed for names in (needed or functions, needed + functions))
        for names in dict.fromkeys(ways):
            if names or given.names:
                stand_ins = {name: getattr(module, name) for name in sorted(names)}
                mending = Mending(
                    given.compiled, given.names, stand_ins, examples, hidden, given.students_own
                )
                yield mending
                # What the student wrote under a given name may be a helper of their own.
                if names and (own := given.rewritten_in(submission)):
                    yield replace(mending, given=given.names - own)
        if first.deserves_retry:
            yield None

    @cached_property
    def _with_side_effects(self) -> frozenset[str]:
        """The functions whose reference changes an argument, or returns a part of one."""
        module, found = reference(self.assignment), set()
        for exercise in self.assignment.exercises:
            for check in exercise.checks:
                cases = self.public_cases(exercise, check) | self.secret_cases(exercise, check)
                with suppress(TooLarge):  # then it is too large for a stand-in too
                    for case in list(cases.values())[:1]:
                        effects = side_effects(module, check, case)
                        found.update([check.function] if effects.changed or effects.shared else [])
        return frozenset(found)

    def _examples(self) -> dict[str, list[Values]]:
        """The arguments that each function is called with."""
        examples: dict[str, list[Values]] = {}
        for (function, *_), cases in self._cases.items():
            examples.setdefault(function, []).extend(case.arguments for case in cases.values())
        return examples


def _draw_of(exercise: Exercise, check: Check) -> tuple[str, str]:
    """Checks that agree in this have the same cases."""
    return check.function, case_key(exercise, check, 0)


@cache
def _private_functions(assignment: Assignment) -> frozenset[str]:
    """Those whose reference would give a private answer to whoever calls it."""
    checks = [check for exercise in assignment.exercises for check in exercise.checks]
    values = {check.function for check in checks if check.is_private and not check.has_arguments}
    private = {*assignment.functions} - {check.function for check in checks if not check.is_private}
    solution = parse_submission(solution_with(assignment), assignment.file, assignment)
    return frozenset(
        values | private | {f for f in assignment.functions if solution.uses([f]) & values}
    )


def _mended(trial: Trial, faulty: list[Exercise]) -> list[str]:
    return [each.name for each in faulty if trial.stand_ins_used.intersection(each.functions)]


def _describe(trial: Trial, submission: Submission, faulty: list[Exercise]) -> ExerciseResult:
    mended = ", ".join(_mended(trial, faulty)) or "the code that it calls"
    remark = f"Graded with a correct version of {mended}: a mistake costs only once."
    return messages.describe(trial, submission, remark=remark if trial.mending else None)
