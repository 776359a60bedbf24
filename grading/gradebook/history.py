"""Reading the history, which triggers write."""

from typing import NamedTuple

from grading.gradebook.database import Connection


class Change(NamedTuple):
    time: str
    author: str
    subject: str
    before: object
    after: object


def changes_about(db: Connection, assignment: str, names: set[str]) -> list[Change]:
    """`names` are a student's id and their senders. The oldest comes first."""
    query = """SELECT about, time, author, subject, before, after FROM a4_history
               WHERE assignment IN (?, '') ORDER BY id"""
    return [Change(*row) for about, *row in db.execute(query, (assignment,)) if about in names]
