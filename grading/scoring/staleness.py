"""Whether a stored score still holds."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from a4kit.assignment import Assignment, find_assignment
from a4kit.files import digest
from a4kit.results import SubmissionResult
from grading.course import Course
from grading.files import folder_digest
from grading.gradebook.scores import OTHER_SCORES, Digests, StoredScore, load_scores
from grading.scoring.fingerprint import fingerprint
from grading.settings import load_settings


@dataclass(frozen=True)
class Graded:
    result: SubmissionResult
    current: bool  # false if the submission or the checks have changed since
    has_report: bool = False  # at that time


def load_results(
    course: Course, assignment: Assignment, students: Collection[str] | None = None
) -> dict[str, Graded]:
    """The result of everyone who has been graded, or only of those among `students`."""
    rules = rules_digest(course, assignment)
    return {
        student: Graded(
            entry.result,
            is_current(entry, rules, course.submitted(student, assignment.name)),
            bool(entry.report),
        )
        for student, entry in load_scores(course, assignment, students).items()
    }


def load_other_results(course: Course, assignment: Assignment) -> dict[str, SubmissionResult]:
    """The current ones of `OTHER_SCORES`."""
    rules, scores = rules_digest(course, assignment), OTHER_SCORES.read(course, assignment.name)
    return {
        key: s.result for key, s in scores.items() if s.checks == checks_digest(rules, s.result)
    }


def is_current(stored: StoredScore, rules: str, folder: Path) -> bool:
    try:
        digests = Digests(checks_digest(rules, stored.result), folder_digest(folder))
    except OSError:
        return False
    return stored.stamp == digests


def rules_digest(course: Course, assignment: Assignment) -> str:
    """What the course folder adds to the checks: the secret, and the limit."""
    cpu_seconds = load_settings(course.root).assignments[assignment.name].cpu_seconds
    return digest(course.secret + f"{cpu_seconds:g}".encode())


def checks_digest(rules: str, result: SubmissionResult) -> str:
    return f"{fingerprint(find_assignment(result.assignment), result.imports)}:{rules}"
