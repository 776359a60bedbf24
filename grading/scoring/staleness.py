"""Whether a stored score still holds."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.results import SubmissionResult
from grading.course import Course
from grading.files import folder_digest
from grading.gradebook.scores import StoredScore, load_entries
from grading.reference import solution_path
from grading.settings import load_settings


@dataclass(frozen=True)
class Record:
    result: SubmissionResult
    current: bool  # false if the submission or the checks have changed since


def load_results(
    course: Course, assignment: Assignment, students: Collection[str] | None = None
) -> dict[str, Record]:
    """The record of everyone who has been graded, or only of those among `students`."""
    checks = checks_digest(course, assignment)
    return {
        student: Record(
            entry.result, is_current(entry, checks, course.submitted(student, assignment.name))
        )
        for student, entry in load_entries(course, assignment, students).items()
    }


def is_current(entry: StoredScore, checks: str, folder: Path) -> bool:
    try:
        return entry.stamp.checks == checks and entry.stamp.files == folder_digest(folder)
    except OSError:
        return False


def checks_digest(course: Course, assignment: Assignment) -> str:
    return f"{fingerprint(assignment, course.secret)}:{load_settings(course.root).cpu_seconds:g}"


def fingerprint(assignment: Assignment, secret: bytes) -> str:
    paths = [*sorted(assignment.folder.glob("*.py")), solution_path(assignment)]
    return hashlib.sha256(b"".join([secret, *map(Path.read_bytes, paths)])).hexdigest()
