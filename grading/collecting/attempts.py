"""A student's attempts: code and report as they stood at the deadline and after each late day.

They are worked out afresh from the versions and the deadlines, so that a deadline can be moved.
"""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from a4kit.assignment import Assignment
from grading.collecting.deadlines import (
    Deadline,
    Deadlines,
    Lateness,
    on_the_teachers_word,
    severity,
)
from grading.collecting.ledger import FETCHES, Fetch
from grading.collecting.receipts import Part, Receipt, is_same, load_receipts, read_timestamp
from grading.course import Course
from grading.gradebook.students import load_class

Parts = tuple[Part | None, ...]  # versions, the oldest first

_ENTERED = "the time that the teacher entered"


@dataclass(frozen=True)
class Attempt:
    code: Part | None = None
    report: Part | None = None
    lateness: Lateness = field(default_factory=Lateness)
    is_resit: bool = False

    def is_in(self, receipt: Receipt) -> bool:
        return is_same(self.code, receipt.code) and is_same(self.report, receipt.report)


def attempts_in(receipt: Receipt, student: str, deadlines: Deadlines) -> list[Attempt]:
    """At least one. The last holds the newest work."""
    codes: Parts = receipt.codes or (receipt.code,)
    reports: Parts = receipt.reports or (receipt.report,)
    due, handed_in = deadlines.of(student), deadlines.handed_in.get(student)
    if not (receipt.resit and (resit_due := deadlines.resit_of(student))):
        return _sitting(codes, reports, due, handed_in, Attempt())

    began = receipt.resit.earliest(resit_due.zone)
    (codes, new_codes), (reports, new_reports) = (
        _split(parts, began, resit_due) for parts in (codes, reports)
    )
    first = _sitting(codes, reports, due, handed_in, Attempt()) if codes or reports else []
    kept = Attempt(codes[-1] if codes else None, reports[-1] if reports else None)
    if not (new_codes or new_reports):  # the same files were handed in again
        kept = replace(kept, lateness=resit_due.lateness_of("work", receipt.resit))
    handed_in = deadlines.resit_handed_in.get(student)
    second = _sitting(new_codes, new_reports, resit_due, handed_in, kept)
    firsts = [*(() if codes else new_codes[:1]), *(() if reports else new_reports[:1])]
    if not handed_in and any(_may_be_older(part, resit_due) for part in firsts):
        said = (
            "The work has no time of hand-in, so it may be from before the resit. If it is, move "
            f"`opens` past its date. If it is the resit, and on time: {resit_due.how_to_vouch}."
        )
        second = [
            replace(e, lateness=Lateness("unknown", "", said, undecided=True)) for e in second
        ]
    return first + [replace(each, is_resit=True) for each in second]


def _may_be_older(part: Part | None, due: Deadline) -> bool:
    return bool(part and part.stamp.is_upper_bound and not due.is_vouched(part.stamp, part.source))


def _split(parts: Parts, time: datetime, due: Deadline) -> tuple[Parts, Parts]:
    before = tuple(part for part in parts if part and part.stamp.earliest(due.zone) < time)
    return before, tuple(part for part in parts if part and part not in before)


def _sitting(
    codes: Parts, reports: Parts, due: Deadline | None, handed_in: datetime | None, kept: Attempt
) -> list[Attempt]:
    """The attempts under one deadline. `kept` holds what stands until it is handed in anew."""
    if due is None:
        return [Attempt((None, *codes)[-1], (None, *reports)[-1])]
    timelines = [
        [(due.lateness(name, part), part) for part in parts]
        for name, parts in (("code", codes), ("report", reports))
    ]
    attempts: list[Attempt] = []
    for day in sorted({_day(lateness) for timeline in timelines for lateness, _ in timeline}):
        (one, code), (other, report) = (_as_of(day, timeline) for timeline in timelines)
        if not (code or report):
            continue
        code, report = code or kept.code, report or kept.report
        if not (attempts and attempts[-1].code is code and attempts[-1].report is report):
            attempts.append(Attempt(code, report, max(one, other, key=severity)))
    *earlier, newest = attempts or [kept]
    if handed_in:
        lateness = due.lateness_at("work", handed_in, _ENTERED)
        earlier = [each for each in earlier if _day(each.lateness) < lateness.days]
        newest = replace(newest, lateness=lateness)
    return [*earlier, newest]


