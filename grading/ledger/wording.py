"""What the rules found, in words. Every hold names a date, or a command that ends it."""

import shlex
from datetime import datetime

from grading.gradebook.kinds import TICKET
from grading.rules.attempts import Timing, Work
from grading.rules.facts import Hold, Policy, Upload

_CLOCKS = {
    "platform": "the platform's clock",
    "rival": "the platform's clock",
    "timestamp": "timestamp.txt",
    "commit": "the commit date",
    "look": "collect's own clock",
    "file": "the date of the download or the file",
    "entered": "the time that the teacher entered",
    "word": "the teacher's word",
    "canvas": "Canvas",
}
_CHOOSE = "Say which counts: {choices}."
_CLOSE = "`{collect} --dismiss {ticket}`."
_MARK = "on the page of `a4-grade mark` or, for a question, with `a4-grade marks {name}`."
_VOUCH = "`{collect} --on-time STUDENT`, or `{collect} --on-time all`."

# The reasons, by status and cause. A missing part keeps its own status.
_REASONS = {
    "not collected": {
        "unread work": "{details}. Mend that and collect again, or " + _CLOSE,
        "unmatched": "Unmatched work may be theirs: `{collect} --assign {details}=STUDENT`.",
        "unread": "Commit {details:.10} may count, and was not read. `{collect}` with their "
        "repository reads it.",
        "which report": "A later PDF may replace the report. " + _CHOOSE,
    },
    "unclear": {
        "doubt": "{details}. Repair the work in submitted/ if need be, then " + _CLOSE,
        "saved pass": "{details} That is only the student's word: see `a4-grade explain {name} "
        "{student}`. To give the points, repair the code in submitted/ and autograde, or score the "
        "exercise on the marking page. To keep the grader's score: " + _CLOSE,
        "rival file": "{details}. If so, put it in that one's place in submitted/: it is in "
        "unused/. If not: " + _CLOSE,
        "which is newer": "Nothing tells which {details} is the newer. " + _CHOOSE,
        "whose code": "A teammate's code scores higher than the one that would count. " + _CHOOSE,
        "teams": "The roster's teams would change their work. Take those: "
        "`{collect} --update-teams`. Keep the old: " + _CLOSE,
    },
    "flagged": {
        "flagged": "A marker flagged this. Take the flag off on the page of `a4-grade mark`."
    },
    "ungraded": {"ungraded": "Run `nbgrader autograde {name}`."},
    "stale": {"stale": "The checks changed after grading. Run `nbgrader autograde {name}`."},
    "unmarked": {"unmarked": "Mark {tasks}, " + _MARK},
    "recheck": {
        "outdated": "The work or its points changed after marking, or teammates were marked apart. "
        "Confirm {tasks}, " + _MARK,
        "out of range": "The score is out of range for {tasks}. Mend it " + _MARK,
        "lost task": "{details} has a mark, but is no longer part of the assignment. Bring it "
        "back, or do without its marks: " + _CLOSE,
        "ruling": "Later work could beat the ruling. Rule again, or "
        "`a4-grade rule {name} {student} --undo`.",
        "upgrade": "It went out as {first}, and the new rules give {last}. Keep it: "
        "`a4-grade rule {name} {student} {first} --reason Upgrade`. Take the new one: " + _CLOSE,
    },
    "late": {
        "extension": "{details}. Enter the right one in course.toml, under extensions or "
        "resit.extensions, if it has to change. Then, or if not: " + _CLOSE,
        "slip days": "The slip days that are left depend on {details}. `a4-grade export {first}` "
        "says what that waits for.",
        "whose time": "The time of hand-in {date} that was entered fits no single upload. Remove "
        "it, collect the work with `{collect}`, or name the upload: {choices}.",
        "who deducts": "Canvas marked work as late, and may deduct by itself. Set canvas_deducts "
        "to true or false under `[late]` in course.toml.",
        "both deduct": "Canvas deducts, but work from elsewhere is late too. Set the grade with "
        "`a4-grade rule {name} {student}`.",
        "no time": "The work has no time of hand-in, and its date is after the deadline. Import "
        "the times with `a4-grade times`, or collect a Moodle download with its grading "
        "worksheet. If it was on time: " + _VOUCH,
        "which sitting": "The work has no time of hand-in, so it may be from before the resit. If "
        "it is, enter its time with `a4-grade times`. If it is the resit, and on time: " + _VOUCH,
        "canvas": "Canvas marked the work as late, and gives no time. Give its Late Assignments "
        "report to `{collect}`, or enter handed_in with `a4-grade times`.",
        "unreadable": "The time of hand-in cannot be read. Enter it under handed_in, in "
        "course.toml or with `a4-grade times`.",
        "rival": "Moodle's worksheets give this work two times. Enter the right one under "
        "handed_in, in course.toml or with `a4-grade times`.",
        "timestamp": "Their timestamp.txt is earlier than their files. If you trust it: " + _VOUCH,
    },
    "": {
        "not due": "The student's deadline, {date}, has not passed.",
        "uncollected": "Nobody's {details} has been collected yet: `{collect}`.",
        "no deadline": "Nothing was handed in. That becomes a fail once course.toml has a "
        "`deadline`.",
        "unowned": "Unmatched work may be theirs (case {details}). See `{collect}`.",
    },
}
_HOLDS = {cause: (status, text) for status, own in _REASONS.items() for cause, text in own.items()}


