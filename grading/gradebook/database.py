"""The two ways into gradebook.db: nbgrader's own objects, and plain SQL."""

import getpass
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.layout import FORMAT

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

COURSE_ID = "a4"
_PATIENCE = 60  # seconds to wait for another writer

Connection = sqlite3.Connection
T = TypeVar("T")


@contextmanager
def open_gradebook(course: Course, patience: float = _PATIENCE) -> Iterator["Gradebook"]:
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
    course: Course, *, write: bool = False, patience: float = _PATIENCE, author: str = ""
) -> Iterator[Connection]:
    """One transaction, without the seconds that importing nbgrader takes.

    With `write`, nobody else can change anything between our reading it and writing it.
    The history names `author` for the changes, or else the user.
    """
    with connect_to_any_format(course, write, patience) as db:
        if format_of(db) != FORMAT:
            raise A4Error(f"{course.database} needs an upgrade. Run `a4-grade init .` there.")
        [last] = db.execute("SELECT coalesce(max(id), 0) FROM a4_history").fetchone()
        yield db
        if write:
            author = author or user_name()
            db.execute("UPDATE a4_history SET author = ? WHERE id > ?", (author, last))


@contextmanager
def connect_to_any_format(
    course: Course, write: bool, patience: float = _PATIENCE
) -> Iterator[Connection]:
    _require_file(course)
    try:
        uri = f"{course.database.as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=patience)) as db, db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if format_of(db) > FORMAT:
                raise A4Error("A newer release of a4-grade wrote this gradebook. Please upgrade.")
            yield db
    except sqlite3.Error as error:
        raise _explained(course, error) from None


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
