"""The marking page. It is loaded once, and then asks for each answer with a `Request`."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Thread
from typing import Any, Literal

from a4kit.assignment import Assignment, assignments, find_assignment
from a4kit.basics.files import digest
from a4kit.errors import A4Error
from grading.authoring.lessons import marking_guide
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.kinds import SCORES, Item
from grading.gradebook.rubric import seed_rubric
from grading.gradebook.shown import NOT_FOUND, Shown, find_submission
from grading.gradebook.store import FileStore
from grading.ledger.folders import contents_of
from grading.ledger.rebuild import load_standings
from grading.marking import saving, tables, views
from grading.marking.desk import Desk, page_cache
from grading.marking.markup import comment, render
from grading.marking.report import draw_report, drawn_before
from grading.marking.rounds import open_answer
from grading.opening import open_course

_PATIENCE = 10  # seconds for which a marker waits for the gradebook
_CHANGING = ("save", "undo", "flag", "item")
_VIEWS = ("report", "earlier", "code", "notebook")


@dataclass(frozen=True)
class Request:
    action: Literal[
        "open", "onward", "report", "earlier", "code", "notebook", "preview", "table", "empty",
        "save", "undo", "flag", "item",
    ]  # fmt: skip
    task: str
    marker: str = ""
    changes: list[saving.Change] = field(default_factory=list)
    rubric: str = ""  # as the marker saw it
    is_leaving: bool = False  # the reply to a save then brings the next answer, which is quicker
    text: str = ""  # a comment to preview, or the digest of an earlier report
    flags: tuple[str | None, str | None] = (None, None)  # as it was seen, and as it should be
    items: tuple[Item | None, Item | None] = (None, None)  # likewise


def entrances(course: Course) -> list[tuple[Assignment, str]]:
    """Each assignment with work, and its last submission, from which a round starts anew."""
    with connect(open_course(course), patience=_PATIENCE) as db:
        desks = (Desk(course, db, each, "", "") for each in assignments().values())
        return [(desk.assignment, max(desk.submissions)) for desk in desks if desk.submissions]


def marking_page(course: Course, id_: str, marker: str) -> str:
    """`id_` is the submission's. Without `marker`, this is the page in Formgrader."""
    with connect(open_course(course)) as db:
        assignment = find_assignment(find_submission(db, id_)[0])
    load_standings(course, assignment)  # another attempt may lead by now
    guide = marking_guide(assignment)
    with _desk(course, id_) as desk:
        first = desk.submission(id_)
        in_turn = sorted(desk.submissions.values(), key=lambda each: each.number < first.number)
        for question in assignment.questions:
            seed_rubric(desk.db, assignment.name, question.name, guide[question.name].items)
    if assignment.questions:
        Thread(target=views.draw_class, args=(course, in_turn), daemon=True).start()
    return render(
        "page.html",
        marker=marker,
        not_found=NOT_FOUND,
        nonce=secrets.token_urlsafe(),
        storage=digest(f"{course.root}/{assignment.name}{marker}".encode(errors="replace"))[:12],
        assignment=assignment,
        guide=guide,
        submission=id_,
    )


def report_file(course: Course, id_: str) -> tuple[str, bytes]:
    """A name that does not give the student away, and the PDF."""
    with _desk(course, id_) as desk:
        submission = desk.submission(id_)
    if not submission.report:
        raise A4Error("No report was handed in.")
    content = FileStore(course.file_store).get(submission.report)
    return f"{desk.assignment.name}-{submission.number}.pdf", content


def reply_to(request: Request, course: Course, id_: str) -> Any:
    if request.action == "preview":
        return {"html": str(comment(request.text))}
    if request.action in _CHANGING and not request.marker.strip():
        raise A4Error("Give your name first.")
    if request.action in _VIEWS:
        return _view(request, course, id_)
    with _desk(course, id_, request) as desk:
        submission = desk.submission(id_)
        match request.action:
            case "open" | "onward":
                reply = open_answer(desk, submission, onward=request.action == "onward")
                if reply["left"] or request.action == "open":
                    return reply
            case "save":
                saved = saving.save(desk, request.changes, request.rubric)
                after = open_answer(desk, submission, onward=True) if request.is_leaving else None
                return vars(saved) | {"next": after if after and after["left"] else None}
            case "undo":
                return saving.undo(desk, request.changes)
            case "flag":
                return saving.flag(desk, submission, *request.flags)
            case "item":
                moves = saving.edit_item(desk, *request.items)
                return {"html": render("moved.html", moves=moves) if moves else ""}
            case "table":
                return {"html": tables.class_table(desk)}
            case _:
                unmarked = tables.unmarked_answers(desk)
    # What is left can be slow, so it must not hold the gradebook.
    if request.action == "empty":
        return {"html": tables.empty_answers(desk, unmarked)}
    load_standings(course, desk.assignment)  # with the round done, other attempts may lead
    with _desk(course, id_, request) as desk:
        return open_answer(desk, desk.submission(id_), onward=True)


def _view(request: Request, course: Course, id_: str) -> dict[str, str]:
    assignment, student, shown = _place(course, id_)
    cache, work = page_cache(course), ""
    match request.action:
        case "report":
            work = shown.digest(shown.report)
            report = draw_report(course.file_store / work, cache) if work else None
            html = views.report_view(assignment, report)
        case "earlier":
            html = views.report_view(assignment, drawn_before(request.text, cache))
        case "code":
            with connect(course) as db:
                score = SCORES.load(db, assignment.name, shown.score).get(shown.score)
            work = shown.marks[assignment.exercises[0].name].work
            html = views.code_view(course, assignment, shown, score)
        case _:
            html = views.notebook_view(
                course.submitted(student, assignment.name), assignment, shown
            )
    return {"html": html, "work": work}


def _place(course: Course, id_: str) -> tuple[Assignment, str, Shown]:
    """The work at this address, after taking in whatever was changed in its folder."""
    with connect(open_course(course), patience=_PATIENCE) as db:
        name, student, shown = find_submission(db, id_)
    if contents_of(course.submitted(student, name)).items() - shown.files.items():
        load_standings(course, find_assignment(name))
        with connect(course, patience=_PATIENCE) as db:
            shown = find_submission(db, id_)[2]
    return find_assignment(name), student, shown


@contextmanager
def _desk(course: Course, id_: str, request: Request | None = None) -> Iterator[Desk]:
    request, assignment = request or Request("table", ""), _place(course, id_)[0]
    with connect(course, write=True, patience=_PATIENCE) as db:
        db.author = request.marker.strip()
        yield Desk(course, db, assignment, request.task, db.author)
