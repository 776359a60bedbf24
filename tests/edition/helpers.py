"""Simulated students of the one-notebook edition."""

import copy
import uuid

import nbformat

from a4kit.runner.submission.exercise_cells import pieces_of
from grading.authoring.lessons import instructor_notebook
from grading.reference import solution_with


def cell_with(notebook, text):
    [cell] = [cell for cell in notebook.cells if text in cell.source]
    return cell


def exercise_cell(notebook, function):
    return cell_with(notebook, f"def {function}(")


def with_code(blank, assignment, source=None):
    """Each exercise's cell filled in from the module `source`, or from the reference."""
    notebook = copy.deepcopy(blank)
    pieces = pieces_of(source or solution_with(assignment), assignment)
    for exercise in assignment.exercises:
        texts = [piece.text for piece in pieces if piece.function in exercise.functions]
        exercise_cell(notebook, exercise.name).source = "\n\n\n".join(texts)
    return notebook


def with_answers(notebook, assignment):
    notebook = copy.deepcopy(notebook)
    model = {cell.id: cell.source for cell in instructor_notebook(assignment).cells}
    for cell in notebook.cells:
        if cell.metadata.a4.role == "answer":
            cell.source = model[cell.id]
    return notebook


def without_marks(notebook, ids=True, metadata=True):
    """As a tool may save it."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.id = str(uuid.uuid4()) if ids else cell.id
        cell.metadata = nbformat.from_dict({"id": cell.id[:12]}) if metadata else cell.metadata
    notebook.metadata = nbformat.NotebookNode() if metadata else notebook.metadata
    return notebook


def saved(notebook):
    return nbformat.writes(notebook).encode()
