"""The due date and the extensions that were entered through nbgrader."""

from datetime import UTC, datetime, timedelta

from grading.gradebook.database import Connection


def load_due_date(db: Connection, assignment: str) -> datetime | None:
    query = "SELECT duedate FROM assignment WHERE name = ? AND duedate NOT NULL"
    row = db.execute(query, (assignment,)).fetchone()
    return row and datetime.fromisoformat(row[0]).replace(tzinfo=UTC)


def load_extra_time(db: Connection, assignment: str) -> dict[str, timedelta]:
    """By student. SQLAlchemy stores a length of time as the time that long after 1970 began."""
    query = """SELECT student_id, extension FROM submitted_assignment
               JOIN assignment ON assignment.id = assignment_id
               WHERE name = ? AND extension NOT NULL"""
    rows = db.execute(query, (assignment,))
    return {student: datetime.fromisoformat(end) - datetime(1970, 1, 1) for student, end in rows}
