"""What the instructor decided or gave out, by student. The history keeps every change."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from grading.gradebook.documents import Documents


@dataclass(frozen=True)
class Ruling:
    """A final grade that takes the place of the sum."""

    grade: Decimal
    reason: str
    covers_resit: bool = False  # if not, a resit that follows can still beat it


RULINGS = Documents("ruling", Ruling)
EXCUSALS = Documents("excusal", dict[str, str])  # the reason, by exercise or question
EXPORTS = Documents("export", dict[str, str])  # under "last", the grades
TEAMS = Documents("team", str)  # as the roster had them for this assignment
TIMES = Documents("time", dict[str, datetime])  # imported; by their table's name in course.toml
VOUCHED = "on_time"  # in TIMES: when the instructor said that the work with no time was on time
