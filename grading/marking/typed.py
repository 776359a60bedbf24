"""What markers typed in a mark sheet, apart from what was in it when it went out."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from a4kit.assignment import Assignment, Question
from a4kit.errors import A4Error
from grading.collecting.roster import FIELDS
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.kinds import SHEETS, SentRow
from grading.gradebook.students import load_class
from grading.marking.headings import Column, mark_columns
from grading.marking.sheet import DECIMALS, guarded, score_heading
from grading.rules.facts import Mark
from grading.tables import Row, Table, parse_number, read_tables

_FOOTER = re.compile(r"(totaa?l|average|mean|count|sum)\b.*", re.IGNORECASE)
_ERRORS_SHOWN = 20
# Those in which a spreadsheet saves "CSV": Windows's, the old Mac's and DOS's.
_CODE_PAGES = (*(f"cp{n}" for n in (*range(1250, 1259), 874, 932, 936, 949, 950, 850)), "mac_roman")


@dataclass(frozen=True)
class TypedCell:
    """A score or a comment."""

    place: str
    student: str
    question: Question
    value: float | str
    sent: SentRow | None  # None in a sheet that was made by hand
    is_changed: bool = True  # since the sheet went out

    @property
    def before(self) -> Mark:
        return self.sent.marks.get(self.question.name, Mark()) if self.sent else Mark()


def read_sheet(
    course: Course, assignment: Assignment, path: Path, encoding: str | None
) -> tuple[list[TypedCell], list[str]]:
    """The cells that hold something, on any tab, and remarks on what was not read."""
    known = [text for q in assignment.questions for text in (q.name, score_heading(q))]
    tables = read_tables(path, [*FIELDS["number"], *known, "sheet"], encoding)
    reader = _Reader(course, assignment)
    cells = [cell for table in tables for cell in reader.read(table, table is tables[0])]
    if errors := reader.errors:
        if len(errors) > _ERRORS_SHOWN:
            errors = [*errors[:_ERRORS_SHOWN], f"... and {len(errors) - _ERRORS_SHOWN} more."]
        raise A4Error("\n".join(["Nothing was imported.", *errors]))
    return cells, [*tables[0].remarks, *reader.remarks]


class _Reader:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._assignment = assignment
        with connect(course) as db:
            self._matcher, self._sheets = load_class(db).matcher, SHEETS.load(db, assignment.name)
        self._sent = cache(self._load_sent)
        self.errors: list[str] = []
        self.remarks: list[str] = []

    def read(self, table: Table, is_first: bool) -> Iterator[TypedCell]:
        texts = (text for row in table.rows for text in (*table.header, *row.cells))
        if not is_first and not any(map(self._matcher.by_id, texts)):
            self.remarks.append(f"Not read: {table.name}, which names no student.")
            return
        id_column = table.column(*FIELDS["number"])
        columns, unread = ({}, []) if id_column is None else mark_columns(table, self._assignment)
        if id_column is None or not columns:
            raise A4Error(
                f"{table.name} needs the columns student_id and question_1 or the like. "
                f"Its header reads: {', '.join(map(repr, table.header))}."
            )
        self.remarks += [f"Not read: the column {heading!r}." for heading in unread]
        sheet_column = table.column("sheet")
        for row in table.rows:
            id_, students = row.cells[id_column], self._matcher.by_id(row.cells[id_column])
            if (_FOOTER.fullmatch(id_) and not students) or not any(row.cells[i] for i in columns):
                continue
            sent = self._sent("" if sheet_column is None else row.cells[sheet_column].lower())
            try:
                if len(students) != 1:
                    fits = f"fits {len(students) or 'no'} students"
                    raise A4Error(f"{table.where(row)}: the student_id {id_!r} {fits}.")
                student, place = students[0].id, table.where(row).partition(", ")[2]
                for question, value in _values(table, row, columns):
                    cell = TypedCell(place, student, question, value, sent.get(student))
                    may_erase = cell.before.score is None  # that comment is for earlier work
                    if holds(cell.before, value) or _is_mangled(cell, table.encoding):
                        yield replace(cell, is_changed=False)
                    elif value != "" or may_erase:
                        yield cell
            except A4Error as error:
                self.errors.append(error.message)

    def _load_sent(self, sheet: str) -> dict[str, SentRow]:
        keys = (key.partition("/") for key in self._sheets)
        found = {
            student: self._sheets[f"{student}/{sheet}"]
            for student, _, name in keys
            if name == sheet
        }
        if sheet and not found:
            raise A4Error(
                f"The column 'sheet' holds {sheet!r}, which is not one of this course's sheets "
                f"for {self._assignment.name}. Nothing was imported."
            )
        return found


def _values(
    table: Table, row: Row, columns: dict[int, Column]
) -> Iterator[tuple[Question, float | str]]:
    for index, (question, is_comment) in columns.items():
        text = row.cells[index]
        where = f"{table.where(row)}, question {question.number}"
        if is_comment:
            typed = text[1:] if guarded(text[1:]) == text else text
            yield question, typed.replace("\r\n", "\n")
        elif not text.endswith("?") and (score := parse_number(text, where)) is not None:
            if not 0 <= score <= question.points:
                raise A4Error(f"{where}: {text} is not between 0 and {question.points:g}.")
            yield question, score


def holds(mark: Mark, value: float | str) -> bool:
    """Whether `value` is what `mark` holds, as far as a spreadsheet preserves it."""
    if isinstance(value, str):
        return _plain(mark.comment) == _plain(value)
    if mark.manual is None or mark.outdated:
        return False
    return round(mark.manual, DECIMALS) == round(value, DECIMALS)


def _plain(comment: str) -> str:
    return " ".join(unicodedata.normalize("NFC", comment).split())


def _is_mangled(cell: TypedCell, encoding: str) -> bool:
    """Whether a comment differs only as saving it, in whatever code page, would make it."""
    before = _plain(cell.before.comment)
    if not isinstance(cell.value, str):
        return False
    typed = _plain(cell.value)
    if before.isascii():  # its own quote may have been taken for the one that guards a formula
        return before == f"'{typed}"
    if encoding.startswith("utf"):  # it may have been through a code page on the way
        signs = (re.escape(sign) if sign.isascii() else f"[{sign}?]" for sign in before)
        return bool(re.fullmatch("".join(signs), typed))
    saved = typed.encode(encoding, "replace")
    for page in _CODE_PAGES:
        # A sign that the page lacks becomes "?" or a look-alike, and an emoji two of them.
        pieces = (re.escape(sign.encode(page, "ignore")) or _lost(sign) for sign in before)
        if re.fullmatch(b"".join(pieces), saved):
            return True
    return False


def _lost(sign: str) -> bytes:
    return rb"\?{1,2}+" if ord(sign) > 0xFFFF else b"."
