"""One run of `a4-grade collect`. Files go into the store first, so a kill loses nothing."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.collecting.dating import merge_uploads, take_late_times
from grading.collecting.forgotten import Forgotten, without_names
from grading.collecting.matching import match_uploads
from grading.collecting.repeats import with_known_keys
from grading.course import Course
from grading.elsewhere import on_all_cores
from grading.gradebook import kinds
from grading.gradebook.database import connect
from grading.gradebook.kinds import Match, Participant, Sender
from grading.gradebook.shown import MarkBook
from grading.gradebook.store import FileStore
from grading.ledger.folders import contents_of, write_folder
from grading.ledger.ledger import Ledger
from grading.ledger.rebuild import open_ledger
from grading.progress import with_progress
from grading.reading import canvas, moodle
from grading.reading.entries import Refused, portable_path, safe_path
from grading.reading.fetching import Fetched, Fetcher
from grading.reading.git import without_password
from grading.reading.repositories import PLACEHOLDER, roster_remotes
from grading.reading.sources import Delivery, Sources, read_delivery
from grading.rules.facts import Upload
from grading.settings import load_settings


@dataclass
class Harvest:
    """What one run has read."""

    senders: dict[str, Sender] = field(default_factory=dict)
    uploads: list[tuple[Upload, Match]] = field(default_factory=list)
    fetched: dict[str, Fetched] = field(default_factory=dict)  # by sender
    unreachable: dict[str, str | None] = field(default_factory=dict)  # the reason, by student
    participants: dict[str, Participant] = field(default_factory=dict)
    late_times: dict[str, datetime] = field(default_factory=dict)  # by Canvas's id
    remarks: list[str] = field(default_factory=list)


def read_sources(
    course: Course,
    assignment: Assignment,
    sources: Sequence[str],
    git: bool = True,
    encoding: str | None = None,
    item: str | None = None,
) -> Harvest:
    """Read `sources` and, with `git`, the roster's repositories. Hold collect's lock meanwhile."""
    with connect(course, write=True) as db:
        MarkBook(db, assignment).take_in()  # for the deadlines
        ledger = Ledger(course, db, assignment, load_settings(course.root))
        roster = ledger.students.roster.values()
        policy = ledger.policy
        deadlines = _deadlines(ledger)
        forgotten, heirs = Forgotten(course, db, roster), ledger[kinds.HEIRS]
        fetches, looks = ledger[kinds.FETCHES], ledger[kinds.LOOKS]
    patterns = [source for source in sources if PLACEHOLDER.search(source)]
    if patterns and not roster:
        raise A4Error("A pattern is filled in from the roster. Run `a4-grade roster` first.")
    store = FileStore(course.file_store)
    with ExitStack() as open_files:
        opened = Sources(assignment, open_files, encoding)
        for source in sources:
            if source not in patterns:
                opened.add(source)
        harvest = _read_tables(opened, forgotten, item)
        erased = [
            forgotten.sender_of(d.sender, (e.path for e in d.entries)) for d in opened.deliveries
        ]
        deliveries = [
            (d, key)
            for d, key in zip(opened.deliveries, erased, strict=True)
            if not key or key in heirs
        ]
        remotes = [remote for remote in opened.remotes if not forgotten.sender_of(remote.sender)]
        if count := len(opened.deliveries) + len(opened.remotes) - len(deliveries) - len(remotes):
            harvest.remarks.append(f"Hand-ins left out, since their student was erased: {count}.")
        for pattern in patterns or ([""] if git else []):
            listed, unfit = roster_remotes(roster, pattern)
            remotes = [*{remote.sender.id: remote for remote in remotes + listed}.values()]
            harvest.unreachable |= unfit
        worksheet = moodle.Worksheet(harvest.participants)

        def read(delivery: Delivery) -> tuple[Upload, Match]:
            rows = worksheet.rows_of(delivery.sender) if harvest.participants else None
            return read_delivery(delivery, assignment, store, rows)

        results = open_files.enter_context(closing(on_all_cores(read, (d for d, _ in deliveries))))
        counted = with_progress("Read", results, len(deliveries))
        for (delivery, key), (upload, match) in zip(deliveries, counted, strict=True):
            if key:
                upload, match = without_names(upload), Match(team=heirs[key])
            harvest.senders[upload.sender] = kinds.FORMER_MEMBER if key else delivery.sender
            harvest.uploads.append((upload, match))

    granted = (row.extension for row in harvest.participants.values() if row.extension)
    deadlines |= {time.replace(tzinfo=policy.zone) for time in granted}
    fetcher = Fetcher(
        assignment,
        store,
        fetches,
        looks,
        lambda span: any(policy.ends_a_day(span, d) for d in deadlines),
    )
    for remote, result in zip(remotes, fetcher.fetch_all(remotes), strict=True):
        students = remote.sender.students
        if isinstance(result, Refused):
            text = f"cannot read {without_password(remote.url)}: {result}"
            harvest.unreachable = dict.fromkeys(students, text) | harvest.unreachable
            harvest.remarks += [] if students else [f"Not collected: {text}"]
        else:
            harvest.senders[remote.sender.id] = remote.sender
            harvest.uploads += result.uploads
            harvest.fetched[remote.sender.id] = result
            harvest.unreachable |= dict.fromkeys(students)
    return harvest


def _deadlines(ledger: Ledger) -> set[datetime]:
    """Each that someone may have. Without a roster, course.toml's students are not known yet."""
    rules, first = ledger.rules, ledger.deadline
    found = {first, *rules.extensions.values()}
    found |= {time for key, time in ledger[kinds.TIMES].items() if key.endswith("extensions")}
    found |= {first + extra for extra in ledger[kinds.EXTRA_TIME].values()} if first else set()
    rows = ledger[kinds.PARTICIPANTS].values()
    granted = (extension for row in rows for _, extension in row.versions if extension)
    found |= {time.replace(tzinfo=ledger.policy.zone) for time in granted}
    found |= {rules.resit.deadline, *rules.resit.extensions.values()} if rules.resit else set()
    return {time for time in found if time}


