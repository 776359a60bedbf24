"""What each column of a mark sheet holds. One that might hold marks is never guessed at."""

import re
from typing import NamedTuple

from a4kit.assignment import Assignment, Question
from a4kit.errors import A4Error
from grading.collecting.roster import FIELDS
from grading.tables import Table, fold

_NUMBER = r"(?:question|vraag|frage|q)0*(\d{1,3})"
_REMARK = r"(?:comments?|feedback|remarks?|opmerking(?:en)?|kommentar)"
_POINTS = r"(?:score|points|marks?|grade)?"
_SCORE = re.compile(rf"{_POINTS}{_NUMBER}{_POINTS}")
_COMMENT = re.compile(rf"{_REMARK}(?:on|for)?(?:{_NUMBER}|(\d+))|{_NUMBER}{_REMARK}")
# As in "Q1 (bonus, max 2)", "Q1 (2 points)" and "Q1 /2".
_MAXIMUM = re.compile(
    r"[(\[/ ] ?(?:bonus\W*)?(?:(?:max\w*\W*|out of |(?<=[(\[/]))(\d+(?:[.,]\d+)?)"
    r"(?: ?(?:points?|pts?|p))?|(?<=bonus))[)\]]?$",
    re.IGNORECASE,
)
_ABOUT_THE_STUDENT = {fold(heading) for headings in FIELDS.values() for heading in headings}


class Column(NamedTuple):
    question: Question
    is_comment: bool


def mark_columns(table: Table, assignment: Assignment) -> tuple[dict[int, Column], list[str]]:
    """The columns of marks by position, and the headings of the filled ones that hold none."""
    columns: dict[int, Column] = {}
    unread = []
    known = {*_ABOUT_THE_STUDENT, "report", "sheet"}
    for index, heading in enumerate(table.header):
        key = fold(heading)
        if column := _column(heading, table, assignment):
            if column in columns.values():
                raise A4Error(f"{table.name} has a second column like {heading!r}. Remove one.")
            columns[index] = column
        elif key not in known and any(row.cells[index] for row in table.rows):
            unread.append(heading)
    for heading in unread:
        if re.search(rf"\d|^{_REMARK}$|^$", fold(heading)):
            raise A4Error(
                f"{table.name}: what does the column {heading!r} hold? Name it like question_1 or "
                "comment_1, or remove it. Nothing was imported."
            )
    return columns, unread


def _column(heading: str, table: Table, assignment: Assignment) -> Column | None:
    stated = _MAXIMUM.search(heading)
    key = fold(heading[: stated.start()] if stated else heading)
    if re.search(r"\d[.,-]\d", heading[: stated.start() if stated else None]):
        return None  # Q1.1 is a part of a question, and not question 11
    if not (match := _SCORE.fullmatch(key) or _COMMENT.fullmatch(key)):
        return None
    number = int(next(filter(None, match.groups())))
    question = next((q for q in assignment.questions if q.number == number), None)
    if question is None:
        raise A4Error(
            f"{table.name} has a column {heading!r}, "
            f"but {assignment.name} has no question {number}."
        )
    if stated and stated[1] and float(stated[1].replace(",", ".")) != question.points:
        raise A4Error(
            f"{table.name} has {heading!r}, but that question is out of {question.points:g}."
        )
    return Column(question, match.re is _COMMENT)
