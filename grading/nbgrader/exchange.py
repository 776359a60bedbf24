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
from a4kit.basics.files import MAX_DEPTH
from a4kit.errors import A4Error
from grading.collecting.forgotten import Forgotten
from grading.collecting.run import Harvest, collect
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.kinds import UPLOADS, Match, Sender
from grading.gradebook.store import FileStore
from grading.gradebook.students import load_class
from grading.gradebook.timestamps import EXCHANGE_SECRET, TIMESTAMP
from grading.ledger.rebuild import locked
from grading.opening import open_course
from grading.publishing.pages import record_feedback
from grading.reading.entries import folder_entries
from grading.reading.sorting import Sorter
from grading.rules.facts import Upload
from grading.students import is_valid_id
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
        with _course_of(self) as (course, assignment), locked(course, "collect", patience=0):
            with connect(course) as db:
                students = load_class(db)
                forgotten = Forgotten(course, db, students.roster.values())
                uploads = UPLOADS.load(db, assignment.name).values()
            harvest, taken = Harvest(), {name for u in uploads for name in (u.source, u.sender)}
            for record in list(self._records()):
                sender = Sender(f"exchange {record['username']}", record["username"])
                is_new = record["filename"] not in taken and (self.update or sender.id not in taken)
                if is_new and not forgotten.sender_of(sender):
                    upload, match = self._read(record, sender, course, assignment)
                    # nbgrader takes a login for an id. The roster may know better.
                    found = students.matcher.by_id(sender.name)
                    login = found[0].id if len(found) == 1 else sender.name
                    match.owners = (login,) if is_valid_id(login) else ()
                    harvest.senders[sender.id] = sender
                    harvest.uploads.append((upload, match))
            changed = collect(course, assignment, harvest).standings.changed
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
        self, record: dict[str, Any], sender: Sender, course: Course, assignment: Assignment
    ) -> tuple[Upload, Match]:
        sorter = Sorter(assignment, FileStore(course.file_store))
        time = record["timestamp"].replace(tzinfo=UTC)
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
            sorter.sort(entries)
            sorter.keep(
                e for e in entries if e.path == EXCHANGE_SECRET and e.path not in sorter.entries
            )
        times = {"clock": "timestamp", "earliest": time, "latest": time, "seen": datetime.now(UTC)}
        return sorter.upload(sender, record["filename"], **times)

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
