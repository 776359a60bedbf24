"""Bring the generated files in a copy of the course up to date."""

import json
from pathlib import Path

import nbformat

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.material import material_root, use_material
from grading.authoring import lessons
from grading.authoring.files import write_tree
from grading.authoring.generated import generated_files, records_on_disk, relative, written_in
from grading.authoring.handout.images import images_of
from grading.authoring.handout.needs import files_for, up_to
from grading.authoring.libraries import require_installed
from grading.course import material_here
from grading.files import write_atomically
from grading.material import BUNDLED, copy_around, mark_as_own, masters_folder, read_source
from grading.reference import stub_path


def use_material_here() -> None:
    """Start a command for authors."""
    root = material_here()
    use_material(root)
    mark_as_own(root)
    require_installed()


def use_editable_copy() -> None:
    """The course that comes with a4-grade is edited only from inside a clone of it."""
    if material_here() == BUNDLED and copy_around() != BUNDLED:
        raise A4Error(
            "This is not a copy of the course. Go to yours, or make one with `a4-grade new DIR`."
        )
    use_material_here()


def build(assignment: Assignment, targets: bool = False) -> list[Path]:
    """Write the stubs, the records and the two notebooks. Return the notebooks."""
    files, stub = generated_files(assignment), stub_path(assignment)
    # These refuse now what could not be handed out later.
    files_for(up_to(assignment))
    images_of(lessons.student_notebook(assignment))
    if stub.is_file() and (work := written_in(read_source(stub), assignment)):
        raise A4Error(
            f"{stub} has code in the exercise `{work[0]}`, which would be lost. Move the file "
            "away, then build again."
        )
    current = assignment.starters_file
    if current.is_file() and current.read_bytes() != files.get(relative(current)):
        with assignment.earlier_starters_file.open("a", encoding="utf-8") as earlier:
            print(json.dumps(json.loads(current.read_bytes())), file=earlier)
    write_tree(material_root(), files)
    for name in set(records_on_disk(assignment)) - set(files):
        (material_root() / name).unlink()
    if targets:
        lessons.draw_targets(assignment)
    notebooks = {
        masters_folder() / f"{assignment.name}.ipynb": lessons.student_notebook,
        masters_folder() / f"{assignment.name}-instructor.ipynb": lessons.instructor_notebook,
    }
    for path, version in notebooks.items():
        write_atomically(path, f"{nbformat.writes(version(assignment))}\n".encode())
    return list(notebooks)
