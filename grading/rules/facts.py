"""What the course asks, and what has happened. The rules get all times in UTC."""

import math
from collections.abc import Container, Mapping, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Literal

from msgspec import Meta, Struct

Part = Literal["code", "report"]
PARTS: tuple[Part, ...] = ("code", "report")
FileKind = Literal["code", "module", "report", "notebook", "other"]  # "code" is the graded file
KINDS = {"code": ("code", "module"), "report": ("report",)}  # of the files that make up a part
Clock = Literal["platform", "timestamp", "commit", "look", "file", "unreadable", "rival", "teacher"]
BLANK, IN_NOTEBOOK, FULL = range(3)  # a file never replaces one of a higher rank
# For course.toml. The text is what an error asks for.
Number = Annotated[float, Meta(ge=0, le=1e6), "a number from 0 to a million, without quotes"]


class Scale(Struct, frozen=True):
    minimum: Number = 0
    maximum: Number = 10
    cap: Number = 10
    fail: Number = 0
    decimals: Annotated[int, Meta(ge=0, le=6), "a whole number from 0 to 6, without quotes"] = 1

    def rounded(self, grade: float) -> Decimal:
        """Round half up, as people do: 5.45 is 5.5, although the nearest float is 5.4499..."""
        exact = Decimal(f"{grade:.{self.decimals + 4}f}")
        return exact.quantize(Decimal(10) ** -self.decimals, ROUND_HALF_UP)


class LateRule(Struct, frozen=True):
    points_per_day: Number = 1
    percent_per_day: Number = 0  # only one of the two is above 0
    limit: Number = math.inf  # in the unit of that one
    slip_days: Annotated[int, Meta(ge=0, le=99), "a whole number below 100, without quotes"] = 0
    grace_minutes: Number = 0
    fail_after_days: Number = math.inf
    canvas_deducts: Annotated[bool | None, "true or false, without quotes"] = None

    def penalty(self, days: int, grade: float) -> float:
        if self.percent_per_day:
            return grade * min(days * self.percent_per_day, self.limit, 100) / 100
        return min(days * self.points_per_day, self.limit)


class Task(Struct, frozen=True):  # an exercise or a question
    name: str
    part: Part
    points: float
    is_bonus: bool = False


class Policy(Struct, frozen=True):
    name: str  # of the assignment
    tasks: tuple[Task, ...]
    weights: dict[Part, float]  # of the parts that count. They add up to 1
    scale: Scale
    late: LateRule
    zone: tzinfo = UTC
    deadline: datetime | None = None
    resit_cap: float = math.inf

    def days_late(self, time: datetime, deadline: datetime | None) -> int:
        # Platforms show whole minutes, so a deadline of 23:59 lasts until 23:59:59.
        time, grace = time.replace(second=0, microsecond=0), self.late.grace_minutes
        if deadline is None or time <= deadline + timedelta(minutes=grace):
            return 0
        # Within one zone Python subtracts wall-clock times: a day of 23 or 25 hours is one day.
        overdue = time.astimezone(self.zone) - deadline.astimezone(self.zone)
        return max(1, math.ceil((overdue - timedelta(minutes=grace)) / timedelta(days=1)))

    def ends_a_day(self, span: "Span", deadline: datetime) -> bool:
        """Whether the deadline, or the end of a late day, falls within `span`."""
        return self.days_late(span.start, deadline) < self.days_late(span.end, deadline)


class File(Struct, frozen=True, omit_defaults=True):
    kind: FileKind
    path: str
    digest: str
    rank: int = FULL
    name: str = ""  # a module's, as it is imported; a report's, as far as it tells anything
    uses: tuple[str, ...] = ()  # the names that Python code imports
    is_sure: bool = False  # that it is the report or the graded file
    passes: tuple[tuple[str, tuple[str, ...]], ...] = ()  # as the code's notebook has saved them


class Upload(Struct, frozen=True, omit_defaults=True):
    key: str
    sender: str
    source: str  # the entry of a download, a folder or a repository
    files: tuple[File, ...]
    clock: Clock
    earliest: datetime | None  # that it can have been handed in; None if it has no time
    latest: datetime
    seen: datetime  # by collect, for the first time
    order: tuple[float, ...] = ()  # the platform's own, among one sender's uploads
    commit: str = ""
    marked_late: bool | None = None  # by Canvas
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # what may hold work, and was not read
    doubts: tuple[str, ...] = ()  # what was read, but may not be what the student meant
    owners: tuple[str, ...] = ()  # without their teammates


class Mark(Struct, frozen=True, omit_defaults=True):
    manual: float | None = None
    extra_credit: float | None = None
    comment: str = ""  # for an exercise, why its automatic score was overruled
    items: tuple[int, ...] = ()  # of the rubric
    is_summed: bool = False  # whether the score is that of its items, and so follows them
    marker: str = ""
    work: str = ""  # what the marker saw: this content, these points and this automatic score
    points: float = 0
    automatic: float | None = None
    outdated: bool = False  # it waits for a marker to confirm it

    @property
    def score(self) -> float | None:
        given = self.automatic if self.manual is None else self.manual
        return None if given is None or self.outdated else given + (self.extra_credit or 0)


class Ruling(Struct, frozen=True):
    grade: Decimal
    reason: str
    uploads: tuple[str, ...]  # all that had been collected


class EnteredTime(Struct, frozen=True):
    time: datetime
    uploads: tuple[str, ...] = ()  # those that it is the time of
    choices: tuple[str, ...] = ()  # those that it could be the time of


class Span(Struct, frozen=True):  # the time during which one commit was a repository's newest
    commit: str
    start: datetime
    end: datetime


class Hold(Struct, frozen=True):  # why there is no grade
    cause: str
    details: tuple[str, ...] = ()
    uploads: tuple[Upload, ...] = ()
    ticket: str = ""  # makes it a case, which the teacher can dismiss


class Term(Struct, frozen=True):  # one assignment, with the facts that hang on work
    policy: Policy
    scores: Mapping[str, Mapping[str, float]] = {}  # the current ones, by `Work.key`
    items: Mapping[int, float] = {}  # the points of the rubric's items
    on_time: Container[str] = ()  # uploads
    accepted: Container[str] = ()
    counts: Mapping[str, bool] = {}  # the teacher's choice among rivals, by "upload/part"
    dismissed: Container[str] = ()  # tickets
    uncollected: Container[str] = ()  # the parts that nobody has handed in
    unowned: tuple[str, ...] = ()  # the tickets of work that could be anyone's


class Facts(Struct, frozen=True):  # one student's facts, with the whole team's uploads and marks
    uploads: Sequence[Upload] = ()
    marks: Mapping[str, Sequence[Mark]] = {}  # by task, the oldest first
    extension: datetime | None = None
    resit: tuple[datetime, datetime] | None = None  # when it opens and closes, if they have one
    resit_extension: datetime | None = None
    times: Sequence[EnteredTime] = ()
    feedback: Sequence[datetime] = ()  # each time that a page went out
    unread: Sequence[Span] = ()
    excused: Mapping[str, str] = {}  # the reason, by task
    ruling: Ruling | None = None
    flag: str | None = None  # its note
    cases: Sequence[Hold] = ()  # work of theirs that may exist, and was not read
    old_grade: Decimal | None = None  # as it went out before an upgrade
