"""What grading each submission found, and whether that still holds.

A record is a row in gradebook.db, written in the same transaction as the scores. It carries a
stamp of all that went into it, so it is out of date as soon as any of that changes.
"""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.results import SubmissionResult
from grading.course import Course
from grading.gradebook.database import connect

VERSION = 1
TABLE = """
CREATE TABLE IF NOT EXISTS a4_record (
    submission_id TEXT PRIMARY KEY,  -- of submitted_notebook
    content TEXT NOT NULL,           -- JSON: version, stamp, result
    unlisted_score REAL              -- the score before a change that no run has listed yet
)
"""
_SELECT = """
SELECT handed_in.student_id, record.content FROM a4_record record
JOIN submitted_notebook ON submitted_notebook.id = record.submission_id
JOIN submitted_assignment handed_in ON handed_in.id = submitted_notebook.assignment_id
JOIN assignment ON assignment.id = handed_in.assignment_id
WHERE assignment.name = :name
AND (:students IS NULL OR handed_in.student_id IN (SELECT value FROM json_each(:students)))
"""


@dataclass(frozen=True)
class Digests:
    """Digests of what a result depends on."""

    checks: str  # the checks, the solutions, the secret and the limits
    files: str  # the whole submitted folder


@dataclass(frozen=True)
class StoredScore:
    """A record as it is stored."""

    result: SubmissionResult
    stamp: Digests
    code: str  # digests of the two parts that people mark
    report: str

    def dumps(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self), "result": self.result.to_dict()})

    @staticmethod
    def loads(text: str) -> "StoredScore":
        data = json.loads(text)
        if data["version"] > VERSION:
            raise A4Error("A newer release of a4-grade wrote this gradebook. Please upgrade.")
        result = SubmissionResult.from_dict(data["result"])
        return StoredScore(result, Digests(**data["stamp"]), data["code"], data["report"])


def load_entries(
    course: Course, assignment: Assignment, students: Collection[str] | None = None
) -> dict[str, StoredScore]:
    chosen = None if students is None else json.dumps(list(students))
    with connect(course) as database:
        rows = database.execute(_SELECT, {"name": assignment.name, "students": chosen}).fetchall()
    return {student: StoredScore.loads(content) for student, content in rows}
