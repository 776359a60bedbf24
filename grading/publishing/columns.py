"""Which column of a platform's gradebook takes the grade, and out of how many points."""

import re
from dataclasses import dataclass

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.reading.moodle import modified_columns, participant_numbers
from grading.reading.parts import is_item_for
from grading.tables import Row, Table, fold

# The heading of a grade item. Group 1 is the name that the teacher gave it.
_ITEMS = {
    "brightspace": re.compile(r"(.+?)\s+Points\s+Grade\s*(<.*>)?", re.IGNORECASE),
    "canvas": re.compile(r"(.+?)\s*\(\d+\)"),
    "moodle": re.compile(r"[^:]+:\s*(.+?)\s*\([^()]+\)"),
}
_MAX_POINTS = re.compile(r"<.*?Max\W?Points\W*([^\s>]*)", re.IGNORECASE)
_NUMBER = re.compile(
    r"(?P<whole>\d+|\d{1,3}(?:[.,'\s]\d{3})+)(?:(?P<mark>[.,])(?P<part>\d{1,2}|\d{4,}))?"
)


@dataclass(frozen=True)
class GradeColumn:
    index: int
    maximum: float
    decimal_comma: bool


def find_grade_column(
    table: Table, platform: str, assignment: Assignment, wanted: str | None, out_of: float | None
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
    text, heading = next(filter(None, stated), "0"), table.header[index]
    if not (number := _NUMBER.fullmatch(text)):
        raise A4Error(f"{table.name}: the maximum of {heading!r} is no number: {text!r}.")
    whole = re.sub(r"\D", "", number["whole"])
    maximum = float(f"{whole}.{number['part'] or 0}") or out_of
    if maximum is None:
        raise A4Error(
            f"{table.name} does not say how many points {heading!r} is out of. Look that up on the "
            "platform, and give it with --out-of."
        )
    if out_of not in (None, maximum):
        raise A4Error(f"{table.name} has {heading!r} out of {maximum:g}, not {out_of:g}.")
    return GradeColumn(index, maximum, number["mark"] == ",")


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
    lines = participant_numbers(table)
    for index in reversed(range(2, len(table.header))):
        cells = {row.cells[index] for row in table.rows if row.line in lines}
        if len(cells) == 1 and _NUMBER.fullmatch(cells.pop()):
            return index
    if modified_columns(table):
        raise A4Error(f"{table.name} gives no maximum grade. Let the assignment take points.")
    return None


def grade_items(table: Table, platform: str) -> dict[int, str]:
    """Their names, by column."""
    matches = enumerate(map(_ITEMS[platform].fullmatch, table.header))
    return {index: match[1] for index, match in matches if match}


def _item(table: Table, platform: str, assignment: Assignment, wanted: str | None) -> int:
    items = grade_items(table, platform)
    if wanted:
        fitting = [index for index, item in items.items() if fold(item) == fold(wanted)]
        if len(fitting) != 1 and (exact := table.column(wanted)) is not None:
            return exact
    elif platform == "moodle" and not items and (grade := table.column("Grade")) is not None:
        return grade
    else:
        fitting = [index for index, item in items.items() if is_item_for(item, assignment)]
    if len(fitting) == 1:
        return fitting[0]
    choices = ", ".join(map(repr, [table.header[index] for index in items] or table.header))
    raise A4Error(
        f"Which column of {table.path.name} takes the grade for {assignment.name}? "
        f"Name it with --column. There are: {choices}."
    )
