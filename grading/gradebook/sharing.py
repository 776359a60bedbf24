"""A team's work is marked once: triggers copy each mark to all who hold the same hand-in."""

from collections.abc import Mapping
from dataclasses import replace

from a4kit.assignment import Assignment
from grading.gradebook.database import Connection
from grading.gradebook.marks import MarkBook

_HOLDERS = """
    SELECT student_id, work FROM a4_shared
    JOIN submitted_notebook nb ON nb.id = submission_id
    JOIN submitted_assignment handed_in ON handed_in.id = nb.assignment_id
    JOIN assignment ON assignment.id = handed_in.assignment_id AND assignment.name = ?
"""


def leave(db: Connection, submission: str) -> set[str]:
    """Stop copying its marks, as while it is regraded. Returns the work that it held."""
    rows = db.execute("SELECT work FROM a4_shared WHERE submission_id = ?", (submission,))
    held = {work for (work,) in rows}
    db.execute("DELETE FROM a4_shared WHERE submission_id = ?", (submission,))
    return held


def join(db: Connection, submission: str, works: Mapping[str, str]) -> None:
    """`works` names the hand-in behind its "code" cells and its "markdown" cells."""
    rows = ((submission, cell_type, work) for cell_type, work in works.items())
    db.executemany("INSERT INTO a4_shared VALUES (?, ?, ?)", rows)


def pool_marks(
    db: Connection, assignment: Assignment, student: str, work: str, names: list[str]
) -> None:
    """Exchange marks with those who hold `work` already. Where they differ, a marker decides."""
    rows = db.execute(f"{_HOLDERS} WHERE work = ?", (assignment.name, work)).fetchall()
    if not rows:
        return
    books = {id_: MarkBook(db, assignment, id_) for id_ in (student, *(id_ for id_, _ in rows))}
    for name in names:
        marks = [book.students[id_][name] for id_, book in books.items()]
        given = [mark for mark in marks if mark.manual is not None and not mark.outdated]
        agree = len({(mark.manual, mark.extra_credit) for mark in given}) == 1
        for mark in marks if given else ():
            if not agree:
                books[student].restore(mark, replace(mark, needs_marker=True))
            elif mark not in given:
                books[student].restore(mark, given[0])


def report_leads(db: Connection, assignment: Assignment) -> dict[str, str]:
    """By student, the first of those who hold the same report."""
    query = f"{_HOLDERS} WHERE cell_type = 'markdown' ORDER BY student_id"
    first: dict[str, str] = {}
    return {id_: first.setdefault(work, id_) for id_, work in db.execute(query, (assignment.name,))}
