"""The one place where we reach into nbgrader: handing a converter's batch to our own function.

nbgrader's plugin points work on one notebook at a time. Before it calls any of them it has skipped
the submissions that have no notebook, and copied the others' files through whatever links they
hold. So within our course folders we replace `start`, which the command line and formgrader's
buttons both call. Arguments, configuration and logging remain nbgrader's.
"""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from grading.course import Course
from grading.material import use_built_material

Batch = Callable[[BaseConverter, Course, Assignment], None]

_LAYOUT = (
    "directory_structure",
    "source_directory",
    "release_directory",
    "submitted_directory",
    "autograded_directory",
)


def take_over(converter_class: type[BaseConverter], run: Batch) -> None:
    """Let `run` do the work of `converter_class`. Other courses on the server keep nbgrader's."""
    stock = getattr(converter_class.start, "stock", converter_class.start)  # configs load twice

    def start(converter: BaseConverter) -> None:
        course = Course(converter.coursedir.root)
        if not (course.exists() or course.state.exists()):
            stock(converter)
            return
        try:
            _require_layout(converter.coursedir, course)
            use_built_material(course.material)
            for assignment in _chosen_assignments(converter.coursedir):
                run(converter, course, assignment)
        except A4Error as error:
            converter.log.error("%s", error.message)
            raise NbGraderException(error.message) from None

    start.stock = stock  # type: ignore[attr-defined]
    converter_class.start = start


def chosen_students(converter: BaseConverter, students: Iterable[str]) -> list[str]:
    """Those of `students` that --student and CourseDirectory.student_id_exclude leave."""
    pattern = converter.coursedir.student_id
    excluded = converter.coursedir.student_id_exclude.split(",")
    return [s for s in students if (s == pattern or fnmatchcase(s, pattern)) and s not in excluded]


def _chosen_assignments(folders: CourseDirectory) -> list[Assignment]:
    names = [name for name in assignments() if fnmatchcase(name, folders.assignment_id)]
    if not names:
        choices = " or ".join(assignments())
        raise A4Error(
            f"There is no assignment {folders.assignment_id!r}. Choose {choices}. "
            "Other nbgrader assignments need a course folder of their own."
        )
    names = [name for name in names if fnmatchcase(name, folders.notebook_id)]
    if not names:
        raise A4Error(f"There is no notebook {folders.notebook_id!r}. Leave out --notebook.")
    return [assignments()[name] for name in names]


def _require_layout(folders: CourseDirectory, course: Course) -> None:
    """Refuse settings under which nbgrader and a4-grade would look in different places."""
    changed = [name for name in _LAYOUT if getattr(folders, name) != folders.trait_defaults(name)]
    if Path(folders.db_url.removeprefix("sqlite:///")).resolve() != course.database.resolve():
        changed.append("db_url")
    if changed:
        raise A4Error(f"This course needs nbgrader's default for CourseDirectory.{changed[0]}.")
