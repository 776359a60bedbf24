"""The lesson's cells in the one-notebook edition, where no file lies beside the notebook."""

import re
from functools import partial

from nbformat import NotebookNode

from a4kit.assignment import Assignment
from a4kit.exercise import Exercise
from a4kit.notebooks.cells import STARTED
from a4kit.runner.submission.exercise_cells import Piece
from grading.authoring.lessons.master import MasterCell
from grading.authoring.lessons.notebooks import (
    blank_question,
    check_cells,
    lesson_cells,
    new_cell,
    notebook_of,
)

_MARK = re.compile(r"^(?:import|%reload_ext) (a4(?:\.lesson)?(?:  # needs .*)?)$", re.MULTILINE)
# These show in the traceback of a new kernel, which has nothing of ours yet to explain the error.
_ADVICE = "# not found? Install nothing: run the top cell"
_REMINDER = '# After a restart, first run "Start here" at the top.\n'
_LINK_TO_A_FILE = re.compile(r"(?<!!)\[([^\[\]]+)\]\([\w./-]+\.(?:py|ipynb|md)(?:#[^)]*)?\)")


def single_notebook(
    assignment: Assignment, pieces: list[Piece], opening: str, start: str
) -> NotebookNode:
    """`pieces` are those of the stub. `opening` is the first text, and `start` the first code."""
    exercise_cells = partial(_exercise, assignment, pieces)
    cells = list(lesson_cells(assignment, blank_question, exercise_cells, edition="notebook"))
    for cell in cells:
        _adapt(cell)
    first = new_cell("hidden code", start, f"{assignment.name}-edition-start", role="lesson")
    first.metadata.cellView = "form"
    text = new_cell("markdown", opening, f"{assignment.name}-edition-opening", role="lesson")
    return notebook_of([text, first, *cells])


def _exercise(assignment: Assignment, pieces: list[Piece], exercise: Exercise) -> list[MasterCell]:
    """Each stretch of given code is shown below the exercise that it follows in the module."""
    own = [place for place, piece in enumerate(pieces) if piece.function in exercise.functions]
    following = [piece for place in own for piece in pieces[place + 1 : place + 2]]
    opening = pieces[:1] if exercise is assignment.exercises[0] else []
    return [
        *_given(opening, "Every exercise starts from this code, which is loaded already."),
        MasterCell("code", _REMINDER + "\n\n\n".join(pieces[place].text for place in own)),
        *check_cells(exercise),
        *_given(following, "This code is loaded already, and your exercises may use it."),
    ]


def _given(pieces: list[Piece], remark: str) -> list[MasterCell]:
    texts = (piece.text for piece in pieces if piece.function is None)
    return [
        MasterCell("markdown", f"*Given.* {remark}\n\n````python\n{text}\n````") for text in texts
    ]


def _adapt(cell: NotebookNode) -> None:
    if cell.cell_type == "markdown":
        cell.source = _LINK_TO_A_FILE.sub(r"\1", cell.source)
        for name, bundle in cell.pop("attachments", {}).items():  # Colab shows no attachments
            link = f'(data:image/png;base64,{bundle["image/png"]} "Target")'
            cell.source = cell.source.replace(f"(attachment:{name})", link)
        return
    cell.source = _MARK.sub(rf"import {STARTED}, \1  {_ADVICE}", cell.source, count=1)
    if "jupyter" in cell.metadata:  # Colab folds a cell that has a title
        cell.source, cell.metadata.cellView = re.sub(r"\A# ", "#@title ", cell.source), "form"
