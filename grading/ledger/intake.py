"""The one place where what was changed in submitted/ or in course.toml becomes a fact."""

from datetime import UTC, datetime

from msgspec.structs import replace

from grading.gradebook import kinds
from grading.gradebook.kinds import Match, Sender
from grading.gradebook.shown import Shown
from grading.gradebook.store import FileStore
from grading.gradebook.timestamps import TIMESTAMP, parse_timestamp
from grading.ledger.folders import Contents
from grading.ledger.ledger import TIME_TABLES, Ledger
from grading.ledger.repairs import Repairs
from grading.ledger.wording import ticket
from grading.reading.entries import Refused, file_entry
from grading.reading.sorting import Sorter, make_upload
from grading.rules.attempts import Timing
from grading.rules.facts import EnteredTime, File, Upload
from grading.rules.grade import grades
from grading.scoring.resit import RESIT_FILE


def hand_sender(student: str, assignment: str) -> Sender:
    return Sender(f"submitted/{student}/{assignment}", student)


def take_in_folders(ledger: Ledger, found: dict[str, Contents], shown: dict[str, Shown]) -> None:
    """`found` is what submitted/ holds, by student."""
    added, repairs = [], Repairs(ledger)
    is_emptied = not any(found.values())  # then it is only to be rebuilt
    for student in sorted(found.keys() | shown.keys()):
        present, own = found.get(student, {}), shown.get(student, Shown())
        if present == own.files:
            continue
        before = own.before or {}
        changed = [p for p, new in present.items() if new not in (own.files.get(p), before.get(p))]
        if TIMESTAMP in changed:  # another program has put a whole hand-in here
            changed, backups = [*present], []
        else:
            changed = [path for path in changed if not repairs.take(student, own, path)]
            backups = [path for path in changed if present[path] == own.files.get(own.code)]
        if changed:
            added.append(_by_hand(ledger, student, changed, backups, own))
        if own.before is None and not is_emptied:
            gone = {own.files[path] for path in own.files.keys() - present.keys()}
            _note_removals(ledger, student, gone - {*present.values()})
    added += [_disputed(ledger, *each) for each in repairs.disputed]
    ledger.add(kinds.REPAIRS, repairs.found)
    if added:  # what cannot be read stays in the folder, and comes up again
        known = {(u.key, u.earliest) for u in ledger.uploads.values() if u.owners}
        added = [each for each in added if (each[1].key, each[1].earliest) not in known]
    ledger.add(kinds.SENDERS, {sender.id: sender for sender, _, _ in added})
    ledger.add(kinds.UPLOADS, {upload.key: upload for _, upload, _ in added})
    ledger.add(kinds.MATCHES, {upload.key: match for _, upload, match in added})


def _by_hand(
    ledger: Ledger, student: str, paths: list[str], backups: list[str], shown: Shown
) -> tuple[Sender, Upload, Match]:
    """`backups` are copies of the graded file. They are kept, but are not new work."""
    folder = ledger.course.submitted(student, ledger.name)
    sender, now = hand_sender(student, ledger.name), datetime.now(UTC)
    entries = [
        file_entry(folder / path, path or folder.name)
        for path in paths
        if path not in (TIMESTAMP, RESIT_FILE)
    ]
    sorter = Sorter(ledger.assignment, FileStore(ledger.course.file_store))
    sorter.sort([entry for entry in entries if entry.path not in backups], is_deliberate=True)
    # What is not used moves to unused/, so nothing may be left out.
    taken = {entry.path for entry in sorter.entries.values()}
    sorter.keep(entry for entry in entries if entry.path not in taken)
    clock, time = "teacher", None
    if TIMESTAMP in paths:
        try:
            text = file_entry(folder / TIMESTAMP, TIMESTAMP).read()
            sorter.store.put(text)
            clock, time = "timestamp", parse_timestamp(text[:100].decode(errors="replace"))
        except (Refused, ValueError):
            clock = "unreadable"
    times = {"clock": clock, "earliest": time, "latest": time or now, "seen": now}
    upload, match = sorter.upload(sender, sender.address, order=(now.timestamp(),), **times)
    co_owners = sorted({*shown.partners} - {*ledger.ownership.with_teammates([student])})
    return sender, upload, replace(match, owners=(student, *co_owners))


