"""The teacher's word on uploads. Each decision names those that there are now, and no later one."""

from itertools import product

from msgspec.structs import replace

from a4kit.errors import A4Error
from grading.collecting.matching import match_uploads
from grading.gradebook import kinds
from grading.gradebook.facts import COURSE_WIDE
from grading.ledger.ledger import TIME_TABLES, Ledger
from grading.ledger.standings import Standing
from grading.ledger.wording import ticket
from grading.rules.facts import PARTS, EnteredTime, Upload
from grading.students import is_valid_id


def assign(ledger: Ledger, which: str, typed: list[str]) -> tuple[str, ...]:
    """Give a sender's work to these students, now and in later runs. Returns their ids."""
    uploads, listed = ledger.uploads.values(), ledger.students
    senders = {u.sender for u in uploads if which in (u.sender[: kinds.TICKET], ticket(u))}
    senders = senders or {u.sender for u in uploads if which.casefold() in u.source.casefold()}
    if len(senders) != 1:
        raise A4Error(f"{which!r} fits {len(senders) or 'no'} senders. Give a case from the list.")

    def student(text: str) -> str:
        is_new = not (listed.matcher.by_id(text) or listed.is_imported) and is_valid_id(text)
        return text if is_new else listed.matcher.one(text).id

    sender, owners = senders.pop(), tuple(dict.fromkeys(map(student, typed)))
    kinds.OWNERS.add(ledger.db, COURSE_WIDE, {sender: owners})
    matches = {k: m for k, m in ledger[kinds.MATCHES].items() if kinds.sender_of(k) == sender}
    ledger.add(kinds.MATCHES, {key: kinds.Match(match.names) for key, match in matches.items()})
    match_uploads(ledger)
    return owners


def accept(ledger: Ledger, typed: str) -> None:
    """Let all that a student has handed in count, although it came after feedback."""
    student = ledger.students.matcher.one(typed).id
    if student not in ledger[kinds.FEEDBACK]:
        raise A4Error(f"No feedback has gone to {student}, so all their work counts.")
    ledger.add(kinds.ACCEPTED, {upload.key: True for upload in ledger.uploads_of(student)})


def vouch(ledger: Ledger, typed: str) -> None:
    """Let what a student, or "all", handed in be on time where it has no time that we can trust."""
    is_for_all, one = typed.lower() == "all", ledger.students.matcher.one
    uploads = ledger.uploads.values() if is_for_all else ledger.uploads_of(one(typed).id)
    unsure = (
        u for u in uploads if u.clock in ("file", "timestamp", "teacher") and not u.marked_late
    )
    ledger.add(
        kinds.ON_TIME, {upload.key: True for upload in unsure if upload.earliest != upload.latest}
    )


def dismiss(ledger: Ledger, tickets: tuple[str, ...]) -> None:
    """Close cases, and make unmatched work or any one upload nobody's."""
    cases = {hold.ticket for each in ledger.standings.students for hold in each.story.holds}
    closed, nobodys = {}, dict[str, kinds.Match]()
    for typed in tickets:
        keys = [key for key in ledger[kinds.MATCHES] if key[-kinds.TICKET :] == typed]
        unowned = (key for key, owners in ledger.ownership.owners.items() if not owners)
        keys += [key for key in unowned if key[: kinds.TICKET] == typed]
        if typed and (typed in cases or typed in ledger[kinds.DISMISSALS]):
            closed[typed] = True
        elif not keys:
            raise A4Error(f"There is no open case {typed!r}.")
        nobodys |= {
            key: kinds.Match(ledger[kinds.MATCHES][key].names, is_dismissed=True) for key in keys
        }
    ledger.add(kinds.DISMISSALS, closed)
    ledger.add(kinds.MATCHES, nobodys)


def count(ledger: Ledger, choices: tuple[str, ...]) -> None:
    """Let these uploads win the cases that name them. With no case, they beat all later ones."""
    chosen = [_upload(ledger, typed) for typed in choices]
    counts, bound = dict[str, bool](), dict[str, EnteredTime]()
    for each, upload in product(ledger.standings.students, chosen):
        if key := _waiting_time(ledger, each, upload):
            time = bound.get(key, ledger[kinds.BOUND_TIMES][key])
            bound[key] = replace(time, uploads=(*time.uploads, upload.key), choices=())
        else:
            counts |= _verdicts(ledger, each, upload)
    if not (counts or bound):
        raise A4Error(
            "That upload has no code or report, came after feedback (see --accept), or is "
            "nobody's (see --assign)."
        )
    ledger.add(kinds.COUNTS, counts)
    ledger.add(kinds.BOUND_TIMES, bound)


def _waiting_time(ledger: Ledger, standing: Standing, upload: Upload) -> str | None:
    """The key of an entered time that waits for an upload, and may be this one's."""
    for key in (f"{standing.student.id}/{table}" for table in TIME_TABLES):
        time = ledger[kinds.BOUND_TIMES].get(key)
        if time and (time.choices or not time.uploads):
            choices = time.choices or [each.key for each in standing.facts.uploads]
            if upload.key in choices:
                return key
    return None


def _verdicts(ledger: Ledger, standing: Standing, upload: Upload) -> dict[str, bool]:
    """Whether each upload counts, by "upload/part", once `upload` has won."""
    timings = standing.story.timings
    order, verdicts = [timing.upload for timing in timings], dict[str, bool]()
    if upload not in order:
        return verdicts
    at = order.index(upload)
    cases = (hold for hold in standing.story.holds if hold.ticket and upload in hold.uploads)
    rivals = {case.details[0]: case.uploads[-1] for case in cases if case.details[0] in PARTS}
    decided = [part for part in PARTS if f"{upload.key}/{part}" in ledger[kinds.COUNTS]]
    own = [part for part in PARTS if any(file.kind == part for file in upload.files)]
    for part in rivals or decided or own:
        later = timings[at + 1 : order.index(rivals.get(part, order[-1])) + 1]
        beaten = (timing.upload for timing in later if timing.is_resit == timings[at].is_resit)
        verdicts |= {f"{each.key}/{part}": False for each in beaten}
        verdicts[f"{upload.key}/{part}"] = True
    return verdicts


def _upload(ledger: Ledger, typed: str) -> Upload:
    uploads = ledger.uploads.values()
    found = [upload for upload in uploads if ticket(upload) == typed]
    found = found or [u for u in uploads if typed in (u.source, *(file.path for file in u.files))]
    if len(found) != 1:
        raise A4Error(
            f"{typed!r} fits {len(found) or 'no'} uploads. `a4-grade explain` lists them."
        )
    return found[0]
