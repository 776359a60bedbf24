"""The one function: a student's grades, or what each is waiting for."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from grading.rules.attempts import Work, digest_of, pairs, versions
from grading.rules.facts import Hold, Record, Span, Term, Upload
from grading.rules.policy import PARTS, Part, Policy
from grading.rules.sums import Attempt, is_in_range
from grading.rules.timing import Timing, deadlines, timeline

MAX_DAYS = 31  # a repository's state is looked up for the deadline and so many late days
_MARKING = ("unmarked", "outdated", "out of range", "flagged", "slip days", "upgrade")


class Grade(Struct):
    value: Decimal | None  # only once it is final
    holds: list[Hold]  # all of them, the most pressing first
    lead: Attempt  # the one that counts or, while that is unknown, the one to mark
    attempts: list[Attempt]
    works: dict[Part, list[Work]]
    timings: list[Timing]
    shut_out: list[Upload]
    slip_days: int  # that `lead` takes


def grades(course: Sequence[tuple[Term, Record]], now: datetime) -> dict[str, Grade]:
    """One student's, by assignment. Slip days go to the earliest deadline first."""
    found = {}
    least = most = course[0][0].policy.late.slip_days  # that can be left
    waiting: list[str] = []
    for term, record in sorted(course, key=lambda each: each[0].policy.deadline or now):
        grade = found[term.policy.name] = _grade(term, record, most, now)
        if grade.value is not None and grade.slip_days > least:
            grade.value, grade.holds = None, [Hold("slip days", tuple(waiting))]
        if grade.value is not None:
            least, most = least - grade.slip_days, most - grade.slip_days
        elif least and term.policy.deadline:
            are_days_known = all(hold.cause in _MARKING for hold in grade.holds)
            days = max(each.days for each in grade.attempts) if are_days_known else least
            least = max(least - days, 0)
            waiting += [term.policy.name] if days else []
    return found


def _grade(term: Term, record: Record, slip_days: int, now: datetime) -> Grade:
    timings, shut_out = timeline(term, record)
    doubts: list[Hold] = []
    works = {part: versions(part, timings, term, doubts) for part in PARTS}
    attempts = [Attempt(pair, term, record) for pair in pairs(works, term, doubts)]
    doubts = [each for each in doubts if each.details[0] in term.policy.weights]
    lead, used = _lead(attempts, slip_days)
    times = list(_doubts_on_time(works, timings, lead, term, record))
    value = lead.sum(used).grade
    if ruling := record.ruling:
        later = [a for a in attempts if any(_is_new(w.timing.upload, record) for w in a.works)]
        later = [each for each in later if each.sum(slip_days).grade > ruling.grade]
        holds = [
            h
            for h in (*record.cases, *doubts, *times)
            if any(_is_new(u, record) for u in h.uploads)
        ]
        holds += [Hold("ruling")] if later else []
        lead, used, value = _lead(later or attempts, slip_days)[0], 0, ruling.grade
    else:
        holds = [*record.cases, *doubts, *_lacks(lead, term, record, now), *times]
    if record.flag is not None:
        holds.append(Hold("flagged"))
    holds = [*{(h.cause, h.ticket): h for h in holds if h.ticket not in term.dismissed}.values()]
    if not holds and record.old_grade not in (None, value):
        details = str(record.old_grade), str(value)
        ticket = digest_of(details, sorted(upload.key for upload in record.uploads))[:8]
        holds = [] if ticket in term.dismissed else [Hold("upgrade", details, (), ticket)]
    return Grade(None if holds else value, holds, lead, attempts, works, timings, shut_out, used)


def _is_new(upload: Upload, record: Record) -> bool:
    return record.ruling is not None and upload.key not in record.ruling.uploads


def _lead(attempts: list[Attempt], slip_days: int) -> tuple[Attempt, int]:
    """The attempt that could get highest, with the fewest slip days that take it there.

    If it is fully marked, no other can beat it. So nobody marks a report that cannot win.
    """
    ranked = []
    for index, attempt in enumerate(attempts):
        ways = range(min(slip_days, attempt.days) + 1)
        grade, saved = max((attempt.sum(days).grade, -days) for days in ways)
        age = index if attempt.missing else -index
        ranked.append((grade, saved, not attempt.missing, not attempt.lacking, age, attempt))
    ranked.sort(reverse=True)
    for _, saved, _, is_marked, _, attempt in ranked:
        if is_marked:
            break
        if any(m.automatic is None and m.score is not None for m in attempt.marks.values()):
            return attempt, -saved  # a report that markers have begun stays before them
    return ranked[0][-1], -ranked[0][1]


def _lacks(lead: Attempt, term: Term, record: Record, now: datetime) -> Iterator[Hold]:
    if lead.missing:
        deadline = deadlines(term.policy, record)[lead.is_resit]
        if deadline and not term.policy.days_late(now, deadline):
            yield Hold("not due", (deadline.isoformat(),))
        elif parts := [part for part in lead.missing if part in term.uncollected]:
            yield Hold("uncollected", tuple(parts))
        elif not deadline and not record.uploads:
            yield Hold("no deadline")
        elif term.unowned:
            yield Hold("unowned", term.unowned)
    lacking: dict[str, list[str]] = {}
    for task in lead.lacking:
        mark, cause = lead.marks[task.name], "unmarked"
        if task.part == "code" and mark.automatic is None:
            cause = "ungraded"
        elif mark.outdated or not is_in_range(mark):
            cause = "outdated" if mark.outdated else "out of range"
        lacking.setdefault(cause, []).append(task.name)
    yield from (Hold(cause, tuple(names)) for cause, names in lacking.items())


def _doubts_on_time(
    works: dict[Part, list[Work]], timings: list[Timing], lead: Attempt, term: Term, record: Record
) -> Iterator[Hold]:
    policy, late = term.policy, term.policy.late
    counting = [work for part in policy.weights for work in works[part] if work.can_be_late]
    for time in (time for time in record.times if not time.uploads):
        choices = tuple(upload for upload in record.uploads if upload.key in time.choices)
        yield Hold("whose time", (time.time.isoformat(),), choices or tuple(record.uploads))
    for deadline in filter(None, deadlines(policy, record)):
        if spans := [span for span in record.unread if ends_a_day(span, deadline, policy)]:
            yield Hold("unread", (spans[0].commit,))
    if lead.missing:
        return
    is_free = not (
        late.penalty(1, 1) or record.resit or record.feedback or any(w[1:] for w in works.values())
    )
    unknown = {
        w.timing.upload.key: w.timing.upload for w in counting if w.timing.basis == "unknown"
    }
    if unknown and not (is_free and late.fail_after_days == math.inf):
        yield Hold("no time", (), tuple(unknown.values()))
    if marked := tuple(each.upload for each in timings if each.upload.marked_late):
        if late.canvas_deducts is None:
            yield Hold("who deducts", (), marked)
        elif late.canvas_deducts and lead.days:
            yield Hold("both deduct", (), marked)


def ends_a_day(span: Span, deadline: datetime, policy: Policy) -> bool:
    """Whether the deadline, or the end of a late day, falls within `span`."""
    start, end = (policy.days_late(time, deadline) for time in (span.start, span.end))
    return start < min(end, MAX_DAYS)