def _disputed(ledger: Ledger, student: str, file: File) -> tuple[Sender, Upload, Match]:
    sender, now = hand_sender(student, ledger.name), datetime.now(UTC)
    doubt = (
        f"{file.path} was repaired in two ways, in two of the team's folders. That of {student} "
        "is in unused/"
    )
    kept = File("other", f"from {student}/{file.path}", file.digest)
    times = {"clock": "teacher", "earliest": None, "latest": now, "seen": now}
    upload = make_upload(
        sender, sender.address, [kept], order=(now.timestamp(),), doubts=(doubt,), **times
    )
    return sender, upload, Match(owners=(student,))


def _note_removals(ledger: Ledger, student: str, digests: set[str]) -> None:
    """The teacher's own files come back too, but they may have been given to the wrong student."""
    sender = hand_sender(student, ledger.name).id
    for upload in ledger.uploads_of(student) if digests else ():
        gone = [
            f.path for f in upload.files if f.digest in digests and f.kind in ("code", "report")
        ]
        if gone and upload.sender == sender:
            doubt = (
                f"{' and '.join(gone)} had been taken out of submitted/, and came back. To "
                f"withdraw that work: `a4-grade collect {ledger.name} --dismiss {ticket(upload)}`"
            )
            stored = ledger[kinds.UPLOADS][upload.key]
            ledger.add(kinds.UPLOADS, {upload.key: replace(stored, doubts=(doubt,))})


def follow_teams(ledger: Ledger, is_forced: bool = False) -> None:
    """Take the roster's teams, unless that needs the teacher's word."""
    if is_forced or not (ledger.are_teams_fixed or ledger.regrouped):
        ledger.add(kinds.TEAMS, dict.fromkeys(ledger[kinds.TEAMS]) | ledger.new_teams)


def bind_times(ledger: Ledger, may_wait: bool) -> None:
    """Tie each entered time to its upload. With no work it `may_wait` for a running collect."""
    entered = {f"{s}/{table}": t for table in TIME_TABLES for s, t in ledger.entered(table).items()}
    bound = ledger[kinds.BOUND_TIMES]
    removed = (key for key in bound if "/".join(key.split("/")[:2]) not in entered)
    news: dict[str, EnteredTime | None] = dict.fromkeys(removed)
    for key, time in entered.items():
        student, _, table = key.rpartition("/")
        is_read = key in bound and bound[key].time == time
        if student not in ledger.facts_of or (
            is_read and (bound[key].uploads or bound[key].choices)
        ):
            continue
        timings = _with_work(ledger, student, table != "handed_in")
        if may_wait and not timings:
            continue
        unknown = [t for t in timings if t.basis == "unknown"]
        untimed = unknown or [t for t in timings if not t.upload.earliest]
        keys = tuple(t.upload.key for t in (untimed if len(untimed) == 1 else timings))
        if all(t.upload.marked_late is False for t in timings):  # Canvas vouches for those
            late = [u for u in ledger.facts_of[student].uploads if u.marked_late and not u.earliest]
            keys = tuple(u.key for u in sorted(late, key=lambda u: u.order)[-1:]) or keys
        # An upload that came after the time was read keeps its own clock.
        is_clear = len(keys) == 1 and (untimed or not is_read)
        if key in bound and bound[key].uploads:  # they keep their time, unless they get this one
            news[f"{key}/{bound[key].uploads[0]}"] = bound[key]
        news[key] = EnteredTime(time, keys) if is_clear else EnteredTime(time, (), keys)
    ledger.add(kinds.BOUND_TIMES, news)


def _with_work(ledger: Ledger, student: str, is_resit: bool) -> list[Timing]:
    """The uploads that bring something new, and may be for that sitting."""
    own = replace(ledger.facts_of[student], times=(), feedback=())
    works = grades([(ledger.term, own)], datetime.now(UTC))[ledger.name].works
    timings = {
        w.timing.upload.key: w.timing
        for each in works.values()
        for w in each
        if w.timing.basis != "never late"
    }
    return [t for t in timings.values() if t.is_resit == is_resit or t.basis == "unknown"]
