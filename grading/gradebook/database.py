"""The two ways into gradebook.db: nbgrader's own objects, and plain SQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from a4kit.errors import A4Error
from grading.course import Course

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

COURSE_ID = "a4"
_PATIENCE = 60  # seconds to wait for another writer


@contextmanager
def open_gradebook(course: Course, patience: float = _PATIENCE) -> Iterator["Gradebook"]:
    """nbgrader's gradebook. It waits up to `patience` seconds for other writers."""
    from nbgrader.api import Gradebook  # takes seconds to import
    from sqlalchemy import URL

    if not course.database.is_file():
        raise A4Error(
            f"{course.database} is missing. Restore it, or start an empty one with "
            "`a4-grade init .`."
        )
    url = URL.create("sqlite", database=str(course.database), query={"timeout": str(patience)})
    with closing(Gradebook(url, COURSE_ID)) as gradebook:
        yield gradebook


@contextmanager
def connect(course: Course, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction, without the seconds that importing nbgrader takes.

    With `write`, nobody else can change anything between our reading it and writing it.
    """
    try:
        uri = f"{course.database.as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=_PATIENCE)) as database, database:
            if write:
                database.execute("BEGIN IMMEDIATE")
            yield database
    except sqlite3.Error as error:
        raise A4Error(f"Cannot use {course.database}: {error}.") from None


def forget_cached_rows() -> None:
    """Formgrader keeps one session for good, and would answer from memory what has changed."""
    from sqlalchemy.orm import close_all_sessions

    close_all_sessions()
