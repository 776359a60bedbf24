"""Who works with whom on one assignment."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from grading.collecting.ledger import FEEDBACK
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.decisions import EXPORTS
from grading.settings import load_settings
from grading.students import Student
from grading.tables import fold


def roster_teams(course: Course, assignment: str, roster: Iterable[Student]) -> dict[str, str]:
    """Each member's team. Those who have no other, and share a repository, are one too."""
    if not load_settings(course.root).assignments[assignment].teams:
        return {}
    teams = {s.id: fold(s.team) or s.repository for s in roster if fold(s.team) or s.repository}
    sizes = Counter(teams.values())
    return {student: team for student, team in teams.items() if sizes[team] > 1}


def are_teams_fixed(course: Course, assignment: str) -> bool:
    """Once a grade has gone out, new teams on the roster may well be for the next assignment."""
    with connect(course) as db:
        return any(EXPORTS.load(db, assignment).values()) or bool(FEEDBACK.load(db, assignment))


def members_of(teams: dict[str, str]) -> dict[str, list[str]]:
    members = defaultdict(list)
    for student, team in sorted(teams.items()):
        members[team].append(student)
    return dict(members)
