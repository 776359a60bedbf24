"""Who was late, by which clock, and at what cost. Worked out afresh from course.toml each time."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.collecting.receipts import Receipt, Stamp, load_receipts, read_timestamp
from grading.collecting.roster import known_students
from grading.course import Course
from grading.settings import FILE_NAME, AssignmentSettings, load_settings
from grading.students import Matcher

_CLOCKS = {
    "platform": "the platform's clock",
    "timestamp": "timestamp.txt",
    "commit": "the commit date",
    "download": "the time of the download",
    "file": "the file's date",
}
COLLECTOR = "collect's own clock"
INSTRUCTOR = FILE_NAME

Verdict = Literal["on time", "unverified", "unknown", "late"]


@dataclass(frozen=True)
class Lateness:
    """The verdict on the latest of a submission's required parts.

    "unverified" is on time by a commit date alone. "unknown" has no time of hand-in at all.
    """

    verdict: Verdict = "on time"
    clock: str = ""  # the one that decided, in words
    explanation: str = ""  # a sentence; empty if there is no deadline
    handed_in: datetime | None = None
    days: int = 0
    penalty: float = 0  # in grade points
    fails: bool = False  # later than the course accepts
    undecided: bool = False  # late by an unknown amount: no grade until the instructor gives one
    deadline: datetime | None = None  # the student's own


def load_lateness(course: Course, assignment: Assignment) -> dict[str, Lateness]:
    """The verdict for each known student. Whoever handed in nothing is not late."""
    settings = load_settings(course.root)
    rules = settings.assignments[assignment.name]
    students = known_students(course)
    matcher = Matcher(students.values())
    extensions = _by_student(rules.extensions, matcher, f"{assignment.name}.extensions")
    handed_in = _by_student(rules.handed_in, matcher, f"{assignment.name}.handed_in")
    receipts = load_receipts(course, assignment)

    verdicts = {}
    for student in students:
        folder = course.submitted(student, assignment.name)
        deadline = extensions.get(student, rules.deadline)
        if deadline is None or not folder.is_dir():
            verdicts[student] = Lateness(deadline=deadline)
            continue
        due = Deadline(deadline, rules, settings.timezone)
        if student in handed_in:
            verdict = due.lateness_at("work", handed_in[student], INSTRUCTOR)
        else:
            verdict = due.lateness(receipts.get(student), read_timestamp(folder))
        verdicts[student] = replace(verdict, deadline=deadline)
    return verdicts


def _by_student(times: dict[str, datetime], matcher: Matcher, table: str) -> dict[str, datetime]:
    found = {}
    for typed, moment in times.items():
        students = matcher.by_id(typed)
        if len(students) != 1:  # left alone, a typo would cost some student their extension
            raise A4Error(
                f"{FILE_NAME}: [assignments.{table}] names {typed!r}, which fits "
                f"{len(students) or 'no'} students. Use an id from the roster."
            )
        found[students[0].id] = moment
    return found


@dataclass(frozen=True)
class Deadline:
    """One student's deadline, under the assignment's late rule."""

    time: datetime
    rules: AssignmentSettings
    zone: ZoneInfo | None

    def lateness(self, receipt: Receipt | None, timestamp: datetime | None) -> Lateness:
        # nbgrader's exchange may have replaced the folder since the receipt was written.
        if timestamp and (receipt is None or receipt.timestamp != timestamp):
            return self.lateness_at("work", timestamp, _CLOCKS["timestamp"])
        if receipt is None:
            return Lateness("unknown", "", "The work has no timestamp.txt.")
        parts = {"code": receipt.code, "report": receipt.report}
        verdicts = [
            self._lateness_of_part(name, part.stamp)
            for name, part in parts.items()
            if part and not part.untouched and name in self.rules.weights.required
        ]
        return max(verdicts, key=_severity, default=Lateness())

    def _lateness_of_part(self, part: str, stamp: Stamp) -> Lateness:
        clock, time = _CLOCKS[stamp.clock], stamp.earliest(self.zone)
        if stamp.clock == "platform" and self.zone is None:
            raise A4Error(f"The platform's times have no zone. Set timezone in {FILE_NAME}.")
        if stamp.clock in ("platform", "timestamp"):
            return self.lateness_at(part, time, clock)
        if not self._days_late(stamp.seen):
            return self.lateness_at(part, stamp.seen, COLLECTOR, "was collected")
        if stamp.clock == "commit":
            return self._lateness_of_commit(part, stamp, time)
        if stamp.marked_late is False:
            return Lateness("on time", "Canvas", f"Canvas did not mark the {part} as late.")
        if stamp.marked_late:
            rule = self.rules.late
            return Lateness(
                "late",
                "Canvas",
                f"Canvas marked the {part} as late, and gives no time. "
                f"Enter it under handed_in in {FILE_NAME}.",
                undecided=rule.points_per_day > 0 or math.isfinite(rule.fail_after_days),
            )
        if not self._days_late(time):
            return self.lateness_at(part, time, clock, "was there by")
        said = f"The {part} has no time of hand-in, and {clock} is after the deadline."
        return Lateness("unknown", clock, f"{said} It counts as on time.")

    def _lateness_of_commit(self, part: str, stamp: Stamp, earliest: datetime) -> Lateness:
        dated, seen = self._show(stamp.time), self._show(stamp.seen)
        if self._days_late(earliest) > self._days_late(stamp.time):
            what = f"is dated {dated}, but had not been pushed by"
            return self.lateness_at(part, earliest, COLLECTOR, what)
        if stamp.time > stamp.seen:
            what = f"is dated {dated}, in the future, and was collected"
            return self.lateness_at(part, stamp.seen, COLLECTOR, what)
        if self._days_late(stamp.time):
            return self.lateness_at(part, stamp.time, _CLOCKS["commit"], "was committed")
        return Lateness(
            "unverified",
            _CLOCKS["commit"],
            f"The {part} is on time by the commit date, {dated}, which the student controls. "
            f"It was first seen {seen}, after the deadline.",
            stamp.time,
        )

    def lateness_at(
        self, part: str, time: datetime, clock: str, what: str = "was handed in"
    ) -> Lateness:
        days, rule = self._days_late(time), self.rules.late
        outcome = f"{days} day{'s' * (days > 1)} late" if days else "on time"
        return Lateness(
            "late" if days else "on time",
            clock,
            f"The {part} {what} {self._show(time)}: {outcome} by {clock}.",
            time,
            days,
            penalty=days * rule.points_per_day,
            fails=days > rule.fail_after_days,
        )

    def _days_late(self, time: datetime) -> int:
        # Platforms show whole minutes, so a deadline of 23:59 lasts until 23:59:59.
        time = time.astimezone(UTC).replace(second=0, microsecond=0)
        grace = timedelta(minutes=self.rules.late.grace_minutes)
        if time <= self.time + grace:
            return 0
        # Within one zone Python subtracts wall-clock times: a day of 23 or 25 hours is one day.
        zone = self.zone or UTC
        overdue = time.astimezone(zone) - self.time.astimezone(zone) - grace
        return max(1, math.ceil(overdue / timedelta(days=1)))

    def _show(self, time: datetime) -> str:
        return f"{time.astimezone(self.zone or UTC):%Y-%m-%d %H:%M %Z}"


def _severity(lateness: Lateness) -> tuple[object, ...]:
    order = ("on time", "unverified", "unknown", "late").index(lateness.verdict)
    return lateness.undecided, order, lateness.handed_in.timestamp() if lateness.handed_in else 0
