"""What `nbgrader generate_assignment` does in our courses."""

from nbgrader.converters import BaseConverter

from a4kit.assignment import Assignment
from grading.course import Course
from grading.files import replace_folder
from grading.gradebook.database import open_gradebook
from grading.nbgrader.notebook import cover_notebook
from grading.nbgrader.setup import prepare_assignment


def generate_release(converter: BaseConverter, course: Course, assignment: Assignment) -> None:
    """`nbgrader generate_assignment`: a handout of this one alone, and nothing in source/."""
    from grading.authoring.handout import handout_files

    if not converter.no_database:
        with open_gradebook(course) as gradebook:
            prepare_assignment(course, gradebook, assignment)
    release = course.root / "release" / assignment.name
    if release.exists() and not converter.force:
        converter.log.info("Skipping existing assignment: %s (--force replaces it)", release)
        return
    files = handout_files(chosen=[assignment])
    files = {name: files[name] for name in files if not name.startswith(".github/")}
    replace_folder(release, files | {f"{assignment.name}.ipynb": cover_notebook(assignment)})
    converter.log.info("Wrote %s", release)
