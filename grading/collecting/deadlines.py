"""Who was late, by which clock, and at what cost. Worked out afresh from course.toml each time."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.collecting.ledger import Span
from grading.collecting.receipts import ANYONE, Part, Stamp, is_by_hand
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.decisions import TIMES, VOUCHED
from grading.gradebook.documents import Documents
from grading.gradebook.due_dates import load_due_date, load_extra_time
from grading.settings import FILE_NAME, AssignmentSettings, load_settings
from grading.students import Matcher, Student

_CLOCKS = {
    "platform": "the platform's clock",
    "timestamp": "timestamp.txt",
    "commit": "the commit date",
    "download": "the time of the download",
    "file": "the file's date",
}
COLLECTOR = "collect's own clock"
TEACHER = "the teacher's word"
MAX_DAYS = 31  # a repository's state is looked up for the deadline and so many late days

Verdict = Literal["on time", "unverified", "unknown", "late"]


@dataclass(frozen=True)
class Lateness:
    """The verdict on the latest of a submission's required parts.

    "unverified" is on time by someone's word alone. "unknown" has no time of hand-in at all.
    """

    verdict: Verdict = "on time"
    clock: str = ""  # the one that decided, in words
    explanation: str = ""  # a sentence; empty if there is no deadline
    handed_in: datetime | None = None
    days: int = 0
    penalty: float = 0  # in grade points
    fails: bool = False  # later than the course accepts
    undecided: bool = False  # the penalty is not known: no grade until the instructor settles it


EXTENSIONS = Documents("extension", datetime)  # a platform's, by student, on its wall clock


class Deadlines:
    """Each student's deadline for one assignment, wherever it was entered."""

    def __init__(
        self, course: Course, assignment: Assignment, students: Iterable[Student] | None = None
    ) -> None:
        """Without `students`, the ids in course.toml stay as they were typed."""
        settings, name = load_settings(course.root), assignment.name
        self._name, self._rules, self._zone = name, settings.assignments[name], settings.timezone
        with connect(course) as db:
            due_date, extra = load_due_date(db, name), load_extra_time(db, name)
            granted, imported = EXTENSIONS.load(db, name), TIMES.load(db, name)
        self.general = self._rules.deadline or due_date
        if due_date and due_date != self.general:
            raise A4Error(
                f"Formgrader has the due date {due_date:%Y-%m-%d %H:%M} UTC for {name}, but "
                f"{FILE_NAME} has another. Set the right one in {FILE_NAME}, and clear the other "
                f"with `nbgrader db assignment add {name}`."
            )
        resit, typed = self._rules.resit, {*self._rules.extensions, *self._rules.handed_in}
        if resit:
            typed.update(resit.extensions, resit.handed_in, resit.students or ())
        matcher = Matcher(map(Student, typed) if students is None or not typed else students)
        self._own: dict[str, datetime] = {}
        if self.general:
            self._own |= {student: self.general + time for student, time in extra.items()}
            self._own |= {s: time.replace(tzinfo=self._zone or UTC) for s, time in granted.items()}

        def entered(table: str, typed: dict[str, datetime]) -> dict[str, datetime]:
            from_tables = {s: own[table] for s, own in imported.items() if table in own}
            return from_tables | _by_student(typed, matcher, f"{name}.{table}")

        self._vouched = entered(VOUCHED, {})
        self._own |= entered("extensions", self._rules.extensions)
        self.handed_in = entered("handed_in", self._rules.handed_in)
        self._own_resit = entered("resit.extensions", resit.extensions) if resit else {}
        self.resit_handed_in = entered("resit.handed_in", resit.handed_in) if resit else {}
        self._resitters: dict[str, datetime] | None = None
        if resit and resit.students is not None:
            listed = dict.fromkeys(resit.students, resit.opens)
            self._resitters = _by_student(listed, matcher, f"{name}.resit")

    def all(self) -> list["Deadline"]:
        """Each that someone has, once."""
        found = [*map(self.of, ["", *self._own])]
        found += map(self.resit_of, ["", *self._own_resit, *(self._resitters or ())])
        return list({deadline.time: deadline for deadline in found if deadline}.values())

    def resit_of(self, student: str) -> "Deadline | None":
        resit = self._rules.resit
        if resit is None or (self._resitters is not None and student not in self._resitters):
            return None
        return self._deadline(student, self._own_resit.get(student, resit.deadline))

    def resit_opening(self, student: str, newest: datetime) -> datetime | None:
        """When their resit opened, if they have one and their `newest` work came after that."""
        if not (self._rules.resit and self.resit_of(student)):
            return None
        opens, first = self._rules.resit.opens, self.of(student)
        if first:  # an extension can reach into the resit
            opens = max(opens, first.time + timedelta(minutes=1 + first.rules.late.grace_minutes))
        return opens if newest >= opens else None

    def of(self, student: str) -> "Deadline | None":
        time = self._own.get(student, self.general)
        return self._deadline(student, time) if time else None

    def _deadline(self, student: str, time: datetime) -> "Deadline":
        words = filter(None, map(self._vouched.get, (student, ANYONE)))
        vouched = max(words, default=None)
        return Deadline(self._name, time.astimezone(UTC), self._rules, self._zone, vouched)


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

    assignment: str
    time: datetime
    rules: AssignmentSettings
    zone: ZoneInfo | None
    vouched: datetime | None  # work with no time is on time if it was collected before this

    def lateness(self, name: str, part: Part | None) -> Lateness:
        """A part that is missing, untouched or not required is never late."""
        if part is None or part.untouched or name not in self.rules.weights.required:
            return Lateness()
        return self.lateness_of(name, part.stamp, part.source)

    def is_vouched(self, stamp: Stamp, source: str) -> bool:
        is_covered = self.vouched is not None and stamp.seen <= self.vouched
        return is_covered or is_by_hand(source, stamp)

    @property
    def how_to_vouch(self) -> str:
        command = f"a4-grade collect {self.assignment} --on-time"
        return f"`{command} STUDENT`, or `{command} all`"

    def ends_a_day(self, span: Span) -> bool:
        """Whether the deadline, or the end of a late day, falls within it."""
        return self.days_late(span.start) < min(self.days_late(span.end), MAX_DAYS)

    def lateness_of(self, part: str, stamp: Stamp, source: str = "") -> Lateness:
        clock, time = _CLOCKS[stamp.clock], stamp.earliest(self.zone)
        if stamp.clock == "platform" and self.zone is None:
            raise A4Error(f"The platform's times have no zone. Set timezone in {FILE_NAME}.")
        if stamp.clock in ("platform", "timestamp"):
            return self.lateness_at(part, time, clock)
        if not self.days_late(stamp.seen):
            return self.lateness_at(part, stamp.seen, COLLECTOR, "was collected")
        if stamp.clock == "commit":
            return self._lateness_of_commit(part, stamp, time)
        if stamp.marked_late is False:
            return Lateness("on time", "Canvas", f"Canvas did not mark the {part} as late.")
        if stamp.marked_late:
            return self._undecided(
                "Canvas", f"Canvas marked the {part} as late, and gives no time."
            )
        if not self.days_late(time):
            return self.lateness_at(part, time, clock, "was there by")
        if stamp.is_unreadable:
            return self._undecided("", f"The time of hand-in of the {part} cannot be read.")
        if self.is_vouched(stamp, source):
            return on_the_teachers_word(part)
        return self._undecided(
            "",
            f"The {part} has no time of hand-in, and {clock} is after the deadline.",
            "Import the times with `a4-grade times`, or collect a Moodle download together with "
            f"its grading worksheet. If it was on time: {self.how_to_vouch}.",
        )

    def _undecided(
        self, clock: str, said: str, advice: str = f"Enter it under handed_in in {FILE_NAME}."
    ) -> Lateness:
        """With a `clock` it is certainly late."""
        rule = self.rules.late
        return Lateness(
            "late" if clock else "unknown",
            clock,
            f"{said} {advice}",
            undecided=rule.points_per_day > 0 or math.isfinite(rule.fail_after_days),
        )

    def _lateness_of_commit(self, part: str, stamp: Stamp, earliest: datetime) -> Lateness:
        dated, seen = self._show(stamp.time), self._show(stamp.seen)
        if self.days_late(earliest) > self.days_late(stamp.time):
            what = f"is dated {dated}, but had not been pushed by"
            return self.lateness_at(part, earliest, COLLECTOR, what)
        if stamp.time > stamp.seen:
            what = f"is dated {dated}, in the future, and was collected"
            return self.lateness_at(part, stamp.seen, COLLECTOR, what)
        if self.days_late(stamp.time):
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
        days, rule = self.days_late(time), self.rules.late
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

    def days_late(self, time: datetime) -> int:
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


def on_the_teachers_word(part: str) -> Lateness:
    said = f"The {part} has no time of hand-in, and is on time by {TEACHER}."
    return Lateness("unverified", TEACHER, said)


def severity(lateness: Lateness) -> tuple[object, ...]:
    order = ("on time", "unverified", "unknown", "late").index(lateness.verdict)
    return lateness.undecided, order, lateness.handed_in.timestamp() if lateness.handed_in else 0
