"""Work that comes in through nbgrader's exchange, and the feedback that goes back."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbgrader.exchange.default import Exchange, ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import ignore_patterns, temp_attrs

from a4kit.assignment import Assignment, find_assignment
from a4kit.errors import A4Error
from a4kit.files import MAX_DEPTH
from grading.collecting.entries import folder_entries
from grading.collecting.ledger import HandIn, Sender, record_feedback
from grading.collecting.receipts import TIMESTAMP, Stamp
from grading.collecting.run import Collection, open_collection
from grading.collecting.selection import EXCHANGE_SECRET
from grading.collecting.sorting import Sorter
from grading.course import Course
from grading.opening import open_course
from grading.terminal import listed


@contextmanager
def _course_of(exchange: Exchange) -> Iterator[tuple[Course, Assignment]]:
    try:
        course = open_course(Course(exchange.coursedir.root))
        yield course, find_assignment(exchange.coursedir.assignment_id)
    except A4Error as error:
        exchange.fail(error.message)


class ReleaseFeedback(ExchangeReleaseFeedback):
    """nbgrader's own stops at the first page for work that came another way."""

    def start(self) -> None:
        folders = self.coursedir
        with _course_of(self) as (course, assignment):
            pages = course.root.glob(f"feedback/{folders.student_id or '*'}/{assignment.name}")
            reachable = {page.parent.name: (page / EXCHANGE_SECRET).is_file() for page in pages}
            others = sorted(student for student in reachable if not reachable[student])
            excluded = [*folders.student_id_exclude.split(","), *others]
            if not reachable:
                raise A4Error("There is no feedback to release yet. Generate it first.")
            if others:
                said = (
                    f"The work of {listed(others, 10)} did not come through nbgrader's exchange, "
                    "so its feedback cannot go back that way. "
                    f"Use `a4-grade feedback {assignment.name}`."
                )
                if len(others) == len(reachable):
                    raise A4Error(said)
                self.log.warning("%s", said)
            with temp_attrs(folders, student_id_exclude=",".join(excluded)):
                super().start()
            record_feedback(course, assignment.name, sorted(reachable.keys() - excluded))


class Collect(ExchangeCollect):
    """Each submission joins the student's other work. nbgrader's own would replace that."""

    def copy_files(self) -> None:
        with (
            _course_of(self) as (course, assignment),
            open_collection(course, assignment) as collection,
        ):
            taken = {hand_in.source for hand_in in collection.ledger.hand_ins}
            senders = {hand_in.sender.key for hand_in in collection.ledger.hand_ins}
            for record in list(self._records()):
                sender = Sender(f"exchange {record['username']}", record["username"])
                if collection.forgotten.has_sent(sender):
                    continue
                if record["filename"] not in taken and (self.update or sender.key not in senders):
                    collection.record([self._read(record, sender, collection, course, assignment)])
            changed = collection.publish().changed
        for student in changed if self.coursedir.groupshared else ():
            self.set_perms(course.root / "submitted" / student, 0o664, 0o2775)
        self.log.info(
            "%d folders changed. `a4-grade collect %s` tells more.", len(changed), assignment.name
        )

    def _records(self) -> Iterator[dict[str, Any]]:
        """All submissions, since one that was on time may count although it is not the newest."""
        if self.before_duedate:
            yield from self.src_records
            return
        pattern = f"{self.coursedir.student_id or '*'}+{self.coursedir.assignment_id}+*"
        yield from map(self._path_to_record, sorted(Path(self.inbound_path).glob(pattern)))

    def _read(
        self,
        record: dict[str, Any],
        sender: Sender,
        collection: Collection,
        course: Course,
        assignment: Assignment,
    ) -> HandIn:
        hand_in = HandIn(sender, record["filename"], owners=collection.owners_for(sender.name))
        stamp = Stamp(record["timestamp"].replace(tzinfo=UTC), "timestamp", datetime.now(UTC))
        with TemporaryDirectory(dir=course.state) as inbox:
            self.src_records = [record]
            with temp_attrs(
                self.coursedir, submitted_directory=os.path.relpath(inbox, course.root)
            ):
                super().copy_files()
            entries = [
                e
                for e in folder_entries(Path(inbox, sender.name, assignment.name))
                if e.path != TIMESTAMP
            ]
            sorter = Sorter(hand_in, assignment, collection.store, lambda _: stamp)
            taken = sorter.sort(entries)
            sorter.keep(e for e in entries if e.path == EXCHANGE_SECRET and e.path not in taken)
        return hand_in

    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        """nbgrader's own would copy a link's target, with the instructor's rights."""
        folders = self.coursedir
        self._ignored = ignore_patterns(
            folders.ignore, folders.include, folders.max_file_size, self.log
        )
        self._room = 1000 * folders.max_dir_size
        Path(dest).mkdir()
        self._copy(None, Path(src), Path(dest), MAX_DEPTH)

    def _copy(self, parent: int | None, source: Path, target: Path, depth: int) -> None:
        # The student still owns the source and could swap in a link after any check by name,
        # so each entry is opened relative to its open folder and judged once it is open.
        try:
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            entry = os.open(source if parent is None else source.name, flags, dir_fd=parent)
        except OSError:
            self.log.warning("Left out %r: it is a link, or cannot be read", str(source))
            return
        try:
            status = os.fstat(entry)
            if stat.S_ISDIR(status.st_mode) and depth:
                target.mkdir(exist_ok=True)
                names = os.listdir(entry)  # noqa: PTH208 (a descriptor, not a path)
                for name in sorted(set(names) - set(self._ignored(str(source), names))):
                    self._copy(entry, source / name, target / name, depth - 1)
            elif stat.S_ISREG(status.st_mode) and status.st_size <= self._room:
                self._room -= status.st_size
                with open(entry, "rb", closefd=False) as file:
                    target.write_bytes(file.read(status.st_size))
            else:
                self.log.warning("Left out %r: too large, too deep, or not a file", str(source))
        finally:
            os.close(entry)
