"""What the rules cannot see: work that was not read, and marks for a task that is gone."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta, tzinfo
from pathlib import PurePosixPath

from a4kit.assignment import Assignment
from grading.digests import digest_of
from grading.gradebook import kinds
from grading.reading.history import DELETED_NOTE
from grading.reading.moodle import Worksheet
from grading.reading.parts import WORD_PROCESSORS, candidates, named_for, plausibility
from grading.rules.facts import File, Hold, Mark, Policy, Upload


def cases_in(uploads: list[Upload], assignment: Assignment, policy: Policy) -> Iterator[Hold]:
    # A problem stands until the same sender hands in something newer.
    by_age = sorted(uploads, key=lambda u: (u.order if u.commit else (), u.latest, u.order, u.seen))
    for upload in {(each.sender, bool(each.commit)): each for each in by_age}.values():
        yield from (case("unread work", text, upload.key, upload) for text in upload.problems)
        yield from (case("doubt", text, upload.key, upload) for text in upload.doubts)
    if "report" in policy.weights:
        documents = [*_unconverted(by_age, assignment, policy.deadline)]
        yield from documents
        if not documents and not any(map(_has_report, uploads)):
            yield from _possible_reports(by_age)


def _has_report(upload: Upload) -> bool:
    return any(file.kind == "report" for file in upload.files)


def _unconverted(
    uploads: list[Upload], assignment: Assignment, deadline: datetime | None
) -> Iterator[Hold]:
    """A Word file may be the best report, unless a PDF came with it, or after it and on time."""
    reports = [*filter(_has_report, uploads)]
    on_time = [each.latest for each in reports if not deadline or each.latest <= deadline]
    commits = {each.commit for each in reports if each.commit}
    for upload in uploads:
        if upload in reports or upload.commit in commits:
            continue
        if not upload.commit and any(upload.latest <= time for time in on_time):
            continue
        for file in upload.files:
            if _may_be_report(file.path, assignment, is_in_git=bool(upload.commit)):
                yield _not_a_pdf(upload, file)


def _may_be_report(path: str, assignment: Assignment, is_in_git: bool) -> bool:
    if not any(candidates([path], suffix, assignment) for suffix in WORD_PROCESSORS):
        return False
    least = 2 if is_in_git and not named_for(path) else 1  # a repository holds much else
    return plausibility(str(PurePosixPath(path).with_suffix(".pdf")), assignment) >= least


def _not_a_pdf(upload: Upload, file: File) -> Hold:
    text = f"{file.path} is not a PDF. Put a PDF of it, of that name, in their submitted folder"
    return case("unread work", text, (upload.sender, file.digest), upload)


def _possible_reports(by_age: list[Upload]) -> Iterator[Hold]:
    """One that was deleted, or has the wrong format or name, must not count as missing."""
    for upload in by_age:
        for note in (note for note in upload.notes if note.startswith(DELETED_NOTE)):
            text = f"There is no report, but {note}. If it counts, put it in their submitted folder"
            yield case("unread work", text, upload.sender, upload)
    files = [(upload, file) for upload in by_age for file in upload.files if not upload.commit]
    documents = [(u, f) for u, f in files if f.path.lower().endswith((".pdf", *WORD_PROCESSORS))]
    if documents:
        upload, file = documents[-1]
        if file.path.lower().endswith(".pdf"):
            text = (
                f"{file.path} is empty, or named for another assignment or as something else. If "
                "it is this report, copy it from unused/ to their submitted folder"
            )
            yield case("unread work", text, (upload.sender, file.digest), upload)
        else:
            yield _not_a_pdf(upload, file)
    elif notebooks := [(u, f) for u, f in files if f.path.lower().endswith(".ipynb")]:
        upload, file = notebooks[-1]
        text = (
            f"There is no report, but {file.path} may hold answers. If they count, put a PDF of "
            "them in their submitted folder"
        )
        yield case("unread work", text, (upload.sender, file.digest), upload)


def withdrawn_commits(
    uploads: Iterable[Upload], fetches: Mapping[str, kinds.Fetch]
) -> Iterator[tuple[str, Hold]]:
    """By sender. The version before a withdrawn one should count, but may not have been read."""
    for upload in uploads:
        has_work = any(file.kind in ("code", "module", "report") for file in upload.files)
        fetch = fetches.get(upload.sender)
        if upload.commit and has_work and not upload.owners and fetch and fetch.unread:
            text = (
                f"Commit {upload.commit[:10]} was withdrawn, and earlier ones that may count were "
                "not read"
            )
            yield upload.sender, case("doubt", text, upload.key)


def lost_tasks(marks: dict[str, list[Mark]], policy: Policy) -> Iterator[Hold]:
    """A task may only have been renamed, and its marks would then count for nothing."""
    for name in marks.keys() - {task.name for task in policy.tasks}:
        if marks[name][-1].manual is not None or marks[name][-1].extra_credit:
            yield case("lost task", name, policy.name)


def awaited_work(
    awaited: Mapping[str, datetime], uploads: Iterable[Upload], zone: tzinfo
) -> Iterator[tuple[str, Hold]]:
    """With each student, the late work that Canvas has reported and no download has had."""
    late = [upload for upload in uploads if upload.marked_late]
    for key, time in awaited.items():
        student, _, user = key.rpartition("/")
        sender = kinds.canvas_sender(user)
        ends = (u.earliest or downloaded_by(u, zone) for u in late if u.sender == sender)
        if not any(end >= time for end in ends):
            text = f"Canvas reports late work from the id {user}, but the download lacks it"
            yield student, case("unread work", text, time)


def downloaded_by(upload: Upload, zone: tzinfo) -> datetime:
    """The dates in a zip have no zone. They may be in the course's, or in a server's UTC."""
    ahead = upload.latest.astimezone(zone).utcoffset() or timedelta()
    return min(upload.seen, upload.latest + max(ahead, timedelta()))


def lacking_on_moodle(
    rows: dict[str, kinds.Participant], senders: Iterable[kinds.Sender]
) -> dict[str, kinds.Participant]:
    """The rows of Moodle's worksheet that show a hand-in, and that no folder stands for."""
    worksheet = Worksheet(rows)
    collected = {row for sender in senders for row in worksheet.rows_of(sender)}
    return {number: row for number, row in rows.items() if row.handed_in and row not in collected}


def case(cause: str, text: str, about: object, *uploads: Upload) -> Hold:
    return Hold(cause, (text,), uploads, digest_of(cause, text, about)[: kinds.TICKET])
