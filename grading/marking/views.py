"""A student's report, code and notebook, as HTML that runs nothing."""

from contextlib import suppress
from pathlib import Path
from threading import Lock

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.runner.submission import read_submission
from grading.collecting.parts import find_notebook
from grading.course import Course
from grading.gradebook.submissions import Submission
from grading.marking.desk import page_cache, report_of
from grading.marking.markup import render
from grading.marking.notebook import Block, read_blocks
from grading.marking.places import find_starts
from grading.marking.report import DrawnReport, draw_report
from grading.scoring.staleness import load_results

_DRAWING_CLASS = Lock()


def report_view(assignment: Assignment, report: DrawnReport | None) -> str:
    starts = find_starts(report, assignment) if report else {}
    return render("report.html", report=report, starts=starts)


def code_view(course: Course, assignment: Assignment, submission: Submission) -> str:
    student, folder = submission.student, course.submitted(submission.student, assignment.name)
    return render(
        "code.html",
        assignment=assignment,
        code=None if folder.is_symlink() else read_submission(folder, assignment),
        record=load_results(course, assignment, [student]).get(student),
    )


def notebook_view(folder: Path, assignment: Assignment) -> str:
    path = find_notebook(folder, assignment)
    try:
        blocks = read_blocks(path, assignment) if path else []
    except A4Error as error:
        blocks = [Block("text", error.message)]
    return render("notebook.html", blocks=blocks)


def draw_class(course: Course, assignment: Assignment, submissions: list[Submission]) -> None:
    """Draw the reports before a marker gets to them."""
    with _DRAWING_CLASS:
        for submission in submissions:
            with suppress(A4Error, OSError):  # the marker is told on opening that report
                if path := report_of(course, assignment, submission):
                    draw_report(path, page_cache(course))