def _day(lateness: Lateness) -> float:
    return math.inf if lateness.undecided else lateness.days


def _as_of(
    day: float, timeline: list[tuple[Lateness, Part | None]]
) -> tuple[Lateness, Part | None]:
    return next((each for each in reversed(timeline) if _day(each[0]) <= day), (Lateness(), None))


class ClassAttempts:
    """The attempts of everyone in the class, at one assignment."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._name = course, assignment.name
        self.students = load_class(course)
        everyone = (self.students.known | self.students.removed).values()
        self.deadlines = Deadlines(course, assignment, everyone)
        self.receipts = load_receipts(course, assignment)

    def of(self, student: str) -> list[Attempt]:
        """A folder that collect did not write is one attempt, of which only the time is known."""
        folder, due = self._course.submitted(student, self._name), self.deadlines.of(student)
        if not folder.is_dir():
            return [Attempt()]
        if student in self.receipts and not self.is_replaced(student):
            return attempts_in(self.receipts[student], student, self.deadlines)
        if due is None:
            return [Attempt()]
        if time := self.deadlines.handed_in.get(student):
            return [Attempt(lateness=due.lateness_at("work", time, _ENTERED))]
        if stamp := read_timestamp(folder):
            return [Attempt(lateness=due.lateness_of("work", stamp))]
        return [Attempt(lateness=on_the_teachers_word("work"))]

    def is_replaced(self, student: str) -> bool:
        """Whether something else has given the folder another time since collect wrote it."""
        receipt = self.receipts.get(student)
        stamp = receipt and read_timestamp(self._course.submitted(student, self._name))
        return bool(receipt and stamp and stamp.time != receipt.timestamp)

    def has_other_attempt(self, student: str) -> bool:
        """Whether one of their attempts is not the work in submitted/."""
        receipt = self.receipts.get(student)
        return receipt is not None and not all(each.is_in(receipt) for each in self.of(student))

    def needs_rewriting(self, student: str) -> bool:
        """Whether collect's receipt is behind the folder, or from before it listed versions."""
        receipt = self.receipts.get(student)
        is_old = (
            receipt and (receipt.code or receipt.report) and not (receipt.codes or receipt.reports)
        )
        return bool(is_old) or self.is_replaced(student) or self.has_resit_moved(student)

    def has_resit_moved(self, student: str) -> bool:
        """Whether other work is for the resit than when collect last sorted it."""
        if (receipt := self.receipts.get(student)) is None:
            return False
        newest = receipt.newest or receipt.timestamp
        return receipt.resit_opened != self.deadlines.resit_opening(student, newest)

    def lacks_history(self, student: str, newest: Attempt) -> bool:
        """Whether a moved deadline needs a commit that collect had no reason to read."""
        due = self.deadlines.of(student)
        dues = [due] if due and student not in self.deadlines.handed_in else []
        if newest.is_resit and (resit_due := self.deadlines.resit_of(student)):
            dues.append(resit_due)
        if not (newest.lateness.days or newest.is_resit):
            return False
        senders = {part.sender for part in (newest.code, newest.report) if part and part.commit}
        fetches = (self._fetches[key] for key in senders if key in self._fetches)
        spans = (span for fetch in fetches for span in fetch.unread or ())
        return any(due.ends_a_day(s) and not s.is_handout for s in spans for due in dues)

    @cached_property
    def _fetches(self) -> dict[str, Fetch]:
        return FETCHES.read(self._course, self._name)
