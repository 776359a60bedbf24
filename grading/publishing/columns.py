"""Which column of a platform's gradebook takes the grade, and out of how many points."""

import re
from dataclasses import dataclass

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.collecting.parts import named_for
from grading.tables import Row, Table, fold, parse_number

# The heading of a grade item. Group 1 is the name that the teacher gave it.
_ITEMS = {
    "brightspace": re.compile(r"(.+?)\s+Points\s+Grade\s*(<.*>)?", re.IGNORECASE),
    "canvas": re.compile(r"(.+?)\s*\(\d+\)"),
    "moodle": re.compile(r"[^:]+:\s*(.+?)\s*\([^()]+\)"),
}
_MAX_POINTS = re.compile(r"MaxPoints:\s*([\d.,]+)", re.IGNORECASE)
_PARTICIPANT = re.compile(r"\D+ (\d+)")


@dataclass(frozen=True)
class GradeColumn:
    index: int
    maximum: float | None  # None if the file does not say
    decimal_comma: bool


def participants(table: Table) -> dict[int, str]:
    """By line, the number in a Moodle worksheet's `Participant 3301`, in any language."""
    column = table.column("Identifier") or 0
    matches = {row.line: _PARTICIPANT.fullmatch(row.cells[column]) for row in table.rows}
    return {line: match[1] for line, match in matches.items() if match}


def find_grade_column(
    table: Table, platform: str, assignment: Assignment, wanted: str | None
) -> GradeColumn:
    worksheet = _worksheet_maximum(table) if platform == "moodle" else None
    if worksheet is not None and wanted is None:
        english = table.column("Grade")
        index = worksheet - 1 if english is None else english
    else:
        index = _item(table, platform, assignment, wanted)

    if in_heading := _MAX_POINTS.search(table.header[index]):
        stated = [in_heading[1]]
    elif worksheet is not None:
        stated = [row.cells[worksheet] for row in table.rows]
    else:
        stated = [row.cells[index] for row in table.rows if _is_points_possible(row)]
    maximum = next(filter(None, stated), "")
    number = parse_number(maximum, f"{table.path.name}, the maximum of {table.header[index]!r}")
    return GradeColumn(index, number or None, "," in maximum)


def _is_points_possible(row: Row) -> bool:
    """Canvas gives each item's maximum in a row of its own."""
    return any(fold(cell) == "pointspossible" for cell in row.cells)


def _worksheet_maximum(table: Table) -> int | None:
    """Moodle's column `Maximum grade`, which follows `Grade`.

    The headings are in the teacher's language, so failing the English one, it is the last column
    that holds the same number for everyone.
    """
    if (english := table.column("Maximum grade")) is not None:
        return english
    lines = participants(table)
    for index in reversed(range(2, len(table.header))):
        cells = {row.cells[index] for row in table.rows if row.line in lines}
        if len(cells) == 1 and re.fullmatch(r"[1-9]\d*([.,]\d+)?", cells.pop()):
            return index
    return None


def _item(table: Table, platform: str, assignment: Assignment, wanted: str | None) -> int:
    matches = enumerate(map(_ITEMS[platform].fullmatch, table.header))
    items = {index: match[1] for index, match in matches if match}
    if wanted:
        fitting = [index for index, item in items.items() if fold(item) == fold(wanted)]
        if len(fitting) != 1 and (exact := table.column(wanted)) is not None:
            return exact
    elif platform == "moodle" and not items and (grade := table.column("Grade")) is not None:
        return grade
    else:
        fitting = [index for index, item in items.items() if assignment.name in _named(item)]
        if not fitting and len(items) == 1:
            # An only item of another name will do, unless it holds something else's grades.
            [(index, item)] = items.items()
            graded = (row for row in table.rows if not _is_points_possible(row))
            if not _named(item) and not any(re.search(r"\d", row.cells[index]) for row in graded):
                return index
    if len(fitting) == 1:
        return fitting[0]
    choices = ", ".join(map(repr, [table.header[index] for index in items] or table.header))
    raise A4Error(
        f"Which column of {table.path.name} takes the grade for {assignment.name}? "
        f"Name it with --column. There are: {choices}."
    )


def _named(item: str) -> set[str]:
    return named_for(item.replace("/", " "))
