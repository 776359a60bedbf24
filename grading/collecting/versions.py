"""The versions of the code and of the report, from all that one student handed in.

They depend on what was handed in, and not on the order of collecting it.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from a4kit.assignment import Assignment
from a4kit.runner.submission import Folder
from grading.collecting.ledger import File, FileStore, HandIn
from grading.collecting.parts import is_copy_of, plausibility
from grading.collecting.receipts import Contents, Part
from grading.collecting.sorting import select_code


@dataclass(frozen=True)
class Version:
    file: File
    hand_in: HandIn
    time: datetime

    @property
    def order(self) -> tuple[object, ...]:
        """A stub loses to any work, and a notebook to any module with work in it."""
        is_notebook = self.file.kind == "code" and self.file.path.lower().endswith(".ipynb")
        return not self.file.weak, not is_notebook, self.time, not self.hand_in.is_past

    def part(self) -> Part:
        file, origin = self.file, self.hand_in
        untouched, files = file.weak and file.kind == "code", {file.path: file.digest}
        where = origin.source, origin.commit
        return Part(file.path, file.stamp, *where, untouched, files, origin.sender.key)


class Versions:
    def __init__(
        self, hand_ins: list[HandIn], assignment: Assignment, store: FileStore, zone: tzinfo | None
    ) -> None:
        self._assignment, self._store = assignment, store
        self._by_kind: dict[str, list[Version]] = defaultdict(list)
        for hand_in in hand_ins:
            for file in hand_in.files:
                self._by_kind[file.kind].append(Version(file, hand_in, file.stamp.earliest(zone)))
        self.passed_over: list[str] = []  # later PDFs that do not replace the report
        self.question = ""  # on one that may
        self.codes = _timeline(self._by_kind["code"] + self._by_kind["python"], self._code)
        self.reports = _timeline(self._plausible_reports(), lambda found: _newest(found).part())
        notebooks = self._by_kind["notebook"]
        self.notebook = _newest(notebooks).part() if notebooks else None

    def other_files(self) -> Contents:
        """The newest under each name, of all but the graded file and the notebook."""
        kinds = ("python", "other", "report")
        newest = _by_path([version for kind in kinds for version in self._by_kind[kind]])
        return {path: version.file.digest for path, version in newest.items()}

    def _code(self, versions: list[Version]) -> Part | None:
        if not (graded := [version for version in versions if version.file.kind == "code"]):
            return None
        code = _newest(graded)
        modules = _by_path([version for version in versions if version.file.kind == "python"])
        chosen = [code, *_helpers(code, modules, self._assignment, self._store)]
        files = {version.file.path: version.file.digest for version in chosen}
        latest = max(chosen, key=lambda version: version.time)  # as late as its latest module
        return replace(latest.part(), file=code.file.path, files=files)

    def _plausible_reports(self) -> list[Version]:
        """A doctor's note or a figure is a PDF too, and must not take the report's place."""
        kept: list[Version] = []
        for new in sorted(self._by_kind["report"], key=lambda version: version.order):
            old = kept[-1] if kept and not kept[-1].file.weak else new
            rank, rival = self._rank(new), self._rank(old)
            is_known = any(version.file.digest == new.file.digest for version in kept)
            if rank == 2 or rank > rival or is_known or is_copy_of(new.file.path, old.file.path):
                kept.append(new)
                if new.file.digest != old.file.digest or new.hand_in.is_by_hand:
                    self.question = ""
            elif rank < rival and not rank:
                self.passed_over.append(new.file.path)
            else:
                self.question = (
                    f"{new.file.path} may replace {old.file.path}. If it does, copy it from "
                    "unused/ to their submitted folder, and collect"
                )
        return kept

    def _rank(self, report: Version) -> int:
        if report.file.has_questions or report.hand_in.is_by_hand:
            return 2
        sender = report.hand_in.sender
        return plausibility(report.file.path, self._assignment, sender.name if sender.user else "")


def _timeline(
    versions: list[Version], choose: Callable[[list[Version]], Part | None]
) -> list[Part]:
    """What stood after each hand-in, the oldest first."""
    parts: list[Part] = []
    for time in sorted({version.time for version in versions}):
        if part := choose([version for version in versions if version.time <= time]):
            if parts and parts[-1].files == part.files:
                parts.pop()
            parts.append(part)
    return parts


def _by_path(versions: list[Version]) -> dict[str, Version]:
    rivals = defaultdict(list)
    for version in versions:
        rivals[version.file.path].append(version)
    return {path: _newest(found) for path, found in rivals.items()}


def _newest(versions: list[Version]) -> Version:
    """The last of `versions`, stamped with the first time that it was handed in."""
    versions = sorted(versions, key=lambda v: v.order)  # a tie goes to what was collected later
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
        if not (again and file.stamp.is_upper_bound):
            kept.append(version)
        last[key] = version
    run = [kept.pop()]
    while kept and kept[-1].file.digest == run[0].file.digest:
        run.append(kept.pop())
    # A download's or a file's date is only an upper bound, so any real time of hand-in wins.
    same = [*reversed(run), *(v for v in reversed(kept) if v.file.digest == run[0].file.digest)]
    first = min(
        same,
        key=lambda v: (v.file.stamp.is_upper_bound, not v.file.stamp.is_unreadable),
    )
    return Version(replace(run[0].file, stamp=first.file.stamp), first.hand_in, first.time)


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
