"""The class list, and nbgrader's copy of it. A student counts wherever they were entered."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from grading.gradebook.database import Connection, signed
from grading.gradebook.facts import COURSE_WIDE, assignments_with_facts
from grading.gradebook.kinds import MATCHES, STUDENTS
from grading.students import Matcher, Student

_ROWS = (
    "SELECT id, coalesce(first_name, ''), coalesce(last_name, ''), coalesce(email, '') FROM student"
)


@dataclass
class ClassList:
    roster: dict[str, Student]  # those who were imported or entered
    known: dict[str, Student]  # those, and whoever else has handed something in
    removed: dict[str, Student]  # taken off the list, whatever they handed in

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher((self.known | self.removed).values())

    @property
    def is_imported(self) -> bool:
        """If not, a folder's name makes a new student."""
        return any(student.is_imported for student in self.roster.values())


def load_class(db: Connection) -> ClassList:
    """With what nbgrader's table holds that `take_in_class` has not yet made a fact."""
    students = STUDENTS.load(db, COURSE_WIDE)
    shown = {id_ for (id_,) in db.execute("SELECT DISTINCT student FROM a4_shown")}
    rows = {id_: names for id_, *names in db.execute(_ROWS)}
    for id_, (first, last, email) in rows.items():
        old = students.get(id_, Student(id_))
        is_same = (old.first_name, old.last_name, old.email) == (first, last, email)
        if old.is_removed or not is_same or not (id_ in students or id_ in shown):
            names = {"first_name": first, "last_name": last, "email": email}
            students[id_] = replace(old, **names, is_removed=False)
    for id_ in (students.keys() | shown) - rows.keys():
        students[id_] = replace(students.get(id_, Student(id_)), is_removed=True)
    matches = (m for name in assignments_with_facts(db) for m in MATCHES.load(db, name).values())
    unlisted = {id_: Student(id_) for m in matches for id_ in m.owners if id_ not in students}
    roster = {id_: student for id_, student in students.items() if not student.is_removed}
    removed = {id_: student for id_, student in students.items() if student.is_removed}
    return ClassList(roster, unlisted | roster, removed)


def take_in_class(db: Connection) -> ClassList:
    listed, stored = load_class(db), STUDENTS.load(db, COURSE_WIDE)
    changed = {
        id_: s for id_, s in (listed.roster | listed.removed).items() if stored.get(id_) != s
    }
    with signed(db, "nbgrader"):
        STUDENTS.add(db, COURSE_WIDE, changed)
    return listed


def name_of(db: Connection, student: str) -> str:
    _, first, last, _ = db.execute(f"{_ROWS} WHERE id = ?", (student,)).fetchone()
    return f"{first} {last}".strip()


def enrol(db: Connection, students: Iterable[Student]) -> None:
    """Add these students to the roster, or update them."""
    for student in students:
        STUDENTS.add(db, COURSE_WIDE, {student.id: student})
        db.execute(
            "INSERT INTO student (id, first_name, last_name, email) "
            "VALUES (:id, :first_name, :last_name, :email) ON CONFLICT (id) "
            "DO UPDATE SET first_name = :first_name, last_name = :last_name, email = :email",
            vars(student),
        )


def drop_rows(db: Connection, kept: Collection[str]) -> None:
    """Of the others, those who have nothing in submitted/ need no row."""
    query = "SELECT id FROM student WHERE id NOT IN (SELECT student FROM a4_shown)"
    gone = [row for row in db.execute(query) if row[0] not in kept]
    db.executemany("DELETE FROM student WHERE id = ?", gone)
