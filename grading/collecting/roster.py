"""The class list: reading it from a table, and keeping it up to date."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from a4kit.errors import A4Error
from grading.collecting.forgotten import Forgotten
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.students import ClassList, enrol, take_in_class
from grading.reading import moodle
from grading.students import Matcher, Student, as_id, is_valid_id, student_key
from grading.tables import Row, Table, fold, read_tables

# The headings of the platforms' exports and of ordinary lists, the most telling first.
_HEADINGS = {
    "number": (
        "student id, student number, student no, student nr, studentnummer, matrikelnummer, "
        "OrgDefinedId, SIS User ID, ID number, id-nummer, s-number, SID, id, identifier, number"
    ),
    "username": "username, SIS Login ID, login, login id, gebruikersnaam",
    "first_name": "first name, given name, forename, voornaam, vorname",
    "prefix": "tussenvoegsel, tussenvoegsels, voorvoegsel, prefix",
    "last_name": "last name, surname, family name, achternaam, nachname",
    "name": "full name, student name, name, student, volledige naam, naam, vollständiger Name",
    "email": "email, email address, mail, e-mailadres, e-mail-adresse",
    "handle": "github username, github, github handle, gitlab username, git username, handle",
    # A "group" is often a whole tutorial.
    "team": "team, team name, project team, team number, team no, team nr, team id, teamnaam",
    "role": "role, roles",
    "repository": (
        "repository, repository url, repo, repo url, student repository url, git url, git, url"
    ),
}
FIELDS = {name: headings.split(", ") for name, headings in _HEADINGS.items()}
_STAFF = "teacher instructor lecturer ta hta assistant teachingassistant staff"


@dataclass
class Changes:
    """What an import did."""

    columns: dict[str, str] = field(default_factory=dict)  # the heading read for each field
    roster: list[Student] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # headings
    added: list[Student] = field(default_factory=list)
    updated: list[Student] = field(default_factory=list)
    absent: list[Student] = field(default_factory=list)  # on the roster, but not in this file
    skipped: list[str] = field(default_factory=list)  # rows that hold no student
    remarks: list[str] = field(default_factory=list)  # on how the file was read


def import_roster(
    course: Course, path: Path, id_column: str | None = None, encoding: str | None = None
) -> Changes:
    """Add and update students. Nobody is removed, and an empty cell erases nothing."""
    known_headings = [heading for headings in FIELDS.values() for heading in headings]
    tables = read_tables(path, [id_column or "", *known_headings], encoding)
    with connect(course, write=True) as db:
        students = take_in_class(db)
        forgotten = Forgotten(course, db, students.roster.values())
        changes, listed = _read(tables, id_column, students, forgotten)
        enrol(db, listed)
    return changes


def _read(
    tables: list[Table], id_column: str | None, students: ClassList, forgotten: Forgotten
) -> tuple[Changes, list[Student]]:
    changes, roster, matcher = Changes(), students.roster, students.matcher
    listed: dict[str, tuple[str, Student]] = {}

    for table, columns, row in _rows(tables, id_column, changes):
        cells = {name: _tidy(row.cells[at]) for name, at in columns.items()}
        if "team" in columns:  # 1.0 and #1 are names of their own
            cells["team"] = row.cells[columns["team"]]
        if fold(cells.get("role", "")) in _STAFF.split() or _is_no_student(cells):
            changes.skipped.append(f"line {row.line}: {' '.join(row.cells).strip()}")
            continue
        student = _student(cells, table, row)
        if forgotten.has_id(student.id):
            changes.remarks.append(f"{table.where(row)} is left out: that student was erased.")
            continue
        if old := _recognise(student, bool(cells.get("number")), matcher, table.where(row)):
            student = _merge(old, student)
        first, same = listed.setdefault(student_key(student.id), (table.where(row), student))
        if replace(same, id=student.id) != student:
            raise A4Error(
                f"{table.where(row)} and {first} give different details for "
                f"{student.id}. Correct or remove one of them."
            )
    if not listed:
        raise A4Error(f"{tables[0].path.name} lists no students.")

    changes.absent = [s for s in roster.values() if student_key(s.id) not in listed]
    for _, student in listed.values():
        if roster.get(student.id) != student:
            (changes.updated if student.id in roster else changes.added).append(student)
        roster[student.id] = student
    changes.roster = [*roster.values()]
    return changes, [student for _, student in listed.values()]


def _rows(
    tables: list[Table], id_column: str | None, changes: Changes
) -> Iterator[tuple[Table, dict[str, int], Row]]:
    """Of every tab that lists students. The first must; any other that does not is named."""
    changes.remarks += tables[0].remarks
    for table in tables:
        try:
            columns = _columns(table, id_column)
        except A4Error as error:
            if table is tables[0]:
                raise
            changes.remarks.append(f"Not read: {error.message}")
        else:
            changes.columns |= {name: table.header[at] for name, at in columns.items()}
            unread = (h for at, h in enumerate(table.header) if h and at not in columns.values())
            changes.unread += unread
            yield from ((table, columns, row) for row in table.rows)


def _columns(table: Table, id_column: str | None) -> dict[str, int]:
    found = {name: table.column(*headings) for name, headings in FIELDS.items()}
    if table.column("SIS User ID", "SIS Login ID") is not None:  # Canvas's "ID" is its own
        found |= {"canvas": table.column("ID"), "number": table.column("SIS User ID")}
    elif table.column("github_id") is not None and found["handle"] is None:  # Classroom 50
        found |= {"handle": found["username"], "username": None}
    elif moodle.modified_columns(table):  # its first column is not the students' own number
        own = [h for h in FIELDS["number"] if fold(h) != fold(table.header[0])]
        found |= {"number": table.column(*own), "name": 1, "email": moodle.email_column(table)}
    elif table.column("github_id") is not None:  # Classroom's identifier may be a name
        found["label"] = table.column("identifier")
    elif (
        table.rows
        and (at := found["number"]) is not None
        and all(re.fullmatch(r"\D{5,} \d+", row.cells[at]) for row in table.rows)
    ):
        found["number"] = None  # Moodle's "Participant 3301" lasts for one assignment
    if found["last_name"] is None and found["first_name"] is not None:
        found |= {"last_name": found["name"], "name": None}
    if id_column:
        found["number"] = table.column(id_column)
    columns = {name: at for name, at in found.items() if at is not None}
    if not columns.keys() & (
        {"number"} if id_column else {"number", "username", "handle", "email"}
    ):
        raise A4Error(
            f"{table.name} has no column {id_column or 'student_id'!r}. Its header reads: "
            f"{', '.join(map(repr, table.header))}. Name the column of ids with --id-column."
        )
    return columns


def _tidy(cell: str) -> str:
    """Without Brightspace's #, control codes, or the .0 of an id once stored as a decimal."""
    text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell).lstrip("#").split())
    return re.sub(r"^(\d+)[.,]0$", r"\1", text)


