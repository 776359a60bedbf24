"""What the rules cannot see: work that was not read, and marks for a task that is gone."""

from collections.abc import Iterable, Iterator, Mapping

from grading.gradebook import kinds
from grading.reading.history import DELETED_NOTE
from grading.reading.parts import WORD_PROCESSORS
from grading.rules.attempts import digest_of
from grading.rules.facts import Hold, Mark, Policy, Upload


def cases_in(uploads: list[Upload], needs_report: bool) -> Iterator[Hold]:
    # A problem stands until the same sender hands in something newer.
    by_age = sorted(uploads, key=lambda u: (u.order if u.commit else (), u.latest, u.order, u.seen))
    for upload in {(each.sender, bool(each.commit)): each for each in by_age}.values():
        yield from (case("unread work", text, upload.key, upload) for text in upload.problems)
        yield from (case("doubt", text, upload.key, upload) for text in upload.doubts)
    if needs_report and not any(f.kind == "report" for upload in uploads for f in upload.files):
        yield from _possible_reports(by_age)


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
        text = f"{file.path} is not a PDF. Put a PDF of it, of that name, in their submitted folder"
        if file.path.lower().endswith(".pdf"):
            text = (
                f"{file.path} is empty, or named for another assignment or as something else. If "
                "it is this report, copy it from unused/ to their submitted folder"
            )
        yield case("unread work", text, file.digest, upload)
    elif notebooks := [(u, f) for u, f in files if f.path.lower().endswith(".ipynb")]:
        upload, file = notebooks[-1]
        text = (
            f"There is no report, but {file.path} may hold answers. If they count, put a PDF of "
            "them in their submitted folder"
        )
        yield case("unread work", text, file.digest, upload)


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


def case(cause: str, text: str, about: object, *uploads: Upload) -> Hold:
    return Hold(cause, (text,), uploads, digest_of(cause, text, about)[: kinds.TICKET])
