"""Deriving submitted/, unused/ and unmatched/ from the ledger."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.files import digest
from grading.collecting.attempts import Attempt
from grading.collecting.deadlines import Deadlines
from grading.collecting.entries import (
    MAX_FILE,
    Entry,
    Refused,
    folder_entries,
    portable_path,
    safe_path,
)
from grading.collecting.ledger import FEEDBACK, FileStore, HandIn, Ledger, Sender
from grading.collecting.matching import Unmatched
from grading.collecting.receipts import (
    TIMESTAMP,
    Contents,
    Receipt,
    Stamp,
    load_receipts,
    read_timestamp,
)
from grading.collecting.selection import Selection, Selector
from grading.collecting.sorting import Sorter
from grading.course import Course
from grading.files import replace_folder


@dataclass
class FolderWriter:
    course: Course
    assignment: Assignment
    store: FileStore
    ledger: Ledger
    zone: tzinfo | None
    selections: dict[str, Selection] = field(default_factory=dict)
    changing: dict[str, Contents] = field(default_factory=dict)

    def prepare(self, deadlines: Deadlines, wanted: Mapping[str, Attempt | None] | None) -> None:
        """Work out the folder of everyone, or of the students in `wanted`.

        Save the ledger after this, and after `write`.
        """
        receipts = load_receipts(self.course, self.assignment)
        feedback = FEEDBACK.read(self.course, self.assignment.name)
        selector = Selector(self.assignment, self.store, self.zone, deadlines, feedback)
        by_student: dict[str, list[HandIn]] = defaultdict(list)
        for hand_in in self.ledger.hand_ins:
            for owner in hand_in.holders:
                by_student[owner].append(hand_in)
        students = sorted(wanted or by_student.keys() | self.ledger.written.keys())
        folders = {id_: self.course.submitted(id_, self.assignment.name) for id_ in students}
        found = {student: _contents_of(folder) for student, folder in folders.items()}
        for student, present in found.items():
            if present and present not in self.ledger.written.get(student, []):
                team = by_student[student][-1].holders if by_student[student] else [student]
                adopted = self._adopt(
                    student, folders[student], present, receipts.get(student), team
                )
                self.ledger.hand_ins.append(adopted)
                for owner in adopted.holders:
                    by_student[owner].append(adopted)
        for student, present in found.items():
            receipt = receipts.get(student)
            shown = Attempt(receipt.code, receipt.report) if receipt else None
            shown = (wanted or {}).get(student) or shown
            repairs = self.ledger.repairs.get(student, [])
            contents = {}
            if selection := selector.select(student, by_student[student], repairs, shown):
                self.selections[student], contents = selection, selection.files
            self.ledger.written[student] = [contents]
            if contents != present:
                self.changing[student] = contents
                self.ledger.written[student].append(present)

    def _adopt(
        self,
        student: str,
        folder: Path,
        present: Contents,
        receipt: Receipt | None,
        team: list[str],
    ) -> HandIn:
        """Take in what an instructor or another program left in submitted/, for the whole team."""
        now, timestamp = datetime.now(UTC), read_timestamp(folder)
        entries = [entry for entry in folder_entries(folder) if entry.path != TIMESTAMP]
        for ours in self.ledger.written.get(student, ()):
            if ours and ours.get(TIMESTAMP) == present.get(TIMESTAMP):
                stub = (
                    receipt.code.file if receipt and receipt.code and receipt.code.untouched else ""
                )
                entries = [e for e in entries if not self._repair(team, e, ours, stub)]
                timestamp = None
                break

        def stamp(entry: Entry) -> Stamp:
            return timestamp or Stamp(entry.time, "file", now)

        source = folder.relative_to(self.course.root).as_posix()
        mates = [id_ for id_ in team if id_ != student]
        hand_in = HandIn(Sender(source, student, student=student), source, owners=[student])
        (hand_in.teammates if student in self.ledger.teams else hand_in.owners).extend(mates)
        sorter = Sorter(hand_in, self.assignment, self.store, stamp)
        taken = set(sorter.sort(entries).values())
        # The folder is about to be replaced, so nothing in it may be left out.
        sorter.keep(entry for entry in entries if entry.path not in taken)
        return hand_in

    def _repair(self, team: list[str], entry: Entry, ours: Contents, stub: str) -> bool:
        """Whether collect put this file here. An edit to it then stays, and makes nobody late."""
        if entry.path not in ours or entry.obstacle or entry.size > MAX_FILE:
            return False
        before, after = ours[entry.path], self.store.put(entry.read())
        if before != after:
            if entry.path == stub:  # not a repair of the student's work, but the first of it
                return False
            for student in team:
                self.ledger.repairs.setdefault(student, []).append((before, after))
        return True

    def write(self) -> list[str]:
        """Returns the students whose folder changed."""
        for student, contents in self.changing.items():
            self._write_folder(self.course.submitted(student, self.assignment.name), contents)
            self.ledger.written[student] = [contents]
        return list(self.changing)

    def write_the_rest(self, unmatched: list[Unmatched]) -> dict[str, list[str]]:
        """Write unused/ and unmatched/. Returns everyone's unused files."""
        unused = {s: each.unused for s, each in self.selections.items() if each.unused}
        by_case = {work.sender.ticket: _everything(work.hand_ins) for work in unmatched}
        for shelf, folders in {"unused": unused, "unmatched": by_case}.items():
            root = self.course.root / shelf / self.assignment.name
            for key in {folder.name for folder in root.glob("[!.]*/")} | folders.keys():
                present = _contents_of(root / key)
                # A file that we did not put there may be the only copy, so it stays.
                foreign = {
                    path: (root / key / path).read_bytes()
                    for path, known_as in present.items()
                    if known_as and not self.store.has(known_as)
                }
                contents = folders.get(key, {})
                if contents | {path: present[path] for path in foreign} != present:
                    self._write_folder(root / key, contents, foreign)
        return {student: sorted(paths) for student, paths in unused.items()}

    def _write_folder(
        self, folder: Path, contents: Contents, more: Mapping[str, bytes] = {}
    ) -> None:
        files = {}
        for path, known_as in contents.items():
            # A file and a folder of one name can come from different hand-ins.
            clash = any(parent.as_posix() in contents for parent in Path(path).parents)
            files[path.replace("/", "_")[-200:] if clash else path] = self.store.get(known_as)
        replace_folder(folder, {**files, **more})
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

    return {
        portable_path(safe_path(f"{folder(h)}/{f.path}")): f.digest
        for h in hand_ins
        for f in h.files
    }
