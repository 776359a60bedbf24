"""The class list. It is nbgrader's own, so a student counts wherever they were entered."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace

from grading.course import Course
from grading.gradebook.database import Connection, connect
from grading.gradebook.documents import COURSE_WIDE, Documents
from grading.students import Student

_DETAILS = Documents("student", Student)  # for what nbgrader's table has no column
_COLUMNS = "id, coalesce(first_name, ''), coalesce(last_name, ''), coalesce(email, '')"


@dataclass(frozen=True)
class ClassList:
    roster: dict[str, Student]  # those who were imported or entered
    known: dict[str, Student]  # those, and whoever else has a folder in submitted/
    removed: dict[str, Student]  # taken off the list, whatever folder they have
    is_imported: bool  # if not, a folder's name makes a new student
    in_gradebook: set[str]


def load_class(course: Course) -> ClassList:
    with connect(course) as db:
        details = _DETAILS.load(db, COURSE_WIDE)
        entered, removed = (_students(db, table, details) for table in ("student", "a4_removed"))
        unlisted = {id_ for (id_,) in db.execute("SELECT id FROM a4_unlisted")}
    roster = {s.id: s for s in entered.values() if s.id not in unlisted or s.name or s.email}
    submitted = course.root / "submitted"
    folders = os.scandir(submitted) if submitted.is_dir() else ()
    names = sorted(f.name for f in folders if f.is_dir() and not f.name.startswith("."))
    known = {name: Student(name) for name in names if name not in removed} | roster
    return ClassList(roster, known, removed, not details.keys().isdisjoint(roster), set(entered))


def _students(db: Connection, table: str, details: dict[str, Student]) -> dict[str, Student]:
    return {
        id_: replace(details.get(id_) or Student(id_), first_name=first, last_name=last, email=mail)
        for id_, first, last, mail in db.execute(f"SELECT {_COLUMNS} FROM {table} ORDER BY rowid")
    }


def enrol(db: Connection, students: Iterable[Student]) -> None:
    """Add these students to the roster, or update them."""
    for student in students:
        db.execute(
            "INSERT INTO student (id, first_name, last_name, email) "
            "VALUES (:id, :first_name, :last_name, :email) ON CONFLICT (id) "
            "DO UPDATE SET first_name = :first_name, last_name = :last_name, email = :email",
            vars(student),
        )
        db.execute("DELETE FROM a4_unlisted WHERE id = ?", (student.id,))
        rest = replace(student, first_name="", last_name="", email="")
        _DETAILS.put(db, COURSE_WIDE, {student.id: rest})


def add_unlisted(db: Connection, student: str) -> None:
    """nbgrader can hold scores only for a student in its table."""
    if db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", (student,)).rowcount:
        db.execute("INSERT OR IGNORE INTO a4_unlisted VALUES (?)", (student,))
