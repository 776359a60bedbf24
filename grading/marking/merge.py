"""Bring a mark sheet back without overwriting anybody's marks."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from a4kit.assignment import Assignment
from grading.collecting.parts import find_report
from grading.course import Course
from grading.files import file_digest
from grading.gradebook.database import connect
from grading.gradebook.marks import MarkBook, open_marks
from grading.gradebook.sharing import report_leads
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
    by_mark = defaultdict(list)
    cells, remarks = read_sheet(course, assignment, path, encoding)
    with connect(course) as db:
        leads = report_leads(db, assignment)
    for cell in cells:
        lead = leads.get(cell.student, cell.student)  # a team's rows must agree
        by_mark[lead, cell.question, isinstance(cell.value, str)].append(cell)
    # Reports are read first: markers in formgrader have to wait while we hold the gradebook.
    reports = {
        student: file_digest(report)
        for student in {cell.student for cell in cells}
        if (report := find_report(course.submitted(student, assignment.name), assignment))
    }
    merged = Merged(remarks)
    with open_marks(course, assignment, write=True) as book:
        for cell, *others in by_mark.values():
            if rival := next((other for other in others if other.value != cell.value), None):
                conflict = f"{rival.place} has {_show(rival.value)}"
            else:
                conflict = _store(cell, book, reports.get(cell.student), merged)
            if conflict:
                merged.conflicts.append(
                    f"{cell.student}, question {cell.question.number}: "
                    f"{cell.place} has {_show(cell.value)}, but {conflict}."
                )
    return merged


def _store(cell: TypedCell, book: MarkBook, report: str | None, merged: Merged) -> str:
    """Store what was typed, or say what stands in its way."""
    if report is None:
        return "the student handed in no report"
    if cell.student not in book.students:
        return "the student has not been autograded"
    mark = book.students[cell.student][cell.question.name]
    if holds(mark, cell.value):
        return ""
    if cell.sent and cell.sent.report != report:
        return "the report was replaced after the sheet went out"
    if isinstance(cell.value, str):
        if mark.comment != cell.before.comment:
            return f"the gradebook has {_show(mark.comment)}"
        book.set_comment(mark, cell.value)
        merged.comments += 1
    else:
        if mark.manual != cell.before.manual:
            earlier = " for an earlier report" * mark.outdated
            return f"the gradebook has {_show(mark.manual)}{earlier}"
        book.set_score(mark, cell.value)
        merged.scores += 1
    return ""


def _show(value: float | str | None) -> str:
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else f"{value[:57]}...")
    return "no mark" if value is None else f"{value:g}"
