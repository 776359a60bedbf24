"""What has happened. All times are in UTC by the time that the rules see them."""

from collections.abc import Container, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from grading.rules.policy import Policy

Kind = Literal["code", "module", "report", "notebook", "other"]  # "code" is the graded file
Clock = Literal["platform", "timestamp", "commit", "look", "file", "unreadable", "teacher"]
BLANK, IN_NOTEBOOK, FULL = range(3)  # a file never replaces one of a higher rank


class File(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    path: str
    digest: str
    rank: int = FULL
    name: str = ""  # a module's, as it is imported; a report's, as far as it tells anything
    uses: tuple[str, ...] = ()  # the names that Python code imports
    is_sure: bool = False  # a PDF that is certainly the report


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


class Span(Struct, frozen=True):
    """The time during which one commit was a repository's newest."""

    commit: str
    start: datetime
    end: datetime


class Hold(Struct, frozen=True):
    """Why there is no grade. One with a ticket is a case, which the teacher can dismiss."""

    cause: str
    details: tuple[str, ...] = ()
    uploads: tuple[Upload, ...] = ()
    ticket: str = ""


class Term(Struct, frozen=True):
    """One assignment, with the facts that hang on work and not on a student."""

    policy: Policy
    scores: Mapping[str, Mapping[str, float]] = {}  # the current ones, by `Work.key`
    items: Mapping[int, float] = {}  # the points of the rubric's items
    on_time: Container[str] = ()  # uploads
    accepted: Container[str] = ()
    counts: Mapping[str, bool] = {}  # the teacher's choice among rivals, by "upload/part"
    dismissed: Container[str] = ()  # tickets
    uncollected: Container[str] = ()  # the parts that nobody has handed in
    unowned: tuple[str, ...] = ()  # the tickets of work that could be anyone's


class Record(Struct, frozen=True):
    """One student's facts. The uploads and the marks are the whole team's."""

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