def word_hold(hold: Hold, student: str, policy: Policy, is_stale: bool = False) -> tuple[str, str]:
    """The status, and the reason."""
    cause, collect = hold.cause, f"a4-grade collect {policy.name}"
    if cause in ("no time", "which sitting"):
        upload = hold.uploads[-1]
        cause = (
            "canvas" if upload.marked_late else upload.clock if upload.clock in _HOLDS else cause
        )
    status, text = _HOLDS["stale" if cause == "ungraded" and is_stale else cause]
    first, details = (*hold.details, "")[0], ", ".join(hold.details)
    choices = (
        f"`{collect} --count {ticket(u)}` ({describe(u, policy, first)})" for u in hold.uploads
    )
    return status, text.format(
        name=policy.name,
        student=shlex.quote(student),
        collect=collect,
        ticket=hold.ticket,
        details=details,
        first=first,
        last=details.rpartition(" ")[2],
        date=moment(datetime.fromisoformat(first), policy) if "{date}" in text else "",
        # `question_1` and `question_4` become `question 1, 4`.
        tasks=details.replace("question_", "question ", 1).replace("question_", ""),
        choices=" or ".join(choices) or "there is none yet",
    )


def ticket(upload: Upload) -> str:
    return upload.key[-TICKET:]


def describe(upload: Upload, policy: Policy, kind: str = "") -> str:
    paths = [f.path for f in upload.files if f.kind == kind] or [f.path for f in upload.files]
    return f"{', '.join(paths[:3])} from {upload.source}, {moment(upload.latest, policy)}"


def moment(time: datetime, policy: Policy) -> str:
    return f"{time.astimezone(policy.zone):%Y-%m-%d %H:%M %Z}"


def days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"


def clock(timing: Timing) -> str:
    return _CLOCKS.get(timing.upload.clock if timing.basis == "clock" else timing.basis, "")


def verdict(timing: Timing, deadline: datetime | None) -> str:
    if timing.days:
        return f"{days(timing.days)} late by {clock(timing)}."
    is_dated = timing.basis == "clock" and timing.upload.clock == "commit"
    is_unseen = is_dated and deadline and timing.upload.seen > deadline
    if is_unseen or (timing.basis == "word" and deadline):
        return f"On time by {clock(timing)} alone."
    return ""


def word_timing(work: Work, policy: Policy) -> str:
    part, timing = work.file.kind, work.timing
    upload, when = timing.upload, moment(timing.time, policy)
    outcome = f"{days(timing.days)} late" if timing.days else "on time"
    if timing.basis == "unknown" and upload.marked_late:
        return f"Canvas marked the {part} as late, and gives no time."
    if timing.basis == "unknown":
        return f"The {part} was there by {when}. Its time of hand-in is unknown."
    if timing.basis == "canvas" and upload.marked_late:
        return f"Canvas marked the {part} as late, and deducts for that itself."
    if timing.basis == "clock" and upload.clock == "look":
        what = (
            "is dated otherwise, but had not been pushed by"
            if timing.time < upload.seen
            else "is dated in the future, and was collected"
        )
    else:
        what = "was handed in" if upload.earliest or timing.basis == "entered" else "was there by"
    return f"The {part} {what} {when}: {outcome} by {clock(timing) or _CLOCKS['file']}."
