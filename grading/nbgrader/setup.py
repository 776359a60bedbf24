"""Making a course folder that nbgrader can work in."""

import json
import os
import secrets
from pathlib import Path

from nbgrader.api import Gradebook

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from a4kit.material import material_root
from grading.course import Course
from grading.files import write_atomically
from grading.gradebook.database import COURSE_ID, connect, open_gradebook
from grading.gradebook.schema import create_database, register_cells
from grading.gradebook.shown import MarkBook
from grading.material import BUNDLED
from grading.nbgrader.notebook import source_notebook
from grading.opening import open_course
from grading.settings import settings_template

_CONFIG = f'''\
# nbgrader would log a failed import and go on to run students' notebooks unconfined.
try:
    from grading.nbconfig import configure
except ImportError as error:
    raise SystemExit(f"Use the nbgrader that is installed with a4-grade ({{error}}).") from None

c = get_config()
configure(c, __file__)

# Your own nbgrader settings go here. The course's name in nbgrader's exchange:
c.CourseDirectory.course_id = "{COURSE_ID}"
'''


def init_course(root: Path) -> Course:
    """Make a course folder, or add what an existing one lacks. Marks and settings are kept."""
    course = Course(root)
    material = material_root()
    named = None if material == BUNDLED else Path(os.path.relpath(material, course.root)).as_posix()
    if course.exists() and course.material != material:
        raise A4Error(
            f"{course.root} belongs to the course in {course.material}, not to {material}. "
            "To change that, set `material` at the top of its course.toml."
        )
    config = course.root / "nbgrader_config.py"
    if config.is_file() and b"grading.nbconfig" not in config.read_bytes():
        raise A4Error(f"{course.root} holds another nbgrader course. Choose a folder of its own.")
    try:
        if not course.database.exists():
            course.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        (course.root / "submitted").mkdir(exist_ok=True)
        for path, text in {
            config: _CONFIG,
            course.root / "course.toml": settings_template(named),
        }.items():
            if not path.exists():
                write_atomically(path, text.encode())
        create_database(course)
        with open_gradebook(course) as gradebook:
            open_course(course)
            for assignment in assignments().values():
                prepare_assignment(course, gradebook, assignment)
        if not course.secret_file.exists():
            write_atomically(course.secret_file, secrets.token_hex(32).encode(), private=True)
    except OSError as error:
        raise A4Error(f"Cannot make a course in {course.root}: {error.strerror}.") from None
    return course


def prepare_assignment(course: Course, gradebook: Gradebook, assignment: Assignment) -> None:
    """Register the assignment's cells, and write its source notebook."""
    source, name = source_notebook(assignment), assignment.name
    with connect(course, write=True) as db:  # the rows of a cell that goes may hold a new mark
        MarkBook(db, assignment).take_in()
    register_cells(gradebook, name, json.loads(source)["cells"])
    write_atomically(course.root / "source" / name / f"{name}.ipynb", source)
