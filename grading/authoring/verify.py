"""Prove that an exercise's checks give every known answer the verdict that it deserves."""

from collections.abc import Iterator

from a4kit.assignment import Assignment
from a4kit.checks.attempt import Attempt
from a4kit.checks.records import public_cases
from a4kit.exercise import Exercise
from a4kit.results import ExerciseResult
from a4kit.runner.submission import parse_submission
from a4kit.runner.worker import Launcher
from grading.authoring.answers import Answer, known_answers
from grading.reference import solution_with, stub_path, stub_source
from grading.scoring.cases import is_steady, reference
from grading.scoring.grader import Grader


def problems_of(grader: Grader, exercise: Exercise, launcher: Launcher) -> Iterator[str]:
    """Everything that is wrong with this exercise; nothing if it is ready for students."""
    yield from _problems_of_form(grader, exercise)
    yield from _problems_of_stub_and_reference(grader, exercise, launcher)
    for answer in known_answers(grader.assignment, exercise):
        results = grade_source(grader, solution_with(grader.assignment, answer.code), launcher)
        yield from misjudgements(answer, results)


def grade_source(grader: Grader, source: str, launcher: Launcher) -> dict[str, ExerciseResult]:
    submission = parse_submission(source, grader.assignment.file, grader.assignment)
    with launcher.worker(submission) as worker:
        return {result.name: result for result in grader.grade_exercises(worker)}


def misjudgements(answer: Answer, results: dict[str, ExerciseResult]) -> Iterator[str]:
    title = f"The {'right' if answer.right else 'wrong'} answer '{answer.name}'"
    for name, result in results.items():
        if answer.right or name != answer.exercise:
            if result.score < result.max_score:
                yield f"{title} loses points where it should not:\n{result.message}"
        elif result.score == result.max_score:
            yield f"{title} gets full marks."
        elif answer.name not in result.mistakes:
            yield f"{title} does not get its own message:\n{result.message}"


def _problems_of_form(grader: Grader, exercise: Exercise) -> Iterator[str]:
    assignment = grader.assignment
    if not 2 <= len(exercise.hints) <= 3:
        yield "It needs two or three hints."
    if [other.number for other in assignment.exercises].count(exercise.number) > 1:
        yield "Another exercise has the same number."
    answers = known_answers(assignment, exercise)
    for mistake in set(exercise.mistakes) - {a.name for a in answers if not a.right}:
        yield f"No wrong answer shows the mistake '{mistake}'."
    for check in exercise.checks:
        cases = [
            *grader.public_cases(exercise, check).values(),
            *grader.secret_cases(exercise, check).values(),
        ]
        if not check.optional and not any(case.secret for case in cases):
            yield f"`{check.draw.__name__}` draws nothing random, so it can be memorised."
        if not all(is_steady(reference(assignment), exercise, check, case) for case in cases):
            yield f"A public case of `{check.draw.__name__}` is a near tie."
    if later := _later_exercises_used(assignment, exercise):
        yield f"Its reference calls {later[0]}, which comes later, and would give that away."


def _later_exercises_used(assignment: Assignment, exercise: Exercise) -> list[str]:
    names = parse_submission(solution_with(assignment), "solution.py", assignment).uses(
        exercise.functions
    )
    later = [other for other in assignment.exercises if other.number > exercise.number]
    return [function for other in later for function in other.functions if function in names]


def _problems_of_stub_and_reference(
    grader: Grader, exercise: Exercise, launcher: Launcher
) -> Iterator[str]:
    assignment = grader.assignment
    stubs, solution = stub_source(assignment), solution_with(assignment)
    if stub_path(assignment).read_text(encoding="utf-8") != stubs:
        yield f"a4/{assignment.module}.py is not the stub of the solution: run `a4-grade build`."
    if grade_source(grader, stubs, launcher)[exercise.name].status != "not started":
        yield "The stub holds work: mark the whole body as the solution."
    result = grade_source(grader, solution, launcher)[exercise.name]
    if result.score < result.max_score:
        yield f"The reference loses points:\n{result.message}"
    with launcher.worker(parse_submission(solution, "solution.py", assignment)) as worker:
        local = Attempt(exercise).run(worker, public_cases)
    if local.findings or local.advice:
        yield "The reference does not give the recorded results: run `a4-grade build`."
