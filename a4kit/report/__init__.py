"""The report: the answers in a lesson's notebook, typeset as a PDF.

`answers` finds each question's cells. `cells`, `prose`, `tables`, `maths` and `images` turn them
into `sections` of `nodes`, and `pdf` hands those to Typst. `obstacles` says what is left to do.
"""

from collections.abc import Mapping

from a4kit.assignment import Assignment
from a4kit.report.answers import Answer, Answers


def render_pdf(
    assignment: Assignment, student: str, answers: Mapping[int, str], *, name: str = ""
) -> bytes:
    """Make a report from each question's Markdown, by number. Images go in as `data:` links."""
    from a4kit.report.pdf import typeset  # the one notebook uses this package without Typst

    by_question = {question.number: Answer() for question in assignment.questions}
    for number, text in answers.items():
        by_question[number].cells.append({"cell_type": "markdown", "source": text})
    return typeset(assignment, student, Answers(by_question), name=name).pdf