def _is_no_student(cells: dict[str, str]) -> bool:
    """Canvas's extra rows, and a total or a note under the table."""
    filled = [value for value in cells.values() if value]
    return (
        not filled
        or (cells.get("canvas") == "" and not cells.get("number"))  # "Points Possible"
        or ("canvas" in cells and cells.get("name") == "Student, Test")
        or bool(re.fullmatch(r"(totaa?l|count|average)\b[\s:\d]*", filled[0], re.IGNORECASE))
    )


def _student(cells: dict[str, str], table: Table, row: Row) -> Student:
    number, username, handle, email, first, repository = (
        cells.get(name, "")
        for name in ("number", "username", "handle", "email", "first_name", "repository")
    )
    handle = handle.removeprefix("@")
    number = number.lstrip("'")
    if number == cells.get("label") and not is_valid_id(number):
        number, cells = as_id(number), cells | {"name": cells.get("name") or number}
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+|\d{1,3}([., ']\d{3})+", number, re.IGNORECASE):
        raise A4Error(
            f"{table.where(row)}: a spreadsheet has reformatted the id as {number}. "
            "Format that column as text and save it again."
        )
    id_ = re.sub(r"^S(?=\d+$)", "s", number or username or handle or email.partition("@")[0])
    if not is_valid_id(id_):
        problem = f"has the id {id_!r}, which cannot name a folder" if id_ else "has no student id"
        raise A4Error(f"{table.where(row)} {problem}. Correct or remove that row.")
    last = f"{cells.get('prefix', '')} {cells.get('last_name', '')}".strip()
    if not last:
        last, _, first = (part.strip() for part in cells.get("name", "").partition(","))
    if repository and ":" not in repository:  # a path, as seen from the list
        repository = os.path.abspath(table.path.parent / repository)  # noqa: PTH100
    team = cells.get("team", "")
    platform_ids = {"canvas": cells["canvas"]} if cells.get("canvas") else {}
    return Student(id_, first, last, email, username, handle, repository, platform_ids, team, True)


def _recognise(new: Student, numbered: bool, matcher: Matcher, where: str) -> Student | None:
    """The known student whom a row describes. They keep their id, since marks hang on it."""
    key = student_key(new.id)
    for clue in (new.id, new.email, new.username, new.handle):
        for old in (found := matcher.by_id(clue)):
            old_key = student_key(old.id)
            if old_key == key:
                return old
            two_numbers = numbered and key.isdigit() and old_key.isdigit()
            if two_numbers and key.lstrip("0") != old_key.lstrip("0"):
                continue
            if two_numbers and old.name and new.name and old not in matcher.by_name(new.name):
                continue
            if len(found) > 1:
                ids = " and ".join(student.id for student in found)
                raise A4Error(f"{where}: {clue!r} fits {ids}. Add a column student_id.")
            if "@" in clue or not (old.email and new.email) or old.email == new.email:
                return old
    return None


def _merge(old: Student, new: Student) -> Student:
    details = {name: value for name, value in vars(new).items() if value}
    if new.name:
        details["first_name"] = new.first_name
    details |= {
        "id": old.id,
        "is_removed": False,
        "platform_ids": old.platform_ids | new.platform_ids,
    }
    return replace(old, **details)
