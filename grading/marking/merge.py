"""Bring a mark sheet back without overwriting anybody's marks."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from a4kit.assignment import Assignment, Question
from a4kit.errors import A4Error
from grading.collecting.parts import find_report
from grading.collecting.roster import FIELDS, known_students
from grading.course import Course
from grading.files import file_digest, load_json
from grading.gradebook.marks import Mark, MarkBook, open_marks
from grading.marking.sheet import DECIMALS, SentRow, score_heading, sent_path
from grading.students import Matcher
from grading.tables import Row, Table, as_text, fold, parse_number, read_table

_HEADING = re.compile(r"(?:(comments?)(?:question|q)?|question|q)(\d{1,3})(comments?)?(?:\D.*)?")
_FOOTER = re.compile(r"(totaa?l|average|mean|count|sum)\b.*", re.IGNORECASE)
_ERRORS_SHOWN = 20


@dataclass
class Merged:
    scores: int = 0
    comments: int = 0
    conflicts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _TypedCell:
    """A score or a comment that a marker typed."""

    line: int
    student: str
    question: Question
    value: float | str
    sent: SentRow | None  # None in a sheet that was made by hand

    @property
    def before(self) -> Mark:
        return self.sent.marks.get(self.question.name, Mark()) if self.sent else Mark()


def merge_sheet(course: Course, assignment: Assignment, path: Path) -> Merged:
    """Store what is new in the sheet. A sheet with a mistake in it changes nothing."""
    by_mark = defaultdict(list)
    for cell in _typed_cells(course, assignment, path):
        by_mark[cell.student, cell.question, isinstance(cell.value, str)].append(cell)
    # Reports are read first: markers in formgrader have to wait while we hold the gradebook.
    reports = {
        student: file_digest(report)
        for student in {student for student, _, _ in by_mark}
        if (report := find_report(course.submitted(student, assignment.name), assignment))
    }
    merged = Merged()
    with open_marks(course, assignment, write=True) as book:
        for cell, *others in by_mark.values():
            if rival := next((other for other in others if other.value != cell.value), None):
                conflict = f"line {rival.line} has {_show(rival.value)}"
            else:
                conflict = _store(cell, book, reports.get(cell.student), merged)
            if conflict:
                merged.conflicts.append(
                    f"{cell.student}, question {cell.question.number}: "
                    f"line {cell.line} has {_show(cell.value)}, but {conflict}."
                )
    return merged


def _store(cell: _TypedCell, book: MarkBook, report: str | None, merged: Merged) -> str:
    """Store what was typed, or say what stands in its way."""
    if report is None:
        return "the student handed in no report"
    if cell.student not in book.students:
        return "the student has not been autograded"
    mark = book.students[cell.student][cell.question.name]
    if _holds(mark, cell.value):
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


def _holds(mark: Mark, value: float | str) -> bool:
    """Whether `value` is what `mark` holds, as far as a spreadsheet preserves it."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", mark.comment).split() == value.split()
    if mark.manual is None or mark.outdated:
        return False
    return round(mark.manual, DECIMALS) == round(value, DECIMALS)


def _show(value: float | str | None) -> str:
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else f"{value[:57]}...")
    return "no mark" if value is None else f"{value:g}"


def _typed_cells(course: Course, assignment: Assignment, path: Path) -> list[_TypedCell]:
    """The cells that were filled in or changed since the sheet went out."""
    known = [text for q in assignment.questions for text in (q.name, score_heading(q))]
    table = read_table(path, [*FIELDS["number"], *known, "sheet"])
    id_column, sheet_column = table.column(*FIELDS["number"]), table.column("sheet")
    columns = _columns(table, assignment)
    if id_column is None or not columns:
        raise A4Error(
            f"{path.name} needs the columns student_id and question_1 or the like. "
            f"Its header reads: {', '.join(map(repr, table.header))}."
        )
    matcher = Matcher(known_students(course).values())
    load_sent = cache(partial(_load_sent, course, assignment))
    cells: list[_TypedCell] = []
    errors = []
    for row in table.rows:
        id_ = row.cells[id_column]
        is_footer = _FOOTER.fullmatch(id_) and not matcher.by_id(id_)
        if is_footer or not any(row.cells[index] for index in columns):
            continue
        sheet = "" if sheet_column is None else row.cells[sheet_column].lower()
        sent = load_sent(sheet) if sheet else {}
        try:
            if len(students := matcher.by_id(id_)) != 1:
                fits = f"fits {len(students) or 'no'} students"
                raise A4Error(f"{table.where(row)}: the student_id {id_!r} {fits}.")
            student = students[0].id
            for question, value in _values(table, row, columns):
                cells.append(_TypedCell(row.line, student, question, value, sent.get(student)))
        except A4Error as error:
            errors.append(error.message)
    if errors:
        more = [f"... and {len(errors) - _ERRORS_SHOWN} more."] * (len(errors) > _ERRORS_SHOWN)
        raise A4Error("\n".join(["Nothing was imported.", *errors[:_ERRORS_SHOWN], *more]))
    return [cell for cell in cells if not _holds(cell.before, cell.value)]


def _columns(table: Table, assignment: Assignment) -> dict[int, tuple[Question, bool]]:
    """For each column of marks, its question and whether it holds the comments."""
    questions = {question.number: question for question in assignment.questions}
    columns = {}
    for index, heading in enumerate(table.header):
        if match := _HEADING.fullmatch(fold(heading.partition("(")[0])):
            if int(match[2]) not in questions:
                raise A4Error(
                    f"{table.path.name} has a column {heading!r}, "
                    f"but {assignment.name} has no question {match[2]}."
                )
            columns[index] = questions[int(match[2])], bool(match[1] or match[3])
    return columns


def _values(
    table: Table, row: Row, columns: dict[int, tuple[Question, bool]]
) -> Iterator[tuple[Question, float | str]]:
    for index, (question, is_comment) in columns.items():
        text = row.cells[index]
        where = f"{table.where(row)}, question {question.number}"
        if is_comment:
            if text:
                typed = text[1:] if as_text(text[1:]) == text else text
                yield question, typed.replace("\r\n", "\n")
        elif not text.endswith("?") and (score := parse_number(text, where)) is not None:
            if not 0 <= score <= question.points:
                raise A4Error(f"{where}: {text} is not between 0 and {question.points}.")
            yield question, score


def _load_sent(course: Course, assignment: Assignment, sheet: str) -> dict[str, SentRow]:
    path = sent_path(course, sheet)
    if not re.fullmatch(rf"{assignment.name}-[0-9a-f]+", sheet) or not path.exists():
        raise A4Error(
            f"The column 'sheet' holds {sheet!r}, which is not one of this course's sheets for "
            f"{assignment.name}. Nothing was imported."
        )
    return load_json(path, dict[str, SentRow])
