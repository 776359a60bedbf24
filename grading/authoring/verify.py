"""Prove that an exercise's checks give every known answer the verdict that it deserves."""

from collections.abc import Iterator, Sequence
from types import ModuleType

from numpy.random import RandomState

from a4kit.assignment import Assignment
from a4kit.checks.messages import PRIVATE_FAILURE
from a4kit.checks.results import ExerciseResult, SubmissionResult
from a4kit.exercise import Check, Exercise, pickled
from a4kit.material import explained
from a4kit.runner.submission import parse_submission
from grading.authoring.answers import KnownAnswer, known_answers
from grading.authoring.rehearsal import Rehearsal
from grading.reference import solution_with, stub_source
from grading.scoring.cases import (
    FINE_NUDGE,
    fixed_cases,
    is_steady,
    passes,
    reference,
    secret_twins,
    solve,
)


def problems_of(
    assignment: Assignment, exercises: Sequence[Exercise], rehearsal: Rehearsal, secret: bytes
) -> dict[str, list[str]]:
    """All that is wrong with each exercise, by its name; nothing if it is ready for students."""
    problems = {}
    for exercise in exercises:
        with explained(exercise.label):
            problems[exercise.name] = list(_problems_of_form(assignment, exercise, secret))

    rehearsal.release(assignment)
    solution = solution_with(assignment)
    # One run clears them all. Only a failure makes it worth asking about each.
    if len(exercises) == 1 or rehearsal.complaint_at_home(assignment, solution, assignment.name):
        for name, found in problems.items():
            if said := rehearsal.complaint_at_home(assignment, solution, name):
                found.append(f"The reference fails `a4 check` in the handout:\n{said}")

    answers = [answer for exercise in exercises for answer in known_answers(assignment, exercise)]
    sources = [solution, stub_source(assignment)]
    sources += [solution_with(assignment, answer.code) for answer in answers]
    solved, blank, *others = rehearsal.grade(assignment, sources)
    for exercise in exercises:
        problems[exercise.name] += _problems_of_reference_and_stub(exercise, solved, blank)
    for answer, result in zip(answers, others, strict=True):
        # If the reference fails, so does all that was made from it.
        if solved.score == solved.max_score:
            problems[answer.exercise] += misjudgements(answer, _by_name(result))
    return problems


def misjudgements(answer: KnownAnswer, results: dict[str, ExerciseResult]) -> Iterator[str]:
    title = f"The {'right' if answer.right else 'wrong'} answer '{answer.name}'"
    for name, result in results.items():
        if answer.right or name != answer.exercise:
            if result.score < result.max_score:
                yield f"{title} loses points where it should not:\n{result.message}"
        elif result.score == result.max_score:
            yield f"{title} gets full marks."
        elif answer.name not in result.mistakes and PRIVATE_FAILURE not in result.message:
            yield f"{title} does not get its own message:\n{result.message}"


def _by_name(result: SubmissionResult) -> dict[str, ExerciseResult]:
    return {exercise.name: exercise for exercise in result.exercises}


def _problems_of_form(assignment: Assignment, exercise: Exercise, secret: bytes) -> Iterator[str]:
    module = reference(assignment)
    if [other.number for other in assignment.exercises].count(exercise.number) > 1:
        yield "Another exercise has the same number."
    answers = known_answers(assignment, exercise)
    for mistake in set(exercise.mistakes) - {a.name for a in answers if not a.right}:
        yield f"No wrong answer shows the mistake '{mistake}'."
    for check in exercise.checks:
        yield from _problems_of_check(module, exercise, check, secret)
    if later := _later_exercises_used(assignment, exercise):
        yield f"Its reference calls {later[0]}, which comes later, and would give that away."


def _problems_of_check(
    module: ModuleType, exercise: Exercise, check: Check, secret: bytes
) -> Iterator[str]:
    cases, title = fixed_cases(module, exercise, check), f"The check on line {check.line}"
    drawn = [cases[position] for position in secret_twins(module, exercise, check, cases, secret)]
    if not all(is_steady(module, exercise, check, case, FINE_NUDGE) for case in drawn):
        yield f"{title} draws a case that rounding errors decide."
    results = ((case, solve(module, check, case.arguments, seed=1)) for case in cases)
    if not check.optional and not all(passes(exercise, check, *pair) for pair in results):
        yield (
            f"{title} fails the reference itself with other random numbers. Compare what all right "
            "answers share, with a `probe` and a `margin`, or with a `judge`."
        )


def can_be_memorised(exercise: Exercise) -> bool:
    """Whether students see every case that counts."""

    def drawn(check: Check, seed: int) -> bytes:
        return pickled(list(check.draw(RandomState(seed))))

    counted = [check for check in exercise.checks if not check.optional]
    return not any(check.is_private or drawn(check, 0) != drawn(check, 1) for check in counted)


def _later_exercises_used(assignment: Assignment, exercise: Exercise) -> list[str]:
    solution = parse_submission(solution_with(assignment), assignment.file, assignment)
    names = solution.uses(exercise.functions)
    later = [other for other in assignment.exercises if other.number > exercise.number]
    return [function for other in later for function in other.functions if function in names]


def _problems_of_reference_and_stub(
    exercise: Exercise, solved: SubmissionResult, blank: SubmissionResult
) -> Iterator[str]:
    result = _by_name(solved)[exercise.name]
    if result.score < result.max_score:
        yield "\n".join(["The reference loses points:", result.message, *solved.notes])
    elif any(check.optional and check.description in result.message for check in exercise.checks):
        yield f"The reference fails an optional check:\n{result.message}"
    if _by_name(blank)[exercise.name].status != "not started":
        yield "The stub counts as work. Does its starter code pass a check by itself?"
