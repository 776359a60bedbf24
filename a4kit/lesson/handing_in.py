"""In the one notebook: where the file that is handed in says less than the kernel does."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from a4kit.assignment import Assignment
from a4kit.checks.notebook import own_notebook
from a4kit.checks.passes import code_of
from a4kit.checks.report import AssignmentResults
from a4kit.errors import A4Error
from a4kit.notebooks.file import parse_notebook
from a4kit.report import obstacles
from a4kit.report.answers import find_answers
from a4kit.runner.submission.notebooks import code_in_edition
from a4kit.runner.submission.program import Program

_NOT_FOUND = (
    "This notebook could not be read from here. Before you hand in, restart and run all "
    "cells, and see that every answer shows its output."
)


def before_handing_in(checked: AssignmentResults) -> str:
    """It reads the notebook as `collect` will. "" means that nothing stands in the way."""
    if (found := own_notebook(checked.assignment)) is None:
        return _NOT_FOUND
    name, content = found
    try:
        problems = [*_in_the_code(content, checked), *_in_the_answers(content, checked.assignment)]
    except A4Error as error:
        problems = [f"The notebook cannot be graded: {error.message}."]
    except (LookupError, TypeError, AttributeError):  # an output of an odd shape
        return _NOT_FOUND
    if not problems:
        return ""
    heading = "Before you hand in:"
    if name:
        heading = f"Before you hand in, save and run this cell again. In {name}, as last saved:"
    return "\n".join([heading, *(f"- {problem}" for problem in problems)])


def _in_the_code(content: bytes, checked: AssignmentResults) -> Iterator[str]:
    code = code_in_edition(content, checked.assignment)
    yield from (f"{doubt[0].upper()}{doubt[1:]}." for doubt in code.doubts)
    ran, saved = checked.submission.program, Program(code.source, "")
    for exercise, result in zip(checked.assignment.exercises, checked.results, strict=True):
        if result.status == "passed" and code_of(exercise, ran) != code_of(exercise, saved):
            yield (
                f"Exercise {exercise.number}, `{exercise.name}`, passed with other code than "
                "would be graded. Its cell is unsaved, changed, gone, or above another try."
            )


def _in_the_answers(content: bytes, assignment: Assignment) -> Iterator[str]:
    answers = find_answers(parse_notebook(content, "it")["cells"], assignment)
    asked = (question.number for question in assignment.questions if not question.bonus)
    if empty := [str(number) for number in asked if not answers.by_question[number].cells]:
        yield f"No answer yet to question {', '.join(empty)}."
    try:
        from a4kit.report.images import Images
        from a4kit.report.sections import draw_sections
    except ModuleNotFoundError as error:
        sections = []
        yield f"Without the package `{error.name}`, this cannot tell what the report would lack."
    else:
        with TemporaryDirectory() as store:
            sections = draw_sections(assignment, answers, Images(Path(store), folder=None))
    yield from obstacles.in_the_answers(assignment, answers, sections)
    yield from obstacles.flaws(sections)
