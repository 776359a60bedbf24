"""`nbgrader autograde`: grade whoever has no current record, and say what came of it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from nbgrader.converters import Autograde
from nbgrader.utils import parse_utc

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.files import read_start
from a4kit.results import SubmissionResult
from grading.collecting.parts import find_report
from grading.course import Course
from grading.files import file_digest, folder_digest, holds, replace_folder
from grading.gradebook import scores as records
from grading.gradebook.database import open_gradebook
from grading.gradebook.score_writer import Connection, ScoreWriter, retry_while_locked
from grading.nbgrader.notebook import graded_notebook
from grading.nbgrader.setup import prepare_assignment
from grading.nbgrader.summary import summarise
from grading.nbgrader.takeover import chosen_students
from grading.progress import with_progress
from grading.scoring import staleness
from grading.scoring.fingerprint import fingerprint
from grading.scoring.pool import ClassRules, Fault, Pool
from grading.settings import load_settings
from grading.terminal import printable

# While we wait to commit, SQLite keeps markers out. They give up after 5 s, so we yield sooner.
_PATIENCE = 1
_EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")  # release_feedback needs them


def autograde(converter: Autograde, course: Course, assignment: Assignment) -> None:
    if converter.config.Execute.get("enabled") is False:
        raise A4Error("Scores come from running the students' code. Leave out --no-execute.")
    students = chosen_students(converter, course.submitters(assignment.name))
    if not students:
        folder = course.submitted(converter.coursedir.student_id, assignment.name)
        raise A4Error(f"There is no submission in {folder}. Collect the work first.")

    store = retry_while_locked(lambda: _open_store(converter, course, assignment), converter.log)
    known = store.students()
    batch = _Batch(converter, course, assignment, store)
    for student in () if converter.create_student else set(students) - known:
        batch.faults[student] = "no student with this id is in the gradebook"
    batch.run([student for student in students if student not in batch.faults])
    absent = chosen_students(converter, sorted(known - set(students)))
    summarise(converter.log, store, batch.results, absent)

    for student, reason in sorted(batch.faults.items()):
        converter.log.error("%s was not graded: %s", printable(student), printable(reason))
    if batch.faults:
        raise A4Error(
            f"{len(batch.faults)} of {len(students)} submissions got no score. "
            "The next run tries them again."
        )


def _open_store(converter: Autograde, course: Course, assignment: Assignment) -> ScoreWriter:
    with open_gradebook(course, _PATIENCE) as gradebook:
        prepare_assignment(course, gradebook, assignment)
        return ScoreWriter(gradebook, assignment, converter.log)


class _Batch:
    def __init__(
        self, converter: Autograde, course: Course, assignment: Assignment, store: ScoreWriter
    ):
        self._converter, self._log = converter, converter.log
        self._course, self._assignment, self._store = course, assignment, store
        self._rules = staleness.rules_digest(course, assignment)
        fingerprint(assignment)  # now, so that an edit during the run leaves its scores stale
        self._file_digests: dict[Path, str] = {}
        self.results: dict[str, SubmissionResult] = {}
        self.faults: dict[str, str] = {}

    def run(self, students: list[str]) -> None:
        if not self._converter.force:
            self._keep_current(students)
        waiting = [student for student in students if student not in self.results]
        self._log.info(
            "%s: %d to grade, %d up to date", self._assignment.name, len(waiting), len(self.results)
        )
        if not waiting:
            return
        settings = load_settings(self._course.root)
        if not settings.confine:
            self._log.warning("Students' code runs with your own rights: confine = false.")
        secret, hidden = self._course.secret, (self._course.root,)
        cpu_seconds = settings.assignments[self._assignment.name].cpu_seconds
        rules = ClassRules(self._assignment.name, secret, cpu_seconds, settings.confine, hidden)
        with Pool(rules, len(waiting), settings.jobs) as pool:
            outcomes = pool.grade(self._digested(waiting))
            for folder, outcome in with_progress("Graded", outcomes, len(waiting), self._log.info):
                if isinstance(outcome, Fault):
                    self.faults[folder.parent.name] = outcome.reason
                else:
                    self._save(folder, outcome, self._file_digests[folder])

    def _folder(self, student: str) -> Path:
        return self._course.submitted(student, self._assignment.name)

    def _keep_current(self, students: list[str]) -> None:
        for student, entry in records.load_entries(
            self._course, self._assignment, students
        ).items():
            if staleness.is_current(entry, self._rules, self._folder(student)):
                self.results[student] = entry.result
                if not holds(*self._output(student, entry.result)):
                    self._save(self._folder(student), entry.result, entry.stamp.files)

    def _digested(self, students: list[str]) -> Iterator[Path]:
        """Digest each folder before it is graded: a change meanwhile leaves the record stale."""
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
        name = self._assignment.name
        files = {f"{name}.ipynb": graded_notebook(self._assignment, result)}
        for file in _EXCHANGE_FILES:
            if content := read_start(self._folder(student) / file, 1000):
                files[file] = content
        return self._course.autograded(student, name), files

    def _save(self, folder: Path, result: SubmissionResult, files_digest: str) -> None:
        student = folder.parent.name

        def write(db: Connection) -> None:
            report = find_report(folder, self._assignment)
            entry = records.StoredScore(
                replace(result, path=folder.relative_to(self._course.root).as_posix()),
                records.Digests(staleness.checks_digest(self._rules, result), files_digest),
                code=file_digest(folder / result.file) if result.file else "",
                report=file_digest(report) if report else "",
            )
            target, files = self._output(student, result)
            self._store.save(db, student, entry, self._timestamp(student, files))
            replace_folder(
                target, files
            )  # before the commit, so that a record always has its notebook
            if self._converter.coursedir.groupshared:
                self._converter.set_permissions(self._assignment.name, student)

        try:
            self._store.transact(write)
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
            self._log.warning("%s: timestamp.txt holds no time", printable(student))
            del files["timestamp.txt"]  # generate_feedback would stop at it
            return None
