"""Bring a mark sheet back without overwriting anybody's marks."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from a4kit.assignment import Assignment
from grading.course import Course
from grading.gradebook.database import connect, user_name
from grading.gradebook.shown import NOT_FOUND, MarkBook
from grading.ledger.rebuild import load_standings
from grading.marking.typed import TypedCell, holds, read_sheet


@dataclass
class Merged:
    remarks: list[str]
    scores: int = 0
    comments: int = 0
    conflicts: list[str] = field(default_factory=list)


def merge_sheet(
    course: Course, assignment: Assignment, path: Path, encoding: str | None = None
) -> Merged:
    """Store what is new in the sheet. A sheet with a mistake in it changes nothing."""
    load_standings(course, assignment)
    cells, remarks = read_sheet(course, assignment, path, encoding)
    merged, by_mark = Merged(remarks), defaultdict(list)
    with connect(course, write=True) as db:
        book = MarkBook(db, assignment)
        book.take_in()
        for cell in cells:  # a team's rows must agree
            if not cell.is_changed:
                merged.remarks += _overtaken(cell, book)
                continue
            answer = (
                book.answer(cell.student, cell.question.name)
                if cell.student in book.students
                else cell.student
            )
            by_mark[answer, cell.question, isinstance(cell.value, str)].append(cell)
        for cell, *others in by_mark.values():
            if rival := next((other for other in others if other.value != cell.value), None):
                conflict = f"{rival.place} has {_show(rival.value)}"
            else:
                conflict = _store(cell, book, merged)
            if conflict:
                merged.conflicts.append(
                    f"{cell.student}, question {cell.question.number}: "
                    f"{cell.place} has {_show(cell.value)}, but {conflict}."
                )
    return merged


def _overtaken(cell: TypedCell, book: MarkBook) -> list[str]:
    """A score that was changed back looks like one that was never touched."""
    shown = book.students.get(cell.student)
    if shown is None or isinstance(cell.value, str):
        return []
    mark = shown.marks[cell.question.name]
    if mark.manual == cell.before.manual:
        return []
    return [
        f"Not stored: {cell.place} has {_show(cell.value)} for {cell.student}, question "
        f"{cell.question.number}, as when the sheet went out. The gradebook now has "
        f"{_show(mark.manual)}. To change that, use a new sheet."
    ]


def _store(cell: TypedCell, book: MarkBook, merged: Merged) -> str:
    """Store what was typed, or say what stands in its way."""
    shown, task = book.students.get(cell.student), cell.question.name
    if shown is None or not shown.report:
        return "the student handed in no report"
    mark = shown.marks[task]
    if holds(mark, cell.value):
        return ""
    if cell.sent and cell.sent.report != mark.work:
        return "the report was replaced after the sheet went out"
    if isinstance(cell.value, str):
        # A new score takes the words on an empty answer away.
        if mark.comment not in (cell.before.comment, cell.before.comment.replace(NOT_FOUND, "")):
            return f"the gradebook has {_show(mark.comment)}"
        book.put(cell.student, task, replace(mark, comment=cell.value))
        merged.comments += 1
    else:
        if mark.manual != cell.before.manual:
            earlier = " for an earlier report" if mark.outdated else ""
            return f"the gradebook has {_show(mark.manual)}{earlier}"
        if mark.outdated and mark.extra_credit:
            return "earlier work has extra credit there. Confirm this one on the marking page"
        given = replace(mark, manual=cell.value, outdated=False, marker=user_name())
        if mark.manual != cell.value:  # or else it was only confirmed
            given = replace(given, is_summed=False, items=() if mark.outdated else mark.items)
        book.put(cell.student, task, given)
        merged.scores += 1
    return ""


def _show(value: float | str | None) -> str:
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else f"{value[:57]}...")
    return "no mark" if value is None else f"{value:g}"