def _read_tables(opened: Sources, forgotten: Forgotten, item: str | None) -> Harvest:
    harvest = Harvest(remarks=opened.remarks)
    folders = {d.sender.name for d in opened.deliveries if d.sender.platform == "moodle"}
    for table in opened.tables:
        if canvas.is_late_report(table):
            harvest.late_times |= canvas.read_late_report(table, opened.assignment, item)
        elif not folders:
            raise A4Error("Give Moodle's worksheet together with Moodle's download.")
        else:
            rows = moodle.read_participants(table, folders).items()
            read = {number: row for number, row in rows if not forgotten.has_id(row.email)}
            harvest.participants = moodle.newest_rows(harvest.participants, read)
    return harvest


def collect(
    course: Course,
    assignment: Assignment,
    harvest: Harvest,
    decide: Callable[[Ledger], object] | None = None,
) -> Ledger:
    """Make facts of `harvest`, find the owners, and let the teacher `decide`. Returns it closed."""
    with open_ledger(course, assignment) as ledger:
        read, known = [], ledger[kinds.UPLOADS]
        everything = (*known.values(), *(upload for upload, _ in harvest.uploads))
        committed = {(u.sender, file.digest) for u in everything if u.commit for file in u.files}
        for upload, match in harvest.uploads:
            if not upload.commit:  # in a clone, only what is not committed goes by its file's date
                files = (f for f in upload.files if (upload.sender, f.digest) not in committed)
                upload = replace(upload, files=tuple(files))
            read.append((upload, match))
        read = list(with_known_keys(read, known, ledger.in_utc))
        ledger.add(kinds.SENDERS, harvest.senders)
        ledger.add(kinds.MATCHES, {u.key: match for u, match in read if u.key not in known})
        ledger.add(kinds.UPLOADS, merge_uploads(ledger, [upload for upload, _ in read]))
        ledger.add(kinds.FETCHES, {id_: each.fetch for id_, each in harvest.fetched.items()})
        ledger.add(kinds.LOOKS, {id_: each.look for id_, each in harvest.fetched.items()})
        ledger.add(kinds.UNREACHABLE, harvest.unreachable)
        rows = moodle.newest_rows(ledger[kinds.PARTICIPANTS], harvest.participants)
        ledger.add(kinds.PARTICIPANTS, rows)
        harvest.remarks += take_late_times(ledger, harvest.late_times)
        match_uploads(ledger)
        if decide:
            decide(ledger)
        _write_unmatched(ledger)
    return ledger


def _write_unmatched(ledger: Ledger) -> None:
    root = ledger.course.root / "unmatched" / ledger.name
    store = FileStore(ledger.course.file_store)
    cases: dict[str, dict[str, str]] = {folder.name: {} for folder in root.glob("[!.]*/")}
    for key in ledger.ownership.open:
        upload, sender = ledger.uploads[key], ledger[kinds.SENDERS][kinds.sender_of(key)]
        folder = upload.source if sender.user else sender.name
        files = {portable_path(safe_path(f"{folder}/{f.path}")): f.digest for f in upload.files}
        cases.setdefault(key[: kinds.TICKET], {}).update(files)
    for ticket, files in cases.items():
        write_folder(root / ticket, contents_of(root / ticket), files, store)
