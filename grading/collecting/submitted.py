"""Deriving submitted/, unused/ and unmatched/ from the ledger."""

import shutil
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.files import digest
from grading.collecting.entries import MAX_FILE, Entry, Refused, folder_entries, safe_path
from grading.collecting.ledger import Contents, FileStore, HandIn, Ledger, Sender
from grading.collecting.matching import Unmatched
from grading.collecting.newest import Selection, select
from grading.collecting.receipts import (
    TIMESTAMP,
    Receipt,
    Stamp,
    load_receipts,
    read_timestamp,
    state_folder,
)
from grading.collecting.sorting import Sorter
from grading.course import Course
from grading.files import replace_folder, save_json

_SECRET = "submission_secret.txt"  # nbgrader's exchange returns feedback by it


@dataclass
class FolderWriter:
    course: Course
    assignment: Assignment
    store: FileStore
    ledger: Ledger
    zone: tzinfo | None
    _selections: dict[str, Selection] = field(default_factory=dict)
    _stale: dict[str, Contents] = field(default_factory=dict)

    def prepare(self) -> None:
        """Work out each student's folder. Save the ledger after this, and after `write`."""
        receipts = load_receipts(self.course, self.assignment)
        by_student: dict[str, list[HandIn]] = defaultdict(list)
        for hand_in in self.ledger.hand_ins:
            by_student[hand_in.student].append(hand_in)
        for student in sorted((by_student.keys() | self.ledger.written.keys()) - {""}):
            folder = self.course.submitted(student, self.assignment.name)
            present, written = _contents_of(folder), self.ledger.written.get(student, [])
            if present and present not in written:
                adopted = self._adopt(student, folder, present, receipts.get(student))
                self.ledger.hand_ins.append(adopted)
                by_student[student].append(adopted)
            wanted = self._contents(student, by_student[student])
            self.ledger.written[student] = [wanted]
            if wanted != present:
                self._stale[student] = wanted
                self.ledger.written[student].append(present)

    def _contents(self, student: str, hand_ins: list[HandIn]) -> Contents:
        selection = select(hand_ins, self.assignment, self.store, self.zone)
        if selection is None:
            return {}
        self._selections[student] = selection
        contents = selection.files
        for before, after in self.ledger.repairs.get(student, ()):
            contents = {path: after if was == before else was for path, was in contents.items()}
        if _SECRET in selection.unused:
            contents[_SECRET] = selection.unused.pop(_SECRET)
        timestamp = f"{selection.receipt.timestamp:%Y-%m-%d %H:%M:%S.%f} UTC"
        return contents | {TIMESTAMP: self.store.put(timestamp.encode())}

    def _adopt(
        self, student: str, folder: Path, present: Contents, receipt: Receipt | None
    ) -> HandIn:
        """Take in what nbgrader's exchange or an instructor's editor left in submitted/."""
        now, timestamp = datetime.now(UTC), read_timestamp(folder)
        entries = [entry for entry in folder_entries(folder) if entry.path != TIMESTAMP]
        for ours in self.ledger.written.get(student, ()):
            if ours and ours.get(TIMESTAMP) == present.get(TIMESTAMP):
                stub = (
                    receipt.code.file if receipt and receipt.code and receipt.code.untouched else ""
                )
                entries = [e for e in entries if not self._repair(student, e, ours, stub)]
                timestamp = None
                break

        def stamp(entry: Entry) -> Stamp:
            return (
                Stamp(timestamp, "timestamp", now) if timestamp else Stamp(entry.time, "file", now)
            )

        source = folder.relative_to(self.course.root).as_posix()
        hand_in = HandIn(Sender(source, student, student=student), source, student=student)
        sorter = Sorter(hand_in, self.assignment, self.store, stamp)
        taken = set(sorter.sort(entries).values())
        # The folder is about to be replaced, so nothing in it may be left out.
        sorter.keep(entry for entry in entries if entry.path not in taken)
        return hand_in

    def _repair(self, student: str, entry: Entry, ours: Contents, stub: str) -> bool:
        """Whether collect put this file here. An edit to it then stays, and makes nobody late."""
        if entry.path not in ours or entry.obstacle or entry.size > MAX_FILE:
            return False
        before, after = ours[entry.path], self.store.put(entry.read())
        if before != after:
            if entry.path == stub:  # not a repair of the student's work, but the first of it
                return False
            self.ledger.repairs.setdefault(student, []).append((before, after))
        return True

    def write(self, unmatched: list[Unmatched]) -> tuple[list[str], dict[str, list[str]]]:
        """Returns the students whose folder changed, and everyone's unused files."""
        state, name = state_folder(self.course, self.assignment), self.assignment.name
        save_json(state / "receipts.json", {s: x.receipt for s, x in self._selections.items()})
        for student, contents in self._stale.items():
            self._write_folder(self.course.submitted(student, name), contents)
            self.ledger.written[student] = [contents]

        unused = {s: x.unused for s, x in self._selections.items() if x.unused}
        by_case = {work.sender.ticket: _everything(work.hand_ins) for work in unmatched}
        for shelf, folders in {"unused": unused, "unmatched": by_case}.items():
            root = self.course.root / shelf / name
            for folder in root.glob("*/"):
                if folder.name not in folders:
                    shutil.rmtree(folder)
            for key, contents in folders.items():
                if contents != _contents_of(root / key):
                    self._write_folder(root / key, contents)
        return list(self._stale), {student: sorted(paths) for student, paths in unused.items()}

    def _write_folder(self, folder: Path, contents: Contents) -> None:
        files = {}
        for path, known_as in contents.items():
            # A file and a folder of one name can come from different hand-ins.
            clash = any(parent.as_posix() in contents for parent in Path(path).parents)
            files[path.replace("/", "_")[-200:] if clash else path] = self.store.get(known_as)
        replace_folder(folder, files)
        if not any(folder.parent.iterdir()):
            folder.parent.rmdir()


def _contents_of(folder: Path) -> Contents:
    found = {}
    for entry in folder_entries(folder) if folder.is_dir() else ():
        try:
            found[entry.path] = digest(entry.read())
        except Refused:
            found[entry.path] = ""
    return found


def _everything(hand_ins: list[HandIn]) -> Contents:
    def folder(hand_in: HandIn) -> str:
        return hand_in.account.folder if hand_in.account else hand_in.sender.name

    return {safe_path(f"{folder(h)}/{f.path}"): f.digest for h in hand_ins for f in h.files}
