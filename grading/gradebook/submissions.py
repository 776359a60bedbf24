"""The submissions as markers meet them: in which order, with whom, and under what flag."""

import time
from dataclasses import dataclass

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.gradebook.database import Connection

CLAIM_SECONDS = 600

_FROM = """
FROM submitted_notebook notebook
JOIN submitted_assignment handed_in ON handed_in.id = notebook.assignment_id
JOIN assignment ON assignment.id = handed_in.assignment_id
"""
_SUBMISSIONS = f"""
SELECT notebook.id, student_id, trim(coalesce(first_name, '') || ' ' || coalesce(last_name, '')),
       json_extract(content, '$.report'), json_extract(content, '$.code'),
       json_extract(content, '$.result.file'),
       CASE WHEN flagged THEN coalesce(note, '') END
{_FROM}
JOIN student ON student.id = student_id
JOIN a4_record record ON record.submission_id = notebook.id
LEFT JOIN a4_flag flag ON flag.submission_id = notebook.id
WHERE assignment.name = ? ORDER BY notebook.id
"""


@dataclass(frozen=True)
class Submission:
    number: int  # its place in nbgrader's order, which is random and fixed
    id: str
    student: str
    name: str
    report: str  # digests of the two parts that the marks belong to
    code: str
    code_file: str | None
    flag: str | None  # the flag's note


def assignment_of(db: Connection, submission: str) -> str:
    found = db.execute(f"SELECT assignment.name {_FROM} WHERE notebook.id = ?", (submission,))
    if (row := found.fetchone()) is None:
        raise A4Error("This submission is not in the gradebook.")
    return row[0]


def load_submissions(db: Connection, assignment: Assignment) -> dict[str, Submission]:
    rows = db.execute(_SUBMISSIONS, (assignment.name,))
    return {row[0]: Submission(number, *row) for number, row in enumerate(rows, start=1)}


def set_flag(db: Connection, submission: str, note: str | None) -> None:
    """None takes the flag off."""
    is_flagged = note is not None
    db.execute("UPDATE submitted_notebook SET flagged = ? WHERE id = ?", (is_flagged, submission))
    db.execute(
        "INSERT INTO a4_flag VALUES (?, ?) "
        "ON CONFLICT (submission_id) DO UPDATE SET note = excluded.note",
        (submission, note),
    )


@dataclass(frozen=True)
class Claim:
    marker: str
    is_open: bool  # on their screen, rather than kept for them as the next one


def load_claims(db: Connection) -> dict[str, Claim]:
    """By the grade's id."""
    query = "SELECT grade_id, marker, is_open FROM a4_claim WHERE until > ?"
    rows = db.execute(query, (time.time(),))
    return {grade: Claim(marker, bool(is_open)) for grade, marker, is_open in rows}


def set_claims(db: Connection, marker: str, is_open: dict[str, bool]) -> None:
    """Give `marker` these grades, in place of any that they had."""
    db.execute("DELETE FROM a4_claim WHERE marker = ?", (marker,))
    until = time.time() + CLAIM_SECONDS
    rows = [(grade, marker, state, until) for grade, state in is_open.items()]
    db.executemany("INSERT OR REPLACE INTO a4_claim VALUES (?, ?, ?, ?)", rows)
