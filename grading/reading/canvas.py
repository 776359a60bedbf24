"""Canvas's renamed files, and its Late Assignments report."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.dates import read_time
from grading.reading.entries import Entry, Refused
from grading.reading.parts import is_item_for
from grading.tables import Table, fold

HEADINGS = ("Student ID", "Assignment Name", "Submitted Date")

_RENAMED = re.compile(r"-(\d{1,3}|[\da-f]{8}-[\da-f-]{27})(?=\.\w+$)")


def with_own_names(entries: list[Entry]) -> list[Entry]:
    """Canvas calls a second helpers.py `helpers-1.py`. `entries` are one submission's, in order."""
    code = b""
    for entry in entries:
        with suppress(Refused):  # whoever takes the file will say so
            code += entry.read() if entry.path.endswith((".py", ".ipynb")) else b""
    named: dict[str, Entry] = {}
    for entry in reversed(entries):
        own = _RENAMED.sub("", entry.path)
        path = entry.path if entry.path.encode() in code or own in named else own
        named.setdefault(path, replace(entry, path=path))
    return [*named.values()]


def read_late_report(table: Table, assignment: Assignment, item: str | None) -> dict[str, datetime]:
    """The times of hand-in, by Canvas's id. The report covers every assignment of the course."""
    user, name, time = (table.column(heading) or 0 for heading in HEADINGS)
    names = sorted({row.cells[name] for row in table.rows} - {""})
    ours = [n for n in names if (fold(n) == fold(item) if item else is_item_for(n, assignment))]
    if len(ours) != 1 and names:
        raise A4Error(
            f"Which assignment in {table.name} is {assignment.name}? Name it with --item. "
            f"There are: {', '.join(map(repr, names))}."
        )
    times: dict[str, datetime] = {}
    for row in (row for row in table.rows if row.cells[name] in ours):
        if not (id_ := re.fullmatch(r"'?(\d+)(?:[.,]0+)?", row.cells[user])):
            raise A4Error(f"{table.where(row)}: {row.cells[user]!r} is not a Canvas id.")
        try:
            if not re.search(r"\d[:h]\d\d|\d\s?[ap]m|\s\d\d?\.\d\d$", row.cells[time], re.I):
                raise ValueError(f"{row.cells[time]!r} has no time of day")
            submitted = read_time(row.cells[time])
        except ValueError as error:
            raise A4Error(f"{table.where(row)}: the Submitted Date {error}.") from None
        if times.setdefault(id_[1], submitted) != submitted:
            raise A4Error(f"{table.where(row)} gives student {id_[1]} a second time. Remove one.")
    return times


def is_late_report(table: Table) -> bool:
    return all(table.column(heading) is not None for heading in HEADINGS)
