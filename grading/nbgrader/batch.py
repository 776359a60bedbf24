"""Grading submissions in a pool, and storing each result as it comes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from nbgrader.converters import Autograde
from nbgrader.utils import parse_utc

from a4kit.assignment import Assignment
from a4kit.files import read_start
from a4kit.results import SubmissionResult
from grading.collecting.ledger import FileStore
from grading.collecting.parts import find_report
from grading.collecting.receipts import RECEIPTS, Part
from grading.course import Course
from grading.files import file_digest, folder_digest, holds, replace_folder
from grading.gradebook.database import Connection, connect, retry_while_locked
from grading.gradebook.marks import version_key
from grading.gradebook.score_writer import ScoreWriter
from grading.gradebook.scores import OTHER_SCORES, Digests, OtherScore, StoredScore, load_scores
from grading.nbgrader.notebook import graded_notebook
from grading.progress import with_progress
from grading.scoring import staleness
from grading.scoring.fingerprint import fingerprint
from grading.scoring.pool import ClassRules, Fault, Pool
from grading.settings import load_settings
from grading.terminal import printable

# While we wait to commit, SQLite keeps markers out. They give up after 5 s, so we yield sooner.
PATIENCE = 1
_EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")  # release_feedback needs them

T = TypeVar("T")


class Batch(ExitStack):
    """A context manager, which starts its pool only if there is something to grade."""

    def __init__(self, converter: Autograde, course: Course, assignment: Assignment, size: int):
        super().__init__()
        self._converter, self.log, self._size = converter, converter.log, size
        self.course, self.assignment = course, assignment
        self._rules = staleness.rules_digest(course, assignment)
        fingerprint(assignment)  # now, so that an edit during the run leaves its scores stale
        self._file_digests: dict[Path, str] = {}
        self.results: dict[str, SubmissionResult] = {}
        self.faults: dict[str, str] = {}

    @cached_property
    def _pool(self) -> Pool:
        settings, name = load_settings(self.course.root), self.assignment.name
        if not settings.confine:
            self.log.warning("Students' code runs with your own rights: confine = false.")
        secret, hidden = self.course.secret, (self.course.root,)
        cpu_seconds = settings.assignments[name].cpu_seconds
        rules = ClassRules(name, secret, cpu_seconds, settings.confine, hidden)
        return self.enter_context(Pool(rules, self._size, settings.jobs))

    def transact(self, action: Callable[[Connection], T]) -> T:
        """Run `action` as the only writer, so that two runs at once take turns with files too."""

        def attempt() -> T:
            with connect(self.course, write=True, patience=PATIENCE) as db:
                return action(db)

        return retry_while_locked(attempt, self.log.warning)

    def grade_folders(self, students: list[str]) -> None:
        current = set() if self._converter.force else self._keep_current(students)
        waiting = [student for student in students if student not in current]
        self.log.info(
            "%s: %d to grade, %d up to date", self.assignment.name, len(waiting), len(current)
        )
        outcomes = self._pool.grade(self._digested(waiting)) if waiting else ()
        for folder, outcome in with_progress("Graded", outcomes, len(waiting), self.log.info):
            if isinstance(outcome, Fault):
                self.faults[folder.parent.name] = outcome.reason
            else:
                self._save(folder, outcome, self._file_digests[folder])

    def grade_versions(self, versions: Iterable[tuple[str, Part]]) -> None:
        """Grade code that need not be in submitted/, straight from the store."""
        is_forced, store = self._converter.force, FileStore(self.course.file_store)
        current = {} if is_forced else staleness.load_other_results(self.course, self.assignment)
        by_key = {version_key(student, part.digest): part for student, part in versions}
        with TemporaryDirectory() as scratch:
            keys = {Path(scratch, str(n)): key for n, key in enumerate(by_key.keys() - current)}
            for folder, key in keys.items():
                replace_folder(folder, {p: store.get(d) for p, d in by_key[key].files.items()})
            for folder, outcome in self._pool.grade(keys) if keys else ():
                if isinstance(outcome, Fault):
                    self.faults[keys[folder].rpartition("/")[0]] = outcome.reason
                else:
                    self._save_version(keys[folder], replace(outcome, path=""))

    def _save_version(self, key: str, result: SubmissionResult) -> None:
        score = OtherScore(result, staleness.checks_digest(self._rules, result))
        self.transact(lambda db: OTHER_SCORES.put(db, self.assignment.name, {key: score}))

    def _folder(self, student: str) -> Path:
        return self.course.submitted(student, self.assignment.name)

    def _keep_current(self, students: list[str]) -> set[str]:
        current = set()
        for student, stored in load_scores(self.course, self.assignment, students).items():
            folder = self._folder(student)
            if not stored.is_carried_over and staleness.is_current(stored, self._rules, folder):
                current.add(student)
                self.results[student] = stored.result
                if not holds(*self._output(student, stored.result)):
                    self._save(folder, stored.result, stored.stamp.files)
        return current

    def _digested(self, students: list[str]) -> Iterator[Path]:
        """Digest each folder before it is graded: a change meanwhile leaves the score stale."""
        for student in students:
            folder = self._folder(student)
            try:
                student.encode()
                self._file_digests[folder] = folder_digest(folder)
            except UnicodeEncodeError:
                self.faults[student] = "the folder's name is not valid text, so rename it"
            except OSError as error:
                self.faults[student] = str(error)
            else:
                yield folder

    def _output(self, student: str, result: SubmissionResult) -> tuple[Path, dict[str, bytes]]:
        """The autograded folder and its files. Formgrader serves these, so none is a student's."""
        name = self.assignment.name
        files = {f"{name}.ipynb": graded_notebook(self.assignment, result)}
        for file in _EXCHANGE_FILES:
            if content := read_start(self._folder(student) / file, 1000):
                files[file] = content
        return self.course.autograded(student, name), files

    def _save(self, folder: Path, result: SubmissionResult, files_digest: str) -> None:
        student = folder.parent.name

        def write(db: Connection) -> None:
            report = find_report(folder, self.assignment)
            score = StoredScore(
                replace(result, path=folder.relative_to(self.course.root).as_posix()),
                Digests(staleness.checks_digest(self._rules, result), files_digest),
                code=file_digest(folder / result.file) if result.file else "",
                report=file_digest(report) if report else "",
            )
            target, files = self._output(student, result)
            receipt = RECEIPTS.load(db, self.assignment.name, student).get(student)
            time, senders = (
                self._timestamp(student, files),
                receipt.senders if receipt else ("", ""),
            )
            ScoreWriter(db, self.assignment).save(student, score, time, senders)
            replace_folder(target, files)  # before the commit: a score always has its notebook
            if self._converter.coursedir.groupshared:
                self._converter.set_permissions(self.assignment.name, student)

        try:
            self.transact(write)
        except OSError as error:
            self.faults[student] = str(error)
        else:
            self.results[student] = result

    def _timestamp(self, student: str, files: dict[str, bytes]) -> datetime | None:
        try:
            return parse_utc(files["timestamp.txt"].decode().strip())
        except KeyError:
            return None
        except (ValueError, OverflowError):
            self.log.warning("%s: timestamp.txt holds no time", printable(student))
            del files["timestamp.txt"]  # generate_feedback would stop at it
            return None
