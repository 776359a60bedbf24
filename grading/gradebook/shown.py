"""Each student's leading attempt, as nbgrader's rows show it and as markers get it.

All of this can be rebuilt from the facts. We keep what we wrote, to tell what others changed.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.digests import digest_of
from grading.gradebook.database import Connection, signed
from grading.gradebook.kinds import DUE_DATES, EXTRA_TIME, FLAGS, MARKS, TIMES
from grading.gradebook.timestamps import EXCHANGE_SECRET, TIMESTAMP
from grading.rules.facts import Mark

NOT_FOUND = "No answer was found."  # the comment on an empty answer
_EPOCH = datetime(1970, 1, 1)  # SQLAlchemy stores a length of time as the time that long after it
_CELLS = """SELECT cell.name, type, cell.id, notebook.id, assignment_id FROM base_cell cell
    JOIN notebook ON notebook.id = notebook_id WHERE notebook.name = ?"""
_SUBMISSIONS = """SELECT student_id, submitted.id, handed_in.id, flagged, extension, timestamp
    FROM submitted_notebook submitted
    JOIN submitted_assignment handed_in ON handed_in.id = submitted.assignment_id
    JOIN notebook ON notebook.id = notebook_id WHERE name = ?"""
_GRADES = """SELECT grade.notebook_id, manual_score, extra_credit, needs_manual_grade,
    manual_comment FROM grade LEFT JOIN comment USING (id) WHERE grade.cell_id = ?"""


class Shown(Struct, omit_defaults=True):
    files: dict[str, str] = {}  # in submitted/: digests by path
    before: dict[str, str] | None = None  # what was there, until the writing is finished
    unused: dict[str, str] = {}
    time: datetime | None = None
    is_resit: bool = False
    code: str = ""  # the paths of the graded file, the report and the notebook
    report: str = ""
    notebook: str = ""
    score: str = ""  # its key
    senders: dict[str, tuple[str, ...]] = {}  # of the code and the report by path, and under "" all
    marks: dict[str, Mark] = {}
    partners: tuple[str, ...] = ()
    flag: str | None = None
    extra_time: timedelta | None = None

    def digest(self, path: str) -> str:
        return self.files.get(path, "")

    @property
    def for_exchange(self) -> dict[str, str]:
        """`nbgrader release_feedback` finds its way to the student by these two files."""
        return {
            path: self.files[path] for path in (TIMESTAMP, EXCHANGE_SECRET) if path in self.files
        }


class MarkBook:
    """One assignment's, within the transaction `db`. Every mark is given through `put`."""

    def __init__(self, db: Connection, assignment: Assignment) -> None:
        self._db, self._name = db, assignment.name
        self._questions = {question.name for question in assignment.questions}
        self.students = load_shown(db, assignment.name)
        cells = db.execute(_CELLS, (self._name,)).fetchall()
        self._cells = {(name, kind): id_ for name, kind, id_, *_ in cells}
        self._parents = cells[0][3:] if cells else None
        self._rows = {row[0]: row[1:] for row in db.execute(_SUBMISSIONS, (self._name,))}

    def id_of(self, student: str) -> str:
        """The address of their submission in Formgrader. It gives them a random, fixed place."""
        return (
            self._rows[student][0] if student in self._rows else digest_of(self._name, student)[:32]
        )

    def answer(self, student: str, task: str) -> tuple[str, ...]:
        """The keys of the facts that hold this mark. Teammates have the same."""
        shown = self.students[student]
        senders = shown.senders.get(shown.report if task in self._questions else shown.code, ())
        return tuple(f"{sender}/{shown.marks[task].work}/{task}" for sender in senders)

    def put(self, student: str, task: str, mark: Mark) -> Mark:
        """Give `mark` to the work that the student shows. Returns it as it is stored."""
        seen, keys = self.students[student].marks[task], self.answer(student, task)
        mark = replace(mark, work=seen.work, points=seen.points, automatic=seen.automatic)
        if _has_lost_its_cause(mark, seen, task in self._questions):
            mark = replace(mark, comment="")
        MARKS.add(self._db, self._name, dict.fromkeys(keys, mark))
        for each in self._team_of(student):
            if keys and self.answer(each, task) == keys:
                shown = self.students[each]
                self.show(each, replace(shown, marks=shown.marks | {task: mark}))
        return mark

    def flag(self, student: str, note: str | None) -> None:
        """For the whole team. None takes the flag off."""
        for each in self._team_of(student):
            FLAGS.add(self._db, self._name, {each: note})
            self.show(each, replace(self.students[each], flag=note))

    def _team_of(self, student: str) -> list[str]:
        return [id_ for id_ in (student, *self.students[student].partners) if id_ in self.students]

    def take_in(self, only: str | None = None) -> None:
        """Make facts of what was changed through nbgrader, in all tasks or in one."""
        entered = defaultdict(list)
        for student, task, mark in self._changed_marks(only):
            entered[self.answer(student, task)].append((student, task, mark))
        written = dict(self.students)
        with signed(self._db, "nbgrader"):
            for student, (_, _, flagged, extension, timestamp) in self._rows.items():
                extra = length_of_time(extension)
                if (shown := written.get(student)) is None:
                    continue
                if timestamp and timestamp != _stored(shown.time):
                    self._take_in_time(student, timestamp)
                if extra != shown.extra_time:
                    EXTRA_TIME.add(self._db, self._name, {student: extra})
                    self.show(student, replace(self.students[student], extra_time=extra))
                if bool(flagged) != (shown.flag is not None):
                    self.flag(student, "" if flagged else None)
            for (student, task, mark), *others in entered.values():
                is_disputed = any(other.score != mark.score for *_, other in others)
                self.put(student, task, replace(mark, outdated=mark.outdated or is_disputed))
            query = "SELECT duedate FROM assignment WHERE name = ?"
            for (text,) in self._db.execute(query, (self._name,)).fetchall():
                due = text and datetime.fromisoformat(text).replace(tzinfo=UTC)
                DUE_DATES.add(self._db, self._name, {"": due})

    def _take_in_time(self, student: str, timestamp: str) -> None:
        """It counts as a time of hand-in that the teacher entered."""
        shown, (_, handed_in, *_) = self.students[student], self._rows[student]
        table = "resit.handed_in" if shown.is_resit else "handed_in"
        time = datetime.fromisoformat(timestamp).replace(tzinfo=UTC)
        TIMES.add(self._db, self._name, {f"{student}/{table}": time})
        restore = "UPDATE submitted_assignment SET timestamp = ? WHERE id = ?"
        self._db.execute(restore, (_stored(shown.time), handed_in))

    def _changed_marks(self, only: str | None) -> Iterator[tuple[str, str, Mark]]:
        shown = {row[0]: (id_, self.students.get(id_)) for id_, row in self._rows.items()}
        for (task, kind), cell in self._cells.items():
            if kind != "GradeCell" or only not in (None, task):
                continue
            rows = self._db.execute(_GRADES, (cell,))
            for submission, manual, extra, is_waiting, comment in rows:
                student, own = shown.get(submission, ("", None))
                if own is None or (old := own.marks.get(task)) is None:
                    continue
                comment = comment or "" if task in self._questions else old.comment
                is_scored = manual != old.manual or (old.outdated and not is_waiting)
                if is_scored or (extra, comment) != (old.extra_credit, old.comment):
                    mark = replace(old, manual=manual, extra_credit=extra, comment=comment)
                    scored = replace(mark, outdated=False, is_summed=False, marker="")
                    yield student, task, scored if is_scored else mark

    def show(self, student: str, shown: Shown) -> None:
        """Write the student's rows. With no files they have none."""
        db, old, id_ = self._db, self.students.get(student), self.id_of(student)
        if shown == old and student in self._complete:
            return
        for table in ("grade", "comment"):
            db.execute(f"DELETE FROM {table} WHERE notebook_id = ?", (id_,))
        handed_in = self._rows[student][1] if student in self._rows else id_
        db.execute("DELETE FROM submitted_notebook WHERE id = ?", (id_,))
        db.execute("DELETE FROM submitted_assignment WHERE id = ?", (handed_in,))
        save_shown(db, self._name, {student: shown})
        self.students[student] = shown
        if not shown.files:
            return
        db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", (student,))
        if self._parents is None:  # nbgrader has not been told of the assignment yet
            return
        notebook, assignment = self._parents
        texts = (
            _stored(shown.time),
            _stored(_EPOCH + shown.extra_time if shown.extra_time else None),
        )
        db.execute(
            "INSERT OR REPLACE INTO submitted_assignment VALUES (?, ?, ?, ?, ?)",
            (handed_in, assignment, student, *texts),
        )
        values = id_, handed_in, notebook, shown.flag is not None
        db.execute("INSERT INTO submitted_notebook VALUES (?, ?, ?, ?, NULL)", values)
        for task, mark in shown.marks.items():
            # A script's pending change to a row must fail, if other work has taken its place.
            row = digest_of(id_, task, mark.work)[:32]
            if cell := self._cells.get((task, "GradeCell")):
                scores = mark.automatic, mark.manual, mark.extra_credit, mark.score is None
                db.execute(
                    "INSERT INTO grade VALUES (?, ?, ?, ?, ?, ?, ?)", (row, id_, cell, *scores)
                )
            if cell := self._cells.get((task, "SolutionCell")):
                comment = row, id_, cell, mark.comment or None
                db.execute("INSERT INTO comment VALUES (?, ?, ?, NULL, ?)", comment)

    @cached_property
    def _complete(self) -> set[str]:
        """Those who lack no row, as they do when a task has been added."""
        wanted = sum(kind == "GradeCell" for _, kind in self._cells)
        counts = dict(self._db.execute("SELECT notebook_id, count(*) FROM grade GROUP BY 1"))
        return {student for student, row in self._rows.items() if counts.get(row[0]) == wanted}


