"""Moodle's grading worksheet. Its words are in the teacher's language, but its shape is fixed."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from a4kit.errors import A4Error
from grading.collecting.dates import find_time
from grading.tables import Table

HEADINGS = ("Identifier", "Last modified (submission)")
STATUS_NOTE = "Its status on Moodle is"

_IDENTIFIER = re.compile(r"\D+(\d+)")  # "Participant 3301", or "Teilnehmer/in3301"
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_DRAFT = re.compile(r"draft|entwurf|concept|brouillon|borrador|rascunho|bozza|utkast", re.I)


@dataclass(frozen=True)
class Participant:
    name: str
    email: str
    handed_in: datetime | None = None
    extension: datetime | None = None
    unreadable: str = ""  # an extension whose time cannot be read
    odd_status: str = ""  # as that of a draft


def modified_columns(table: Table) -> list[int]:
    """`Last modified (submission)` and `Last modified (grade)`. Other tables have no such pair."""
    stems = [re.split("[(（]", each)[0] if each[-1:] in ")）" else "" for each in table.header]
    if (english := table.column(HEADINGS[1])) is not None:
        return [at for at, stem in enumerate(stems) if stem == stems[english]]
    pairs = [at for at, stem in enumerate(stems) if stem and stems.count(stem) == 2]
    return pairs if participant_numbers(table) else []


def participant_numbers(table: Table) -> dict[int, str]:
    """By line. These numbers last for one assignment, and are not the students' own."""
    column = table.column("Identifier") or 0
    matches = {row.line: _IDENTIFIER.fullmatch(row.cells[column]) for row in table.rows}
    return {line: match[1] for line, match in matches.items() if match}


def email_column(table: Table) -> int | None:
    columns = range(len(table.header))
    return next((at for at in columns if any("@" in row.cells[at] for row in table.rows)), None)


def read_participants(table: Table) -> dict[str, Participant]:
    """By their number."""
    if not (modified := modified_columns(table)):
        raise A4Error(
            f"{table.path.name} is not Moodle's grading worksheet, the only table that collect "
            "reads. A class list goes to `a4-grade roster`."
        )
    numbers, email = participant_numbers(table), email_column(table)
    rows = [row.cells for row in table.rows if row.line in numbers]
    status = table.column("Status") or (email or 1) + 1
    states = [cells[status] if status < modified[0] else "" for cells in rows]
    has_work = [cells[modified[0]].strip("-") != "" for cells in rows]
    tally = Counter(s.partition(" - ")[0] for s, work in zip(states, has_work, strict=True) if work)
    participants = {}
    for number, cells, state, work in zip(numbers.values(), rows, states, has_work, strict=True):
        # Only an extension puts a date after a colon. A draft differs from what most rows say.
        texts = (text.partition(mark)[2] for text in cells[1 : modified[0]] for mark in ":：")
        granted = next(filter(_YEAR.search, texts), "")
        first, extension = state.partition(" - ")[0], find_time(granted)
        is_odd = work and (_DRAFT.search(first) or 2 * tally[first] < tally.total())
        participants[number] = Participant(
            cells[1],
            cells[email] if email is not None else "",
            find_time(cells[modified[0]]),
            extension,
            "" if extension else granted.strip(),
            first if is_odd else "",
        )
    return participants
