"""Marks out to a spreadsheet. `merge.py` brings them back.

Each row names the sheet that it came from, and we keep what that sheet held when it went out. That
tells a marker's change from someone else's, however the rows were split, sorted or pasted.
"""

import io
import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from a4kit.assignment import Assignment, Question
from a4kit.errors import A4Error
from grading.course import Course
from grading.files import write_atomically
from grading.gradebook.kinds import SHEETS, SentRow
from grading.ledger.rebuild import open_ledger
from grading.rules.facts import Mark
from grading.tables import as_text, csv_bytes

DECIMALS = 4
_LEADING = ("student_id", "name", "report")

# What a spreadsheet may turn into a number, a date or a truth value as it opens a CSV file.
_CONVERTED = re.compile(r"(?!.*[^\W\d]{4}).*\d.*|true|false", re.IGNORECASE)

Value = str | float | None


def score_heading(question: Question) -> str:
    return f"{question.name} ({'bonus, ' if question.bonus else ''}max {question.points:g})"


def guarded(comment: str) -> str:
    """For a CSV file, with a quote before it unless a spreadsheet is sure to leave it alone."""
    return f"'{comment}" if _CONVERTED.fullmatch(comment) else as_text(comment)


def write_sheet(
    course: Course, assignment: Assignment, path: Path, numbers: Sequence[int] = ()
) -> int:
    """Write a row for each student with a report, and return how many there are."""
    course.refuse_as_output(path)
    if path.exists():
        raise A4Error(f"{path} exists, and may hold marks. Choose another name, or remove it.")
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise A4Error(f"{path.name} must end in .xlsx or .csv.")
    questions = [q for q in assignment.questions if q.number in numbers or not numbers]
    if unknown := set(numbers) - {question.number for question in questions}:
        raise A4Error(f"{assignment.name} has no question {min(unknown)}.")

    sheet = f"{assignment.name}-{secrets.token_hex(4)}"
    pairs = [(score_heading(question), f"comment_{question.number}") for question in questions]
    rows: list[list[Value]] = [[*_LEADING, *(text for pair in pairs for text in pair), "sheet"]]
    sent, listed = {}, set()
    is_csv = path.suffix.lower() == ".csv"
    text = guarded if is_csv else str
    with open_ledger(course, assignment) as ledger:
        for each in ledger.standings.students:
            id_, report = each.student.id, each.lead.report
            if report is None or any(
                (partner, report.content) in listed for partner in each.partners
            ):
                continue  # a team's report has one row
            listed.add((id_, report.content))
            marks = {question.name: each.marks[question.name] for question in questions}
            sent[f"{id_}/{sheet}"] = SentRow(report.content, marks)
            cells = [
                cell for mark in marks.values() for cell in (_score_cell(mark), text(mark.comment))
            ]
            place = f"submitted/{id_}/{assignment.name}/{report.file.path}"
            rows.append([id_, each.student.name, place, *cells, sheet])
        if not sent:
            raise A4Error(
                f"There is no report to mark. Run `a4-grade collect {assignment.name}` first."
            )
        SHEETS.add(ledger.db, assignment.name, sent)
    write_atomically(path, csv_bytes(rows, bom=True) if is_csv else _workbook(rows, questions))
    return len(sent)


def _score_cell(mark: Mark) -> Value:
    """A mark for a report that has been replaced reads `0.5?` until someone retypes it."""
    if mark.manual is None:
        return None
    return f"{mark.manual:g}?" if mark.outdated else round(mark.manual, DECIMALS)


def _workbook(rows: list[list[Value]], questions: list[Question]) -> bytes:
    book = Workbook()
    page = book.worksheets[0]
    for line, row in enumerate(rows, start=1):
        for column, value in enumerate(row, start=1):
            if isinstance(value, float):
                page.cell(line, column, value)
            elif value:
                text = ILLEGAL_CHARACTERS_RE.sub("", value)
                page.cell(line, column, text).data_type = "s"  # even if it starts with "="
    page.freeze_panes = "B2"
    for column, width in enumerate([12, 24, 40, *(15, 36) * len(questions), 14], start=1):
        heading = page.cell(1, column)
        heading.font, heading.alignment = Font(bold=True), Alignment(wrap_text=True)
        page.column_dimensions[get_column_letter(column)].width = width
    for index, question in enumerate(questions):
        letter = get_column_letter(len(_LEADING) + 1 + 2 * index)
        limits = DataValidation(
            "decimal",
            formula1="0",
            formula2=str(question.points),
            showErrorMessage=True,
            error=f"Give 0 to {question.points}.",
            sqref=f"{letter}2:{letter}{len(rows)}",
        )
        page.add_data_validation(limits)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
