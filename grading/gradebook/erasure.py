"""Taking a student out of the database. Our tables are reached by a rule, so a new one is too."""

import json
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.database import Connection

_SUBMISSIONS = "SELECT id FROM submitted_assignment WHERE student_id = :id"
_NOTEBOOKS = f"SELECT id FROM submitted_notebook WHERE assignment_id IN ({_SUBMISSIONS})"
_THEIR_ROWS = {
    "grade": f"notebook_id IN ({_NOTEBOOKS})",
    "comment": f"notebook_id IN ({_NOTEBOOKS})",
    "submitted_notebook": f"assignment_id IN ({_SUBMISSIONS})",
    "submitted_assignment": "student_id = :id",
    "student": "id = :id",
}

Scrub = Callable[[str], str]


def erase(db: Connection, student: str, senders: set[str], scrub: Scrub) -> None:
    """Delete each row that has their id, a sender's or that of one of their rows as a value.

    In all other rows, drop them from lists and mappings, and `scrub` the text.
    """
    keys = {student, *senders}
    for table, theirs in _THEIR_ROWS.items():
        rows = f"FROM {table} WHERE {theirs}"
        keys.update(id_ for (id_,) in db.execute(f"SELECT id {rows}", {"id": student}))
        db.execute(f"DELETE {rows}", {"id": student})
    query = "SELECT id, manual_comment FROM comment WHERE manual_comment != ''"
    for id_, text in db.execute(query).fetchall():
        if scrub(text) != text:
            db.execute("UPDATE comment SET manual_comment = ? WHERE id = ?", (scrub(text), id_))
    before = None
    while before != db.total_changes:  # triggers record what each round changes
        before = db.total_changes
        for table in _our_tables(db):
            _sweep(db, table, student, keys, scrub)


def _our_tables(db: Connection) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'a4_*'"
    return [name for (name,) in db.execute(query)]


def _sweep(db: Connection, table: str, student: str, keys: set[str], scrub: Scrub) -> None:
    rows = db.execute(f"SELECT rowid, * FROM {table}")
    columns = [column[0] for column in rows.description[1:]]
    for rowid, *values in rows.fetchall():
        texts = {c: v for c, v in zip(columns, values, strict=True) if isinstance(v, str)}
        if table == "a4_hand_in":
            del texts["key"]  # a serial number, which could be someone's id
        if any(text in keys or text.startswith(f"{student}/") for text in texts.values()):
            db.execute(f"DELETE FROM {table} WHERE rowid = ?", (rowid,))
            continue
        for column, text in texts.items():
            if (cleaned := _cleaned(text, student, scrub)) != text:
                update = f'UPDATE OR REPLACE {table} SET "{column}" = ? WHERE rowid = ?'
                db.execute(update, (cleaned, rowid))


def _cleaned(text: str, student: str, scrub: Scrub) -> str:
    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {scrub(key): without(item) for key, item in value.items() if key != student}
        if isinstance(value, list):
            return [without(item) for item in value if item != student]
        return scrub(value) if isinstance(value, str) else value

    if text.startswith(("{", "[")):
        with suppress(ValueError):
            old = json.loads(text)
            return text if (new := without(old)) == old else json.dumps(new)
    return scrub(text)


def digests_in_use(db: Connection) -> set[str]:
    rows = (row for table in _our_tables(db) for row in db.execute(f"SELECT * FROM {table}"))
    return {digest for row in rows for digest in re.findall(r"\b[0-9a-f]{64}\b", str(row))}


def drop_free_pages(course: Course) -> None:
    """SQLite leaves deleted rows in the file until it is written anew."""
    try:
        with closing(sqlite3.connect(course.database, timeout=60)) as db:
            db.execute("VACUUM")
    except sqlite3.Error as error:
        raise A4Error(f"Cannot rewrite the gradebook: {error}. Run the command again.") from None
