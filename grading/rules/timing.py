"""For which sitting an upload was, on which day, and whether it came after the feedback."""

from datetime import datetime, timedelta

from msgspec import Struct

from grading.rules.facts import Record, Term, Upload
from grading.rules.policy import Policy


class Timing(Struct, frozen=True):
    upload: Upload
    time: datetime  # the latest that it can be
    deadline: datetime | None
    is_resit: bool
    days: int  # late; 0 while that is unknown
    basis: str  # "clock", "entered", "word" of the teacher, "canvas" or "unknown"


def deadlines(policy: Policy, record: Record) -> tuple[datetime | None, datetime | None]:
    """The student's own, for the first sitting and for the resit."""
    first = policy.deadline and max(policy.deadline, record.extension or policy.deadline)
    resit = record.resit and max(record.resit[1], record.resit_extension or record.resit[1])
    return first, resit


def timeline(term: Term, record: Record) -> tuple[list[Timing], list[Upload]]:
    """The uploads that count, the oldest first, and those that feedback shuts out."""
    entered = {key: each.time for each in record.times for key in each.uploads}

    def age(upload: Upload) -> tuple[object, ...]:
        time = entered.get(upload.key, upload.latest)
        return time, upload.earliest is None, upload.order, upload.key

    counting: list[Timing] = []
    shut_out = []
    for upload in sorted(record.uploads, key=age):
        timing = _timing(upload, entered.get(upload.key), counting, term, record)
        if upload.key not in term.accepted and _follows_feedback(timing, counting, term, record):
            shut_out.append(upload)
        else:
            counting.append(timing)
    return counting, shut_out


def _timing(
    upload: Upload, entered: datetime | None, earlier: list[Timing], term: Term, record: Record
) -> Timing:
    policy, (first, second) = term.policy, deadlines(term.policy, record)
    is_vouched = upload.key in term.on_time
    earliest = entered or upload.earliest
    latest = entered or (earliest if earliest and is_vouched else upload.latest)

    def place(time: datetime) -> tuple[bool, int]:
        is_open = record.resit is not None and time >= record.resit[0]
        is_resit = is_open and (first is None or policy.days_late(time, first) > 0)
        return is_resit, policy.days_late(time, second if is_resit else first)

    is_resit, days = place(latest)
    basis = "entered" if entered else "clock"
    is_before_feedback = latest <= min(record.feedback, default=latest)
    if not earliest and upload.clock == "teacher":
        is_resit, basis = _resit_began(earlier) is not None, "word"
    elif not earliest and is_vouched:
        basis = "word" if is_resit or days else basis
    elif upload.marked_late and policy.late.canvas_deducts and is_before_feedback:
        basis = "canvas" if earliest or not is_resit else "unknown"
    elif not earliest and upload.marked_late is False and (earlier or not is_resit):
        basis = "canvas"
    elif (place(earliest) if earliest else (False, 0)) != (is_resit, days):
        basis = "unknown"
    days = days if basis in ("clock", "entered") else 0
    return Timing(upload, latest, second if is_resit else first, is_resit, days, basis)


def _resit_began(timings: list[Timing]) -> datetime | None:
    """When collect first saw something for the resit that is, or may be, work."""
    uploads = (each.upload for each in timings if each.is_resit)
    with_work = (u for u in uploads if u.problems or {"code", "report"} & {f.kind for f in u.files})
    return min((upload.seen for upload in with_work), default=None)


def _follows_feedback(timing: Timing, earlier: list[Timing], term: Term, record: Record) -> bool:
    time, is_late, sent = timing.time, timing.days > 0, record.feedback
    if timing.upload.commit and timing.basis != "entered":  # its date could be forged
        time = timing.upload.seen
        is_late = term.policy.days_late(time, timing.deadline) > 0
    if timing.is_resit and timing.deadline:  # pages on the first sitting give nothing away
        closed = timing.deadline + timedelta(minutes=1)
        sent = [each for each in sent if each > min(_resit_began(earlier) or closed, closed)]
    return is_late and any(each < time for each in sent)
