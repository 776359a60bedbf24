"""A student's report, code and notebook, as HTML that runs nothing."""

from contextlib import suppress
from pathlib import Path
from threading import Lock

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.runner.submission import Folder, find_submission
from grading.course import Course
from grading.gradebook.kinds import Score
from grading.gradebook.shown import Shown
from grading.gradebook.store import FileStore
from grading.marking.desk import NbgraderSubmission, page_cache
from grading.marking.markup import render
from grading.marking.notebook import Block, read_blocks
from grading.marking.places import find_starts
from grading.marking.report import DrawnReport, draw_report
from grading.scoring.staleness import checks_digest, rules_digest

_DRAWING_CLASS = Lock()


def report_view(assignment: Assignment, report: DrawnReport | None) -> str:
    starts = find_starts(report, assignment) if report else {}
    return render("report.html", report=report, starts=starts)


def code_view(course: Course, assignment: Assignment, shown: Shown, score: Score | None) -> str:
    others = {shown.report, shown.notebook} - {shown.code}
    files = FileStore(course.file_store).read(
        {path: digest for path, digest in shown.files.items() if path not in others}
    )
    folder = Folder({path: len(data) for path, data in files.items()}, files.__getitem__)
    return render(
        "code.html",
        assignment=assignment,
        code=find_submission(folder, assignment) if shown.code else None,
        result=score and score.result,
        is_current=score
        and score.checks == checks_digest(rules_digest(course, assignment), score.result),
    )


def notebook_view(folder: Path, assignment: Assignment, shown: Shown) -> str:
    path = folder / (shown.notebook or shown.code)
    try:
        blocks = (
            read_blocks(path, assignment)
            if path.suffix.lower() == ".ipynb" and not path.is_symlink()
            else []
        )
    except A4Error as error:
        blocks = [Block("text", error.message)]
    return render("notebook.html", blocks=blocks)


def draw_class(course: Course, submissions: list[NbgraderSubmission]) -> None:
    """Draw the reports before a marker gets to them."""
    with _DRAWING_CLASS:
        for submission in submissions:
            with suppress(A4Error, OSError):  # the marker is told on opening that report
                if submission.report:
                    draw_report(course.file_store / submission.report, page_cache(course))
