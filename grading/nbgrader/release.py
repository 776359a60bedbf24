"""What `nbgrader generate_assignment` does in our courses."""

from nbgrader.converters import BaseConverter

from a4kit.assignment import Assignment, assignments
from grading.course import Course
from grading.files import replace_folder
from grading.gradebook.database import open_gradebook
from grading.nbgrader.notebook import cover_notebook
from grading.nbgrader.setup import prepare_assignment


def generate_release(converter: BaseConverter, course: Course, assignment: Assignment) -> None:
    """`nbgrader generate_assignment`: the handout's files. Nothing in source/ is released."""
    from grading.authoring.handout import handout_files

    if not converter.no_database:
        with open_gradebook(course) as gradebook:
            prepare_assignment(course, gradebook, assignment)
    release = course.root / "release" / assignment.name
    if release.exists() and not converter.force:
        converter.log.info("Skipping existing assignment: %s (--force replaces it)", release)
        return
    other_lessons = tuple(f"notebooks/{n}.ipynb" for n in assignments() if n != assignment.name)
    files = handout_files() | {f"{assignment.name}.ipynb": cover_notebook(assignment)}
    left_out = (".github/", *other_lessons)
    replace_folder(release, {name: files[name] for name in files if not name.startswith(left_out)})
    converter.log.info("Wrote %s", release)
