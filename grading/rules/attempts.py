"""The code and the report as they stood at the deadline, and at the end of each late day."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import product

from msgspec import Struct

from grading.rules.facts import BLANK, File, Hold, Term, Upload
from grading.rules.policy import PARTS, Part
from grading.rules.timing import Timing


class Work(Struct, frozen=True):
    """One version of the code or of the report."""

    file: File
    files: dict[str, str]  # digests by path: `file`, and the modules and data that it uses
    timing: Timing  # of the upload that completed it
    content: str  # a digest, on which marks hang
    key: str  # a digest of the names and the sitting too, on which a score hangs
    can_be_late: bool  # a stub cannot, nor a part that does not count
    is_resit: bool
    days: int


Pair = tuple[Work | None, Work | None]  # the code and the report


def digest_of(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


def case(cause: str, part: Part, *uploads: Upload) -> Hold:
    """The last of the rival `uploads` is the newest."""
    return Hold(cause, (part,), uploads, digest_of(cause, part, *(u.key for u in uploads))[:8])


def versions(part: Part, timings: list[Timing], term: Term, cases: list[Hold]) -> list[Work]:
    """Each change to `part`, the oldest first. Adds what it cannot tell to `cases`."""
    found: list[Work] = []
    main: File | None = None
    modules: dict[str, File] = {}
    for timing, files in _news(part, timings, term):
        last = found[-1] if found else None
        is_resit_begun = last is not None and timing.is_resit and not last.is_resit
        for file in files:
            if file.kind == "module":
                modules[file.path] = file
            elif last and part == "report" and _is_doubtful(file, last, timing.upload, term):
                cases.append(case("which report", part, last.timing.upload, timing.upload))
            elif main is None or file.rank >= main.rank or (is_resit_begun and file.rank > BLANK):
                main = file
        if main is None:
            continue
        used = _with_modules(main, modules)
        work = _work(used, timing, part in term.policy.weights)
        is_same = last is not None and (last.content, last.is_resit) == (
            work.content,
            work.is_resit,
        )
        if any(file in used for file in files) and not is_same:
            found.append(work)
    return found


def _news(part: Part, timings: list[Timing], term: Term) -> list[tuple[Timing, list[File]]]:
    """Each upload's files of `part`, by sitting and day. Downloading one again makes no news."""
    kinds = ("code", "module") if part == "code" else ("report",)
    news, last = [], dict[tuple[str, str], str]()
    for timing in timings:
        upload, files = timing.upload, []
        for file in (file for file in upload.files if file.kind in kinds):
            role = upload.sender, file.path if file.kind == "module" else ""
            if upload.earliest or timing.basis == "entered" or last.get(role) != file.digest:
                files.append(file)
            last[role] = file.digest
        if files and term.counts.get(f"{upload.key}/{part}", True):
            news.append((timing, files))
    return sorted(news, key=lambda each: (each[0].is_resit, each[0].days))


def _is_doubtful(report: File, last: Work, upload: Upload, term: Term) -> bool:
    """Whether a PDF may as well be something else than a new version of the last report."""
    is_like_last = report.name == last.file.name or report.digest == last.file.digest
    is_sure = report.is_sure or f"{upload.key}/report" in term.counts
    return min(report.rank, last.file.rank) > BLANK and not (is_sure or is_like_last)


def _with_modules(main: File, modules: dict[str, File]) -> list[File]:
    """Data has no name: it is only ever kept because some code asks for it."""
    used = [main]
    for user in used:
        named = (each for each in modules.values() if not each.name or each.name in user.uses)
        used += [each for each in named if each not in used and each.path != main.path]
    return used


def _work(used: list[File], timing: Timing, is_required: bool) -> Work:
    main, *others = used
    files = {file.path: file.digest for file in used}
    content = digest_of(main.digest, *sorted(f.digest for f in others)) if others else main.digest
    is_stub = main.kind == "code" and main.rank == BLANK and not others
    can_be_late = is_required and not is_stub
    is_resit, days = (timing.is_resit, timing.days) if can_be_late else (False, 0)
    key = digest_of(*sorted(files.items()), is_resit)
    return Work(main, files, timing, content, key, can_be_late, is_resit, days)


def pairs(works: dict[Part, list[Work]], term: Term, cases: list[Hold]) -> list[Pair]:
    """One for each attempt, and at least one. Adds to `cases` where the newest is in doubt."""
    first: list[Pair] = []
    resit: list[Pair] = []
    for is_resit, day in sorted({(w.is_resit, w.days) for own in works.values() for w in own}):
        choices: list[Sequence[Work | None]] = []
        for index, part in enumerate(PARTS):
            stood = [w for w in works[part] if w.is_resit == is_resit and w.days <= day]
            carried = {work.key: work for pair in first if is_resit and (work := pair[index])}
            choices.append(stood[-1:] or [*carried.values()] or [None])
            if stood and f"{stood[-1].timing.upload.key}/{part}" not in term.counts:
                cases += _rivals(part, stood, term)
        (resit if is_resit else first).extend(product(choices[0], choices[1]))
    return first + resit or [(None, None)]


def _rivals(part: Part, stood: list[Work], term: Term) -> Iterator[Hold]:
    *older, newest = stood
    new = newest.timing.upload
    if older and older[-1].days == newest.days and not _is_in_order(older[-1], newest):
        yield case("which is newer", part, older[-1].timing.upload, new)
    for owners, last in {work.timing.upload.owners: work for work in older}.items():
        theirs, ours = (term.scores.get(work.key) for work in (last, newest))
        if part == "code" and owners != new.owners:
            if theirs is None or ours is None:
                yield Hold("ungraded", (part,), (new,))
            elif sum(theirs.values()) > sum(ours.values()):
                yield case("whose code", part, last.timing.upload, new)


def _is_in_order(old: Work, new: Work) -> bool:
    one, other = old.timing, new.timing
    if old.file.digest == new.file.digest or old.file.rank < new.file.rank:
        return True
    if "teacher" in (one.upload.clock, other.upload.clock) or "unknown" in (one.basis, other.basis):
        return True  # the teacher's file counts, and an unknown time holds the grade anyway
    if one.upload.sender == other.upload.sender:
        return (one.time, one.upload.order) != (other.time, other.upload.order)
    earliest = other.time if other.basis == "entered" else other.upload.earliest
    return earliest is not None and earliest > one.time
