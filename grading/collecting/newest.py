"""Choosing the newest of each file from all that one student handed in."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from a4kit.assignment import Assignment
from a4kit.runner.submission import Folder
from grading.collecting.ledger import Contents, File, FileStore, HandIn
from grading.collecting.receipts import Part, Receipt
from grading.collecting.sorting import select_code


@dataclass(frozen=True)
class Version:
    file: File
    hand_in: HandIn

    def part(self) -> Part:
        untouched = self.file.weak and self.file.kind == "code"
        file, origin = self.file, self.hand_in
        return Part(file.path, file.stamp, origin.source, origin.commit, untouched)


@dataclass(frozen=True)
class Selection:
    files: Contents
    unused: Contents
    receipt: Receipt


def select(
    hand_ins: list[HandIn], assignment: Assignment, store: FileStore, zone: tzinfo | None
) -> Selection | None:
    """The outcome depends on what was handed in, not on the order of collecting it."""

    def time(version: Version) -> datetime:
        return version.file.stamp.earliest(zone)

    rivals: dict[tuple[str, str], list[Version]] = defaultdict(list)
    for hand_in in hand_ins:
        for file in hand_in.files:
            rivals[file.role].append(Version(file, hand_in))
    if not rivals:
        return None
    # The sort is stable, so a tie goes to what was collected later.
    newest = {
        role: _newest(sorted(versions, key=lambda v: (not v.file.weak, time(v))))
        for role, versions in rivals.items()
    }
    code, report, notebook = (newest.get((kind, "")) for kind in ("code", "report", "notebook"))
    named = sorted((version for (_, path), version in newest.items() if path), key=time)
    modules = {version.file.path: version for version in named}
    helpers = _helpers(code, modules, assignment, store) if code else []

    chosen = [version for version in (code, *helpers, report, notebook) if version]
    files = {version.file.path: version.file.digest for version in chosen}
    unused = {
        path: version.file.digest
        for (_, path), version in newest.items()
        if path and files.get(path) != version.file.digest
    }
    code_part = None
    if code:  # as late as its latest module
        code_part = replace(max([code, *helpers], key=time).part(), file=code.file.path)
    work = [version for version in chosen if version is not notebook] or list(newest.values())
    real = [version for version in work if not version.part().untouched] or work

    by_age = sorted(hand_ins, key=lambda hand_in: hand_in.time(zone))
    speaking = [h for h in hand_ins if h is by_age[-1] or any(v.hand_in is h for v in chosen)]
    notes = [note for hand_in in speaking for note in hand_in.notes]
    if report:  # the newest may be only an appendix, so the others stay within reach
        earlier = {v.file.path: v.file.digest for v in sorted(rivals["report", ""], key=time)}
        del earlier[report.file.path]
        if earlier:
            notes.append(f"{report.file.path} replaces {', '.join(sorted(earlier))}")
        unused |= {path: digest for path, digest in earlier.items() if digest != report.file.digest}
    receipt = Receipt(
        max(map(time, real)),
        code_part,
        report.part() if report else None,
        notebook.part() if notebook else None,
        {h.account.platform: h.account for h in by_age if h.account},
        tuple(dict.fromkeys(notes)),
    )
    return Selection(files, unused, receipt)


def _newest(versions: list[Version]) -> Version:
    """The last of `versions`, stamped with the first time that it was handed in."""
    kept: list[Version] = []
    last: dict[str, Version] = {}  # by sender and clock
    top: dict[str, File] = {}
    for version in versions:
        key = version.hand_in.sender.key
        if key not in top or version.file.serial >= top[key].serial:
            top[key] = version.file
    for version in versions:
        file, key = version.file, version.hand_in.sender.key
        if file.serial < top[key].serial and file.digest != top[key].digest and not top[key].weak:
            continue  # the platform itself has replaced it
        # Downloading or copying a file again gives it a new date, and does not make it newer.
        previous = last.get(key)
        again = previous is not None and previous.file.digest == file.digest
        if not (again and file.stamp.clock in ("download", "file")):
            kept.append(version)
        last[key] = version
    run = [kept.pop()]
    while kept and kept[-1].file.digest == run[0].file.digest:
        run.append(kept.pop())
    # A download's or a file's date is only an upper bound, so any real time of hand-in wins.
    same = [*reversed(run), *(v for v in reversed(kept) if v.file.digest == run[0].file.digest)]
    first = min(same, key=lambda v: v.file.stamp.clock in ("download", "file"))
    return Version(replace(run[0].file, stamp=first.file.stamp), first.hand_in)


def _helpers(
    code: Version, modules: dict[str, Version], assignment: Assignment, store: FileStore
) -> list[Version]:
    """The modules and data that the code uses, whichever hand-in they came in."""
    modules.pop(code.file.path, None)
    if not modules:
        return []
    versions = {code.file.path: code, **modules}

    def chosen() -> tuple[str, ...]:
        sizes = {path: store.size(version.file.digest) for path, version in versions.items()}
        folder = Folder(sizes, lambda path: store.get(versions[path].file.digest))
        return select_code(folder, assignment).paths

    while (paths := chosen()) and paths[0] != code.file.path:  # an old copy would be graded instead
        del versions[paths[0]]
    return [modules[path] for path in paths[1:]]
