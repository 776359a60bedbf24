"""Importing extensions and times of hand-in from a table."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from a4kit.errors import A4Error
from grading.collecting.roster import FIELDS
from grading.dates import read_moment
from grading.gradebook.kinds import BOUND_TIMES, TIMES
from grading.ledger.ledger import TIME_TABLES, Ledger
from grading.ledger.wording import moment, ticket
from grading.settings import FILE_NAME
from grading.tables import Table, read_tables

_HEADINGS = {
    "extensions": ("extension", "extensions", "extended until", "new deadline", "deadline"),
    "handed_in": ("handed_in", "handed in at", "submitted at", "time of hand-in", "submitted"),
}
_WHO = (*FIELDS["number"], *FIELDS["username"], *FIELDS["email"])
_REMOVE = "none"


def import_times(ledger: Ledger, path: Path, encoding: str | None, for_resit: bool) -> list[str]:
    """Returns what was read and what changed. A table with a mistake in it changes nothing."""
    rules, zone, matcher = ledger.rules, ledger.settings.timezone, ledger.students.matcher
    if for_resit and not rules.resit:
        raise A4Error(f"{FILE_NAME} has no [assignments.{ledger.name}.resit].")
    tables = read_tables(path, [*_WHO, *(h for each in _HEADINGS.values() for h in each)], encoding)
    said, found = [*tables[0].remarks], dict[tuple[str, str], datetime | None]()
    for table in tables:
        for where, typed, kind, text in _cells(table, said, is_first=table is tables[0]):
            try:
                key, time = (matcher.one(typed).id, kind), _time(text, zone)
            except (A4Error, ValueError) as error:
                raise A4Error(f"{where}: {str(error).rstrip('.')}. Nothing was imported.") from None
            if found.setdefault(key, time) != time:
                raise A4Error(f"{where} gives {key[0]} a second time. Nothing was imported.")

    overruled = {
        (student.id, kind)
        for kind in _HEADINGS
        for typed in getattr(rules.resit if for_resit else rules, kind)
        for student in matcher.by_id(typed)
    }
    news = {}
    for (student, kind), time in found.items():
        entry = f"resit.{kind}" if for_resit else kind
        news[f"{student}/{entry}"] = time
        if ledger[TIMES].get(f"{student}/{entry}") != time:
            said.append(f"{student}, {entry}: {moment(time, ledger.policy) if time else 'removed'}")
        if (student, kind) in overruled:
            said.append(f"{student} is also under {entry} in {FILE_NAME}, and that counts.")
    ledger.add(TIMES, news)
    return [*said, *_offer_again(ledger, news), f"Times imported: {len(found)}."]


def _offer_again(ledger: Ledger, entered: dict[str, datetime | None]) -> list[str]:
    """A time that dates one upload may be entered again for another, which must then be named."""
    said, offers = list[str](), {}
    for each in ledger.standings.students:
        late = (work.timing for work in each.lead.works if work.timing.days)
        others = [t.upload for t in (*each.story.untimed, *late) if t.basis != "entered"]
        for key in (f"{each.student.id}/{table}" for table in TIME_TABLES):
            bound = ledger[BOUND_TIMES].get(key)
            if others and bound and bound.uploads and bound.time == entered.get(key):
                offers[key] = replace(bound, choices=tuple(upload.key for upload in others))
                said += (
                    f"{each.student.id}: if {upload.source} came at that time too, run "
                    f"`a4-grade collect {ledger.name} --count {ticket(upload)}`"
                    for upload in dict.fromkeys(others)
                )
    ledger.add(BOUND_TIMES, offers)
    return said


def _cells(table: Table, said: list[str], is_first: bool) -> Iterator[tuple[str, str, str, str]]:
    """Each filled cell's place, student, kind and text."""
    who = table.column(*_WHO)
    columns = {k: at for k, each in _HEADINGS.items() if (at := table.column(*each)) is not None}
    if who is None or not columns:
        if is_first:
            raise A4Error(
                f"{table.name} needs the column student_id, and extension or handed_in. "
                f"Its header reads: {', '.join(map(repr, table.header))}."
            )
        said.append(f"Not read: {table.name}.")
        return
    read = (who, *columns.values())
    others = (heading for at, heading in enumerate(table.header) if heading and at not in read)
    said += [f"Not read: the column {heading!r}." for heading in others]
    for row in table.rows:
        for kind, at in columns.items():
            if row.cells[at] not in ("", "-"):
                yield table.where(row), row.cells[who], kind, row.cells[at]


def _time(text: str, zone: ZoneInfo | None) -> datetime | None:
    if text.lower() == _REMOVE:
        return None
    try:
        # A spreadsheet stores a day alone as the midnight with which it begins.
        return read_moment(text.removesuffix(" 00:00:00"), zone)
    except ValueError as error:
        raise ValueError(f"the time {error}") from None