def _has_lost_its_cause(mark: Mark, old: Mark, is_question: bool) -> bool:
    """Of a comment that only explained the old mark: an empty answer's 0, or an override."""
    if mark.comment != old.comment:
        return False
    if is_question:
        return mark.comment == NOT_FOUND and (mark.score != 0 or old.outdated)
    was, is_now = (each.manual is not None or bool(each.extra_credit) for each in (old, mark))
    return was and not is_now


def _stored(time: datetime | None) -> str | None:
    return f"{time:%Y-%m-%d %H:%M:%S.%f}" if time else None


def length_of_time(stored: str | None) -> timedelta | None:
    return datetime.fromisoformat(stored) - _EPOCH if stored else None


def load_shown(db: Connection, assignment: str) -> dict[str, Shown]:
    decoder = msgspec.json.Decoder(Shown)
    rows = db.execute("SELECT student, content FROM a4_shown WHERE assignment = ?", (assignment,))
    return {student: decoder.decode(content) for student, content in rows}


def find_submission(db: Connection, id_: str) -> tuple[str, str, Shown]:
    """The assignment, the student and the work at an address of Formgrader."""
    query = """SELECT name, student_id, content FROM submitted_notebook submitted
        JOIN submitted_assignment handed_in ON handed_in.id = submitted.assignment_id
        JOIN notebook ON notebook.id = notebook_id
        JOIN a4_shown ON assignment = name AND student = student_id WHERE submitted.id = ?"""
    if (row := db.execute(query, (id_,)).fetchone()) is None:
        raise A4Error("This submission is not in the gradebook.")
    return row[0], row[1], msgspec.json.decode(row[2], type=Shown)


def save_shown(db: Connection, assignment: str, shown: dict[str, Shown]) -> None:
    for student, own in shown.items():
        db.execute(
            "DELETE FROM a4_shown WHERE assignment = ? AND student = ?", (assignment, student)
        )
        if own.files or own.before:
            content = msgspec.json.encode(own).decode()
            db.execute("INSERT INTO a4_shown VALUES (?, ?, ?)", (assignment, student, content))
