"""The page that formgrader shows for one submission, drawn afresh on each visit.

Scores and comments are loaded and saved by nbgrader's own scripts, through its own API.
"""

import secrets
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from a4kit.assignment import Assignment, find_assignment
from a4kit.errors import A4Error
from a4kit.runner.submission import read_submission
from grading.authoring.lessons import marking_guide
from grading.collecting.parts import find_notebook, find_report
from grading.course import Course
from grading.gradebook.database import forget_cached_rows
from grading.gradebook.marks import StudentMarks, load_marks
from grading.marking.markup import templates
from grading.marking.notebook import Block, read_blocks
from grading.marking.report import DrawnReport, draw_report
from grading.opening import open_course
from grading.scoring.staleness import load_results


@dataclass(frozen=True)
class Progress:
    """How far the class is with one question."""

    left: int
    next_unmarked: str | None  # another student's address


def marking_page(resources: dict[str, Any]) -> str:
    """`resources` is what formgrader tells its template."""
    forget_cached_rows()
    course = Course(Path(resources["metadata"]["path"]).parents[2])
    try:
        open_course(course)
        return _render(course, find_assignment(resources["assignment_id"]), resources)
    except A4Error as error:
        return templates("grading.marking").from_string("<p>{{ text }}</p>").render(text=error)


def _render(course: Course, assignment: Assignment, resources: dict[str, Any]) -> str:
    student = resources["student"]
    folder, cache = course.submitted(student, assignment.name), course.state / "pages"
    marks_of = load_marks(course, assignment)
    order = sorted(marks_of, key=lambda each: marks_of[each].id)  # nbgrader's: random, and fixed
    place = order.index(student)
    reports = {
        each: report
        for each in order[place + 1 :] + order[: place + 1]  # this student comes last
        if assignment.questions
        and (report := find_report(course.submitted(each, assignment.name), assignment))
    }
    report = reports.get(student)
    drawn = draw_report(report, cache) if report else DrawnReport()
    if upcoming := next(iter(reports.values()), None):
        Thread(target=draw_report, args=(upcoming, cache), daemon=True).start()

    markable = [marks_of[each] for each in reports]
    submission = None if folder.is_symlink() else read_submission(folder, assignment)
    return (
        templates("grading.marking")
        .get_template("page.html")
        .render(
            formgrader=resources,
            nonce=secrets.token_urlsafe(),
            assignment=assignment,
            exercises=assignment.exercises,
            guide=marking_guide(assignment),
            marks=marks_of[student],
            record=load_results(course, assignment, [student]).get(student),
            place=place,
            addresses=[marks_of[each].id for each in order],
            progress={
                question.name: _progress(markable, question.name, marks_of[student])
                for question in assignment.questions
            },
            report_path=report.relative_to(course.root).as_posix() if report else None,
            report=drawn,
            submission=submission,
            notebook=_notebook(folder, assignment),
        )
    )


def _progress(markable: list[StudentMarks], question: str, current: StudentMarks) -> Progress:
    unmarked = [marks.id for marks in markable if marks[question].score is None]
    return Progress(len(unmarked), next((id_ for id_ in unmarked if id_ != current.id), None))


def _notebook(folder: Path, assignment: Assignment) -> list[Block]:
    path = find_notebook(folder, assignment)
    try:
        return read_blocks(path, assignment) if path else []
    except A4Error as error:
        return [Block("text", error.message)]
