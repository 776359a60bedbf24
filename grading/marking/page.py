"""The marking page. It is loaded once, and then asks for each answer with a `Request`."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Thread
from typing import Any, Literal

from a4kit.assignment import Assignment, find_assignment
from a4kit.errors import A4Error
from a4kit.files import digest
from grading.authoring.lessons import marking_guide
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.rubric import Item, Rubric
from grading.gradebook.submissions import assignment_of
from grading.marking import saving, tables, views
from grading.marking.desk import Desk, page_cache, report_of
from grading.marking.markup import comment, render
from grading.marking.report import draw_report, drawn_before
from grading.marking.rounds import open_answer
from grading.opening import open_course

_PATIENCE = 10  # seconds for which a marker waits for the gradebook
_CHANGING = ("save", "undo", "flag", "item")

# Says so if a student's work in submitted/ is not the attempt that counts.
AttemptNotice = Callable[[Course, Assignment, str], str]


@dataclass(frozen=True)
class Request:
    action: Literal[
        "open", "onward", "report", "earlier", "code", "notebook", "preview", "table", "empty",
        "save", "undo", "flag", "item",
    ]  # fmt: skip
    task: str
    marker: str = ""
    changes: list[saving.Change] = field(default_factory=list)
    text: str = ""  # a comment to preview, or the digest of an earlier report
    flags: tuple[str | None, str | None] = (None, None)  # as it was seen, and as it should be
    items: tuple[Item | None, Item | None] = (None, None)  # likewise


def marking_page(course: Course, id_: str, base: str) -> str:
    """`id_` is the submission's, and `base` is Formgrader's address."""
    with _desk(course, id_) as desk:
        assignment, first = desk.assignment, desk.submission(id_)
        in_turn = sorted(desk.submissions.values(), key=lambda each: each.number < first.number)
    guide = marking_guide(assignment)
    with connect(course, write=True, patience=_PATIENCE) as db:
        for question in assignment.questions:
            Rubric(db, assignment, question).seed(guide[question.name].items)
    if assignment.questions:
        Thread(target=views.draw_class, args=(course, assignment, in_turn), daemon=True).start()
    return render(
        "page.html",
        base=base,
        nonce=secrets.token_urlsafe(),
        storage=digest(f"{course.root}/{assignment.name}".encode(errors="replace"))[:12],
        assignment=assignment,
        guide=guide,
        submission=id_,
    )


def report_file(course: Course, id_: str) -> tuple[str, bytes]:
    """A name that does not give the student away, and the PDF."""
    with _desk(course, id_) as desk:
        submission = desk.submission(id_)
    if (path := report_of(course, desk.assignment, submission)) is None:
        raise A4Error("No report was handed in.")
    return f"{desk.assignment.name}-{submission.number}.pdf", path.read_bytes()


def reply_to(request: Request, course: Course, id_: str, notice: AttemptNotice) -> Any:
    if request.action == "preview":
        return {"html": str(comment(request.text))}
    if request.action in _CHANGING and not request.marker.strip():
        raise A4Error("Give your name first.")
    with _desk(course, id_, request) as desk:
        submission = desk.submission(id_)
        match request.action:
            case "open" | "onward":
                return open_answer(desk, submission, onward=request.action == "onward")
            case "save" | "undo":
                return [saving.save(desk, c, request.action == "undo") for c in request.changes]
            case "flag":
                return saving.flag(desk, submission, *request.flags)
            case "item":
                return {"html": tables.moved_marks(desk, saving.edit_item(desk, *request.items))}
            case "table":
                return {"html": tables.class_table(desk)}
        # What is left can be slow, so it must not hold the gradebook.
        if request.action == "empty":
            unmarked = tables.unmarked_answers(desk)
    assignment, cache, work = desk.assignment, page_cache(course), ""
    match request.action:
        case "empty":
            return {"html": tables.empty_answers(desk, unmarked)}
        case "report":
            path = report_of(course, assignment, submission)
            report = draw_report(path, cache) if path else None
            work = report.digest if report else ""
            html = views.report_view(assignment, report)
        case "earlier":
            html = views.report_view(assignment, drawn_before(request.text, cache))
        case "code":
            work = desk.present_work(submission)
            html = views.code_view(course, assignment, submission)
        case _:
            folder = course.submitted(submission.student, assignment.name)
            html = views.notebook_view(folder, assignment)
    return {"html": html, "work": work, "notice": notice(course, assignment, submission.student)}


@contextmanager
def _desk(course: Course, id_: str, request: Request | None = None) -> Iterator[Desk]:
    request = request or Request("table", "")
    marker, write = request.marker.strip(), request.action in (*_CHANGING, "open", "onward")
    with connect(open_course(course), write=write, patience=_PATIENCE, author=marker) as db:
        yield Desk(course, db, find_assignment(assignment_of(db, id_)), request.task, marker)
