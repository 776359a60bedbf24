"""The one writer of scores. A submission goes into the gradebook whole or not at all."""

from datetime import datetime
from typing import Any
from uuid import uuid4

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.files import digest
from grading.gradebook import sharing
from grading.gradebook.database import Connection
from grading.gradebook.marks import OTHER_MARKS, MarkBook, version_key
from grading.gradebook.scores import StoredScore
from grading.gradebook.students import add_unlisted

_NOTEBOOK = """
    SELECT assignment.id, notebook.id FROM notebook
    JOIN assignment ON assignment.id = assignment_id
    WHERE assignment.name = :name AND notebook.name = :name
"""
_CELLS = """
    SELECT name, cell.id, max_score, cell_type FROM base_cell cell
    LEFT JOIN grade_cells graded ON graded.id = cell.id WHERE notebook_id = :notebook
"""
# Each statement names only the columns that are ours, so a marker's work is never written back.
_SAVE_SUBMISSION = """
    INSERT INTO submitted_assignment (id, assignment_id, student_id, timestamp)
    VALUES (:id, :assignment, :student, :timestamp)
    ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = :timestamp
"""
_ADD_NOTEBOOK = """
    INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
    SELECT :id, id, :notebook, 0 FROM submitted_assignment
    WHERE assignment_id = :assignment AND student_id = :student
"""
_FIND = """
    SELECT nb.id, record.content, record.unlisted_score FROM submitted_assignment handed_in
    JOIN submitted_notebook nb ON nb.assignment_id = handed_in.id AND nb.notebook_id = :notebook
    LEFT JOIN a4_record record ON record.submission_id = nb.id
    WHERE handed_in.assignment_id = :assignment AND handed_in.student_id = :student
"""
# A manual mark stays. If what it was given for has changed, a marker has to confirm it.
_SAVE_GRADE = """
    INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)
    VALUES (:id, :submission, :cell, :score, :score IS NULL)
    ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_score = :score,
        needs_manual_grade = CASE WHEN manual_score IS NULL THEN :score IS NULL
            ELSE needs_manual_grade OR :changed OR auto_score IS NOT :score END
"""
_ADD_COMMENT = (
    "INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) VALUES (:id, :submission, :cell)"
)
_SAVE_RECORD = "INSERT OR REPLACE INTO a4_record VALUES (:submission, :content, :unlisted)"
_CHANGES = """
    SELECT student_id, unlisted_score, json_extract(content, '$.result.score') FROM a4_record
    JOIN submitted_notebook nb ON nb.id = submission_id AND nb.notebook_id = :notebook
    JOIN submitted_assignment handed_in ON handed_in.id = nb.assignment_id
    WHERE unlisted_score IS NOT NULL ORDER BY student_id
"""
_FORGET_CHANGES = """
    UPDATE a4_record SET unlisted_score = NULL WHERE unlisted_score IS NOT NULL
    AND submission_id IN (SELECT id FROM submitted_notebook WHERE notebook_id = :notebook)
"""
_TO_CONFIRM = """
    SELECT DISTINCT student_id FROM grade
    JOIN submitted_notebook nb ON nb.id = grade.notebook_id AND nb.notebook_id = :notebook
    JOIN submitted_assignment handed_in ON handed_in.id = nb.assignment_id
    WHERE needs_manual_grade AND manual_score IS NOT NULL ORDER BY student_id
"""


class ScoreWriter:
    """Works within the transaction `db`."""

    def __init__(self, db: Connection, assignment: Assignment) -> None:
        self._db, self._assignment = db, assignment
        found = db.execute(_NOTEBOOK, {"name": assignment.name}).fetchone()
        self._ids = dict(zip(("assignment", "notebook"), found, strict=True))

    def save(
        self,
        student: str,
        score: StoredScore,
        timestamp: datetime | None,
        senders: tuple[str, str] = ("", ""),
    ) -> None:
        """`senders` are those of the code and the report, if collect knows them."""
        db, ids = self._db, {**self._ids, "student": student}
        add_unlisted(db, student)
        time = timestamp and f"{timestamp:%Y-%m-%d %H:%M:%S.%f}"
        db.execute(_SAVE_SUBMISSION, _new(**ids, timestamp=time))
        db.execute(_ADD_NOTEBOOK, _new(**ids))
        submission, content, unlisted = db.execute(_FIND, ids).fetchone()
        before = StoredScore.loads(content) if content else score
        held = sharing.leave(db, submission)

        parts = [
            (before.code, score.code, [each.name for each in self._assignment.exercises]),
            (before.report, score.report, [each.name for each in self._assignment.questions]),
        ]
        replaced = [(old, new, names) for old, new, names in parts if old != new]
        for old, _, names in replaced:
            self._set_marks_aside(student, old, names)
        self._save_grades(submission, score, {name for *_, names in replaced for name in names})
        for _, new, names in replaced:
            self._bring_marks_back(student, new, names)

        works = {}
        for kind, sender, (_, new, names) in zip(("code", "markdown"), senders, parts, strict=True):
            if sender and new:
                work = works[kind] = digest(ascii((self._assignment.name, sender, new)).encode())
                if work not in held:
                    sharing.pool_marks(db, self._assignment, student, work, names)
        sharing.join(db, submission, works)

        # Kept until a run has listed it, so that a kill cannot hide a changed score.
        listed = before.result.score if unlisted is None else unlisted
        unlisted = None if listed == score.result.score else listed
        record = {"submission": submission, "content": score.dumps(), "unlisted": unlisted}
        db.execute(_SAVE_RECORD, record)

    def _save_grades(self, submission: str, score: StoredScore, replaced: set[str]) -> None:
        cells = self._db.execute(_CELLS, self._ids).fetchall()
        points = {name: most for name, _, most, kind in cells if kind == "code"}
        if {each.name: each.max_score for each in score.result.exercises} != points:
            raise A4Error("The exercises have changed since nbgrader started. Start it again.")
        scores = {each.name: each.score for each in score.result.exercises}
        for name, cell, most, _ in cells:
            row = _new(submission=submission, cell=cell, changed=name in replaced)
            statement = _ADD_COMMENT if most is None else _SAVE_GRADE
            self._db.execute(statement, row | {"score": scores.get(name)})

    def _set_marks_aside(self, student: str, version: str, names: list[str]) -> None:
        """That version may still be a part of the student's best attempt."""
        marks = MarkBook(self._db, self._assignment, student).students[student]
        kept = {name: marks[name] for name in names}
        if version:
            OTHER_MARKS.put(self._db, self._assignment.name, {version_key(student, version): kept})

    def _bring_marks_back(self, student: str, version: str, names: list[str]) -> None:
        key, book = version_key(student, version), MarkBook(self._db, self._assignment, student)
        kept = OTHER_MARKS.load(self._db, self._assignment.name, key).get(key, {})
        for name in kept.keys() & set(names):
            book.restore(book.students[student][name], kept[name])

    def changed_scores(self) -> list[tuple[str, float, float]]:
        """Student, old score and new score, since the last `forget_changes`."""
        return self._db.execute(_CHANGES, self._ids).fetchall()

    def forget_changes(self) -> None:
        self._db.execute(_FORGET_CHANGES, self._ids)

    def marks_to_confirm(self) -> list[str]:
        return [student for (student,) in self._db.execute(_TO_CONFIRM, self._ids)]


def _new(**values: Any) -> dict[str, Any]:
    return {"id": uuid4().hex, **values}
