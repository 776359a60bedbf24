"""The grading notebook: what formgrader and the feedback show for a submission.

It is built here for every student and never executed, so nothing in a student's own notebook can
affect a grade. Whatever comes from a student stands in plain-text outputs.
"""

import json
from typing import Any

from a4kit.assignment import Assignment, Question
from a4kit.checks.results import SubmissionResult
from a4kit.notebooks.file import Cell

# Should anything ever execute the notebook, an exercise fails instead of earning its points.
_NOT_FOR_RUNNING = 'raise RuntimeError("Only `nbgrader autograde` in an a4 course grades this.")'


def source_notebook(assignment: Assignment) -> bytes:
    cells = [
        _exercise_cell(exercise.name, exercise.points, _NOT_FOR_RUNNING)
        for exercise in assignment.exercises
    ]
    return _notebook(assignment, cells + [_question_cell(q) for q in assignment.questions])


def graded_notebook(assignment: Assignment, result: SubmissionResult | None) -> bytes:
    found = [f"Graded file: {result.file}", *result.notes] if result else ["No code was found."]
    cells = [_code_cell("summary", "# The submission", "\n".join(found))]
    said = {each.name: each.message for each in result.exercises} if result else {}
    for exercise in assignment.exercises:
        name, source = exercise.name, f"# Exercise {exercise.number}: {exercise.name}"
        cells.append(_exercise_cell(name, exercise.points, source, said.get(name, "")))
    return _notebook(assignment, cells + [_question_cell(q) for q in assignment.questions])


def cover_notebook(assignment: Assignment) -> bytes:
    """nbgrader's assignment list and fetch_feedback look for a notebook at a release's top."""
    lesson, report = assignment.notebook, f"{assignment.stem}_<student number>.pdf"
    text = (
        f"# {assignment.title}\n\n"
        f"The lesson is [{lesson}]({lesson}). Your code goes in `{assignment.file}`.\n\n"
        "Leave this notebook in this folder: your feedback is found by its name."
    )
    if assignment.questions:
        text += f" Before you submit, put your report `{report}` here too."
    cell = {"cell_type": "markdown", "id": "cover", "metadata": {}, "source": text}
    return _notebook(assignment, [cell])


def _notebook(assignment: Assignment, cells: list[Cell]) -> bytes:
    # Plain JSON, since nbformat would validate each of a class's notebooks again.
    metadata = {
        "a4": {"version": 1, "assignment": assignment.name},
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


def _code_cell(name: str, source: str, output: str) -> Cell:
    text = output.encode(errors="replace").decode()  # a lone surrogate would break the page
    return {
        "cell_type": "code",
        "id": name,
        "metadata": {},
        "source": source,
        "execution_count": None,
        "outputs": [{"output_type": "stream", "name": "stdout", "text": text}] if text else [],
    }


def _exercise_cell(name: str, points: float, source: str, output: str = "") -> Cell:
    return _code_cell(name, source, output) | {"metadata": _graded(name, points, by_hand=False)}


def _question_cell(question: Question) -> Cell:
    return {
        "cell_type": "markdown",
        "id": question.name,
        "metadata": _graded(question.name, question.points, by_hand=True),
        "source": f"### {question.heading}",
    }


def _graded(name: str, points: float, *, by_hand: bool) -> dict[str, Any]:
    kind = {"grade": True, "solution": by_hand, "locked": not by_hand, "task": False}
    return {"nbgrader": {"schema_version": 3, "grade_id": name, "points": points, **kind}}
