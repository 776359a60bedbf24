"""What grading each submission found, with digests of all that went into it."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.results import SubmissionResult
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.documents import Documents

VERSION = 1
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
    """The score of the work in submitted/. It is written in one transaction with the marks."""

    result: SubmissionResult
    stamp: Digests
    code: str  # digests of the two parts that people mark
    report: str
    is_carried_over: bool = False  # from format 1: it counts, but the next run grades it again

    def dumps(self) -> str:
        nested = {"stamp": vars(self.stamp), "result": self.result.to_dict()}
        return json.dumps({"version": VERSION, **vars(self), **nested})

    @staticmethod
    def loads(text: str) -> "StoredScore":
        data = json.loads(text)
        if data["version"] > VERSION:
            raise A4Error("A newer release of a4-grade wrote this gradebook. Please upgrade.")
        result = SubmissionResult.from_dict(data["result"])
        parts = data["code"], data["report"], data.get("is_carried_over", False)
        return StoredScore(result, Digests(**data["stamp"]), *parts)


@dataclass(frozen=True)
class OtherScore:
    """The score of a version of the code that need not be the one in submitted/."""

    result: SubmissionResult
    checks: str


OTHER_SCORES = Documents("other_score", OtherScore)  # by "student/digest"


def report_digests(course: Course, assignment: Assignment) -> dict[str, str]:
    query = f"SELECT student_id, json_extract(content, '$.report') FROM ({_SELECT})"
    with connect(course) as database:
        return dict(database.execute(query, {"name": assignment.name, "students": None}))


def load_scores(
    course: Course, assignment: Assignment, students: Collection[str] | None = None
) -> dict[str, StoredScore]:
    chosen = None if students is None else json.dumps(list(students))
    with connect(course) as database:
        rows = database.execute(_SELECT, {"name": assignment.name, "students": chosen}).fetchall()
    return {student: StoredScore.loads(content) for student, content in rows}
