"""Moodle's grading worksheet. Its words are in the teacher's language, but its shape is fixed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from grading.dates import read_time
from grading.gradebook.kinds import Participant, Sender
from grading.students import could_be
from grading.tables import Table

HEADINGS = ("Identifier", "Last modified (submission)")
STATUS_NOTE = "Its status on Moodle is"

Rows = dict[str, Participant]  # by their number

_IDENTIFIER = re.compile(r"\D+(\d+)")  # "Participant 3301", or "Teilnehmer/in3301"
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_DRAFT = re.compile(r"draft|entwurf|concept|brouillon|borrador|rascunho|bozza|utkast", re.I)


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


def read_participants(table: Table, folders: Collection[str]) -> Rows:
    """`folders` are the names in the download, by which groups are recognised."""
    modified = modified_columns(table)[0]
    numbers = participant_numbers(table)
    email = email_column(table)
    rows = [row.cells for row in table.rows if row.line in numbers]
    status = table.column("Status") or (email or 0) + 1
    after = range(status + 1, modified)
    spelled = {group_key(name) for name in folders}
    groups = (at for at in after if any(group_key(cells[at]) in spelled for cells in rows))
    group = table.column("Group") or next(groups, None)
    # With overrides, three columns of dates follow the status. The second is the due date.
    has_dates = any(_YEAR.search(cells[at]) for cells in rows for at in after[:3] if at != group)
    due = table.column("Due date") or (after[1] if has_dates and after[2:] else None)
    states = [cells[status] if status < modified else "" for cells in rows]
    has_work = [cells[modified].strip("-") != "" for cells in rows]
    tally = Counter(s.partition(" - ")[0] for s, work in zip(states, has_work, strict=True) if work)
    participants = {}
    for number, cells, state, work in zip(numbers.values(), rows, states, has_work, strict=True):
        # Only an extension puts a date after a colon. A draft differs from what most rows say.
        texts = [re.split("[:：]", part, maxsplit=1)[-1].strip() for part in state.split(" - ")]
        granted = [text for text in (*texts, cells[due] if due else "") if _YEAR.search(text)]
        first = state.partition(" - ")[0]
        is_odd = work and (_DRAFT.search(first) or 2 * tally[first] < tally.total())
        participants[number] = Participant(
            name=cells[1] if email and email > 1 else "",
            email=cells[email] if email is not None else "",
            group=cells[group] if group else "",
            handed_in=_time(cells[modified]),
            extension=max(filter(None, map(_time, granted)), default=None),
            unreadable=next((text for text in granted if not _time(text)), ""),
            odd_status=first if is_odd else "",
        )
    return participants


def newest_rows(known: Mapping[str, Participant], read: Mapping[str, Participant]) -> Rows:
    """A worksheet has no date. Only a later hand-in shows that its row is the newer."""
    rows = dict(known)
    for number, new in read.items():
        old = known.get(number, new)
        then, now = (row.handed_in or datetime.min for row in (old, new))
        has_less = (new.extension or datetime.min) < (old.extension or datetime.min)
        row = new if now >= then else old
        if now == then and has_less:
            row = replace(old, is_disputed=True)
        others = (old.versions | new.versions) - {(row.handed_in, row.extension)}
        rows[number] = replace(row, others=tuple(sorted(others, key=str)))
    return rows


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return read_time(text).replace(tzinfo=None) if _YEAR.search(text) else None
    return None


def group_key(name: str) -> str:
    """Moodle leaves these signs out of a folder's name, and writes _ as a space."""
    return re.sub(r"[&<>\"`|':\\/]", "", name.replace("_", " ")).strip().casefold()


class Worksheet:
    def __init__(self, participants: dict[str, Participant]) -> None:
        self.participants, self._groups = participants, defaultdict(list)
        for row in participants.values():
            self._groups[group_key(row.group)].append(row)

    def rows_of(self, sender: Sender) -> list[Participant]:
        """A group's folder has the group's number, which may be some participant's too."""
        if sender.platform != "moodle" or not sender.user:
            return []
        if members := self._groups.get(group_key(sender.name)):
            return members
        row = self.participants.get(sender.user)
        is_theirs = row and not row.group and could_be(sender.name, row.name)
        return [row] if row and is_theirs else []
