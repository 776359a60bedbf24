"""Every file that students get."""

import ast
import json
import re
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from a4kit.material import PACKAGE
from a4kit.notebooks.file import Cell, notebook_bytes, read_notebook
from a4kit.runner.submission.provided import text_digest
from a4kit.update.pairing import id_of, successors
from a4kit.workspace.folder import MANIFEST
from grading.authoring.files import Files
from grading.authoring.generated import generated_files
from grading.authoring.handout.images import images_of
from grading.authoring.handout.needs import files_for
from grading.authoring.handout.pages import pages
from grading.authoring.handout.wheel import kit_wheel
from grading.authoring.lessons import student_notebook
from grading.authoring.libraries import libraries_for
from grading.reference import stub_source

MANIFEST_VERSION = 1


def handout_files(
    url: str | None = None,
    onto: Path | None = None,
    chosen: Sequence[Assignment] = (),
    held: Collection[str] = (),
) -> Files:
    """Map each path in the handout of the `chosen` assignments, or of all, to its content.

    `a4 update` looks for corrections at `url`. `onto` is the handout that is being corrected, and
    `held` are its files.
    """
    chosen = chosen or list(assignments().values())
    contents = course_files_for(chosen, held)
    libraries = libraries_for(chosen, contents)
    for assignment in chosen:
        name, notebook = assignment.notebook, student_notebook(assignment)
        contents |= images_of(notebook)
        if onto and (onto / name).is_file():
            _keep_ids(read_notebook(onto / name)["cells"], notebook.cells)
        for cell in notebook.cells:
            cell.source = cell.source.splitlines(keepends=True)
        contents[name] = notebook_bytes(notebook)

    wheel, packed = kit_wheel(onto)
    contents |= {wheel: packed, **pages(wheel, chosen, libraries)}

    digests = {name: text_digest(content) for name, content in sorted(contents.items())}
    manifest = {"version": MANIFEST_VERSION, "url": url, "files": digests}
    contents[MANIFEST] = (json.dumps(manifest, indent=1) + "\n").encode()
    return dict(sorted(contents.items()))


def course_files_for(chosen: Sequence[Assignment], held: Collection[str] = ()) -> Files:
    """The package and its tests, as far as these assignments need them."""
    contents = files_for(chosen, held)
    for assignment in chosen:
        generated = generated_files(assignment)
        _refuse_copies(assignment, {n: c for n, c in contents.items() if n not in generated})
    return contents


def _keep_ids(old: list[Cell], new: list[Cell]) -> None:
    """A changed id would conflict in `git pull`: its line is next to one that running changes."""
    inherited = {j: id_of(old[i]) for i, j in successors(old, new).items() if id_of(old[i])}
    taken = set(inherited.values())
    for position, cell in enumerate(new):
        choices = (cell["id"] if n == 1 else f"{cell['id']}-{n}" for n in count(1))
        cell["id"] = inherited.get(position) or next(c for c in choices if c not in taken)
        taken.add(cell["id"])


def _refuse_copies(assignment: Assignment, contents: Files) -> None:
    """A backup such as mine.py may hold answers. Its name or its docstrings betray it."""
    signs = [
        (re.compile(rf"(def|class) {node.name}\b".encode()), text.splitlines()[0].encode())
        for node in ast.parse(stub_source(assignment)).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and (text := ast.get_docstring(node))
    ]
    namesake = re.compile(rf"{PACKAGE}/{assignment.module}\b")
    for name, content in contents.items():
        quotes_one = any(text in content and header.search(content) for header, text in signs)
        if quotes_one or namesake.match(name):
            raise A4Error(
                f"{name} looks like a copy of {assignment.file}, so it may hold answers. "
                "Move it elsewhere, and try again."
            )
