"""Whether a stored score still holds."""

from a4kit.assignment import Assignment, find_assignment
from a4kit.basics.files import digest
from a4kit.checks.results import SubmissionResult
from grading.course import Course
from grading.scoring.fingerprint import fingerprint
from grading.settings import load_settings


def rules_digest(course: Course, assignment: Assignment) -> str:
    """What the course folder adds to the checks: the secret, and the limit."""
    cpu_seconds = load_settings(course.root).assignments[assignment.name].cpu_seconds
    return digest(course.secret + f"{cpu_seconds:g}".encode())


def checks_digest(rules: str, result: SubmissionResult) -> str:
    return f"{fingerprint(find_assignment(result.assignment), result.imports)}:{rules}"
