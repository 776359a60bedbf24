"""The one-notebook edition: a lesson that carries the engine and its part of the course."""

import base64
import textwrap
from pathlib import Path
from typing import Any

import nbformat
from packaging.requirements import Requirement

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.material import PACKAGE
from a4kit.notebooks.cells import seal_of
from a4kit.notebooks.file import read_notebook, source_of
from a4kit.runner.submission.exercise_cells import EDITION, Piece, built_pieces, pieces_of
from grading.authoring.files import Files, filled, read_tree, zipped
from grading.authoring.handout.files import course_files_for
from grading.authoring.handout.images import with_images_inside
from grading.authoring.lessons.single import single_notebook
from grading.authoring.libraries import KIT
from grading.course import Course
from grading.files import write_atomically
from grading.reference import stub_path

_ALWAYS_NEEDED = ("click", "cloudpickle", "ipywidgets", "numpy", "psutil", "rich")


def write_single_notebook(assignment: Assignment, path: Path) -> None:
    if path.suffix != ".ipynb":
        raise A4Error(f"Colab and Jupyter would not open {path}. End its name in .ipynb.")
    if course := Course.around():
        course.refuse_as_output(path)
    if path.exists() and not _is_as_written(path):
        raise A4Error(f"{path} exists, and may hold someone's work. Choose another name.")
    # Nothing is carried but what the handout has, so this can leak no more than that.
    files = {
        name: content
        for name, content in course_files_for([assignment]).items()
        if name.startswith(f"{PACKAGE}/")
    }
    pieces = pieces_of(files[assignment.file].decode(), assignment)
    built = built_pieces(assignment) if stub_path(assignment).is_file() else None
    if built is None or _given(pieces) != _given(built):  # which is what grading will use
        raise A4Error(f"{assignment.file} is not up to date. Run `a4-grade build` first.")
    libraries = {each.name: Requirement(each.requirements[0]).name for each in assignment.libraries}
    fields = {
        "name": assignment.name,
        "edition": f"{EDITION}`{assignment.name}`",
        "needed": {name: name for name in _ALWAYS_NEEDED} | libraries,
        "packed": _packed(files | read_tree(KIT, KIT.name)),
    }
    opening, start = (
        filled(f"notebook/{name}", fields).strip() for name in ("opening.md", "start.py")
    )
    notebook = single_notebook(assignment, pieces, opening, start)
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "seal" in cell.metadata.a4:
            cell.source = with_images_inside(cell.source)
            cell.metadata.a4.seal = seal_of(cell.source)
    notebook.metadata["a4"] = {"edition": fields["edition"], "seal": _seal(notebook)}
    write_atomically(path, f"{nbformat.writes(notebook)}\n".encode())


def _is_as_written(path: Path) -> bool:
    notebook = read_notebook(path)
    return notebook.get("metadata", {}).get("a4", {}).get("seal") == _seal(notebook)


def _seal(notebook: dict[str, Any]) -> str:
    return seal_of("".join(map(source_of, notebook["cells"])))


def _given(pieces: list[Piece]) -> list[str]:
    return [piece.text for piece in pieces if piece.function is None]


def _packed(files: Files) -> str:
    """A zip as lines of text."""
    return textwrap.fill(base64.b64encode(zipped(files)).decode(), width=400)
