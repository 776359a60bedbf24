"""The one place where we patch nbgrader. tests/gradebook/test_nbgrader.py fails if it moves.

Its plugin points work on one notebook at a time. Before it calls any of them it has skipped the
submissions that have no notebook, and copied the others' files through whatever links they hold.
So we replace a converter's `start`, which the command line and Formgrader's buttons both call.
Formgrader has no plugin points, so we amend what it lists, and answer at a submission's address.
Other courses keep nbgrader's own.
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.apps import NbGraderAPI
from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from grading.course import Course
from grading.opening import open_course

Run = Callable[[BaseConverter, Course, Assignment], None]
Correction = Callable[[Course, Any], Any]  # takes nbgrader's answer, and gives ours

_LAYOUT = (
    "directory_structure",
    "source_directory",
    "release_directory",
    "submitted_directory",
    "autograded_directory",
)


def take_over(converter_class: type[BaseConverter], run: Run) -> None:
    """Let `run` do the work of `converter_class`."""

    def start(stock: Callable[..., None], converter: BaseConverter) -> None:
        course = Course(converter.coursedir.root)
        if not _is_ours(course):
            stock(converter)
            return
        try:
            _require_layout(converter.coursedir, course)
            open_course(course)
            for assignment in _chosen_assignments(converter.coursedir):
                run(converter, course, assignment)
        except A4Error as error:
            converter.log.error("%s", error.message)
            raise NbGraderException(error.message) from None

    _amend(converter_class, "start", start)


def amend_formgrader(corrections: Mapping[str, Correction], addition: Callable[[], str]) -> None:
    """`corrections` are by the name of a method of nbgrader's API. `addition` ends each page."""
    for name, correct in corrections.items():
        _amend(NbGraderAPI, name, partial(_corrected, correct))
    if base := sys.modules.get("nbgrader.server_extensions.formgrader.base"):  # only in a server

        def render(stock: Callable[..., str], handler: Any, *args: Any, **options: Any) -> str:
            page = stock(handler, *args, **options)
            is_ours = _is_ours(Course(handler.coursedir.root))
            return page.replace("</body>", f"{addition()}</body>") if is_ours else page

        _amend(base.BaseHandler, "render", render)


def take_over_marking(serve: Callable[[Any, Course, str], object]) -> None:
    """Let `serve` answer at a submission's address. It gets the handler and the submission's id."""

    def answer(stock: Callable[..., object], handler: Any, submission: str) -> object:
        course = Course(handler.coursedir.root)
        if not _is_ours(course):
            return stock(handler, submission)
        return serve(handler, course, submission)

    def set_cookie(stock: Callable[..., None], handler: Any, *args: Any, **options: Any) -> None:
        """Formgrader's empty base address would make a token sign in to its one page alone."""
        if options.get("path") == "" and _is_ours(Course(handler.coursedir.root)):
            options["path"] = "/"
        stock(handler, *args, **options)

    if handlers := sys.modules.get("nbgrader.server_extensions.formgrader.handlers"):
        for method in ("get", "post"):
            _amend(handlers.SubmissionHandler, method, answer)
        _amend(handlers.BaseHandler, "set_cookie", set_cookie)


def _amend(owner: type, name: str, around: Callable[..., Any]) -> None:
    """Let `around` be the method, with nbgrader's own as its first argument."""
    method = getattr(owner, name)
    stock = getattr(method, "stock", method)  # a configuration is loaded many times

    def amended(*args: Any, **options: Any) -> Any:
        return around(stock, *args, **options)

    amended.stock = stock  # type: ignore[attr-defined]
    setattr(owner, name, amended)


def _corrected(
    correct: Correction, stock: Callable[..., Any], api: NbGraderAPI, *args: Any, **options: Any
) -> Any:
    course = Course(api.coursedir.root)
    if not _is_ours(course) or getattr(api, "is_listing", False):  # its lists call each other
        return stock(api, *args, **options)
    api.is_listing = True
    try:
        return correct(course, stock(api, *args, **options))
    finally:
        api.is_listing = False


def _is_ours(course: Course) -> bool:
    return course.exists() or course.secret_file.exists() or course.state.exists()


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
