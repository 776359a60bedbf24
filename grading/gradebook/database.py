"""The two ways into gradebook.db: nbgrader's own objects, and plain SQL."""

import getpass
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from a4kit.errors import A4Error
from grading.course import Course

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

COURSE_ID = "a4"
FORMAT = 3  # of a course folder; SQLite keeps it as the database's user_version
PATIENCE = 60  # seconds to wait for another writer

_TABLES = (
    """TABLE a4_fact (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL,
        assignment TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
        content TEXT  -- JSON; NULL withdraws the fact before it
    )""",
    "INDEX a4_fact_by_key ON a4_fact (assignment, kind, key)",
    """TABLE a4_shown (
        assignment TEXT, student TEXT, content TEXT, PRIMARY KEY (assignment, student)
    )""",
    "TABLE a4_claim (answer TEXT PRIMARY KEY, marker TEXT, is_open, until REAL)",
    # Without these, every look-up of one student's grades reads the whole class's.
    "INDEX IF NOT EXISTS a4_grade_of ON grade (notebook_id)",
    "INDEX IF NOT EXISTS a4_comment_of ON comment (notebook_id)",
    "INDEX IF NOT EXISTS a4_notebook_of ON submitted_notebook (assignment_id)",
    "INDEX IF NOT EXISTS a4_submission_of ON submitted_assignment (student_id)",
)

T = TypeVar("T")


class Connection(sqlite3.Connection):
    author = ""  # of the facts that it adds; the user, unless set


@contextmanager
def open_gradebook(course: Course, patience: float = PATIENCE) -> Iterator["Gradebook"]:
    """nbgrader's gradebook. It waits up to `patience` seconds for other writers."""
    from nbgrader.api import Gradebook  # takes seconds to import
    from sqlalchemy import URL
    from sqlalchemy.exc import DatabaseError

    _require_file(course)
    url = URL.create("sqlite", database=str(course.database), query={"timeout": str(patience)})
    try:
        with closing(Gradebook(url, COURSE_ID)) as gradebook:
            yield gradebook
    except DatabaseError as error:
        raise _explained(course, error.orig) from None


class Locked(A4Error):
    """Another program has held the gradebook for as long as we would wait."""


@contextmanager
def connect(
    course: Course, *, write: bool = False, patience: float = PATIENCE, any_format: bool = False
) -> Iterator[Connection]:
    """One transaction, without the seconds that importing nbgrader takes.

    With `write`, nobody else can change anything between our reading it and writing it.
    """
    _require_file(course)
    try:
        with (
            closing(sqlite3.connect(course.database, timeout=patience, factory=Connection)) as db,
            db,
        ):
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if format_of(db) > FORMAT:
                raise A4Error("A newer release of a4-grade wrote this gradebook. Please upgrade.")
            if format_of(db) < FORMAT and not any_format:
                raise A4Error(f"{course.database} needs an upgrade. Run `a4-grade init .` there.")
            yield db
    except sqlite3.Error as error:
        raise _explained(course, error) from None


@contextmanager
def signed(db: Connection, author: str) -> Iterator[None]:
    db.author, before = author, db.author
    yield
    db.author = before


def create_tables(db: Connection) -> None:
    for table in _TABLES:
        db.execute(f"CREATE {table}")
    db.execute(f"PRAGMA user_version = {FORMAT}")


def drop_free_pages(course: Course) -> None:
    """SQLite leaves deleted rows in the file until it is written anew."""
    with connect(course) as db:
        db.commit()
        db.execute("VACUUM")


def format_of(db: Connection) -> int:
    """0 stands for format 1, and for a gradebook that only nbgrader has written to yet."""
    return db.execute("PRAGMA user_version").fetchone()[0]


def retry_while_locked(action: Callable[[], T], say: Callable[[str], object]) -> T:
    """Repeat `action` for as long as someone else holds the gradebook's lock."""
    with suppress(Locked):
        return action()
    say("Another program holds the gradebook. Waiting for it.")
    while True:
        with suppress(Locked):
            return action()


def _require_file(course: Course) -> None:
    if not course.database.is_file():
        raise A4Error(
            f"{course.database} is missing. Restore it, or start an empty one with "
            "`a4-grade init .`."
        )


def _explained(course: Course, error: BaseException | None) -> A4Error:
    is_busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return (Locked if is_busy else A4Error)(f"Cannot use {course.database}: {error}.")


def user_name() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "a4-grade"
