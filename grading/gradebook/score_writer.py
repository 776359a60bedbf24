"""The one writer of scores. A submission goes into the gradebook whole or not at all."""

import logging
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

from nbgrader import api
from sqlalchemy import Connection, DateTime, NullPool, bindparam, create_engine, text
from sqlalchemy.exc import DatabaseError

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.gradebook.scores import StoredScore

T = TypeVar("T")

# Each statement names only the columns that are ours, so a marker's work is never written back.
_ADD_STUDENT = text("INSERT OR IGNORE INTO student (id) VALUES (:student)")
_SAVE_SUBMISSION = text("""
    INSERT INTO submitted_assignment (id, assignment_id, student_id, timestamp)
    VALUES (:id, :assignment, :student, :timestamp)
    ON CONFLICT (assignment_id, student_id) DO UPDATE SET timestamp = :timestamp
""").bindparams(bindparam("timestamp", type_=DateTime))
_ADD_NOTEBOOK = text("""
    INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
    SELECT :id, id, :notebook, 0 FROM submitted_assignment
    WHERE assignment_id = :assignment AND student_id = :student
""")
_FIND = text("""
    SELECT nb.id, record.content, record.unlisted_score FROM submitted_assignment handed_in
    JOIN submitted_notebook nb ON nb.assignment_id = handed_in.id AND nb.notebook_id = :notebook
    LEFT JOIN a4_record record ON record.submission_id = nb.id
    WHERE handed_in.assignment_id = :assignment AND handed_in.student_id = :student
""")
# A manual mark stays. If what it was given for has changed, a marker has to confirm it.
_SAVE_GRADE = text("""
    INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)
    VALUES (:id, :submission, :cell, :score, :score IS NULL)
    ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_score = :score,
        needs_manual_grade = CASE WHEN manual_score IS NULL THEN :score IS NULL
            ELSE needs_manual_grade OR :changed OR auto_score IS NOT :score END
""")
_ADD_COMMENT = text(
    "INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) VALUES (:id, :submission, :cell)"
)
_SAVE_RECORD = text("INSERT OR REPLACE INTO a4_record VALUES (:submission, :content, :unlisted)")
_CHANGES = text("""
    SELECT student_id, unlisted_score, json_extract(content, '$.result.score') FROM a4_record
    JOIN submitted_notebook nb ON nb.id = submission_id AND nb.notebook_id = :notebook
    JOIN submitted_assignment handed_in ON handed_in.id = nb.assignment_id
    WHERE unlisted_score IS NOT NULL ORDER BY student_id
""")
_FORGET_CHANGES = text("""
    UPDATE a4_record SET unlisted_score = NULL WHERE unlisted_score IS NOT NULL
    AND submission_id IN (SELECT id FROM submitted_notebook WHERE notebook_id = :notebook)
""")
_TO_CONFIRM = text("""
    SELECT DISTINCT student_id FROM grade
    JOIN submitted_notebook nb ON nb.id = grade.notebook_id AND nb.notebook_id = :notebook
    JOIN submitted_assignment handed_in ON handed_in.id = nb.assignment_id
    WHERE needs_manual_grade AND manual_score IS NOT NULL ORDER BY student_id
""")


def retry_while_locked(action: Callable[[], T], log: logging.Logger) -> T:
    """Repeat `action` for as long as someone else holds the gradebook's lock."""
    warned = False
    while True:
        try:
            return action()
        except DatabaseError as error:
            if not getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise A4Error(f"Cannot use the gradebook: {error.orig}.") from None
            if not warned:
                log.warning("Another program holds the gradebook. Waiting for it.")
            warned = True


class ScoreWriter:
    def __init__(self, gradebook: api.Gradebook, assignment: Assignment, log: logging.Logger):
        notebook = gradebook.find_notebook(assignment.name, assignment.name)
        self._engine, self._log = create_engine(gradebook.engine.url, poolclass=NullPool), log
        self._ids = {"assignment": notebook.assignment_id, "notebook": notebook.id}
        self._graded = {cell.name: cell.id for cell in notebook.grade_cells}
        self._answers = [cell.id for cell in notebook.solution_cells]
        self._points = {c.name: c.max_score for c in notebook.grade_cells if c.cell_type == "code"}

    def transact(self, action: Callable[[Connection], T]) -> T:
        """Run `action` as the only writer, so that two runs at once take turns with files too."""

        def attempt() -> T:
            with self._engine.begin() as db:
                db.exec_driver_sql("BEGIN IMMEDIATE")
                return action(db)

        return retry_while_locked(attempt, self._log)

    def save(
        self, db: Connection, student: str, entry: StoredScore, timestamp: datetime | None
    ) -> None:
        scores = {exercise.name: exercise.score for exercise in entry.result.exercises}
        if {e.name: e.max_score for e in entry.result.exercises} != self._points:
            raise A4Error("The exercises have changed since nbgrader started. Start it again.")
        ids = {**self._ids, "student": student}
        db.execute(_ADD_STUDENT, ids)
        db.execute(_SAVE_SUBMISSION, _new(**ids, timestamp=timestamp))
        db.execute(_ADD_NOTEBOOK, _new(**ids))
        submission, content, unlisted = db.execute(_FIND, ids).one()
        before = StoredScore.loads(content) if content else entry

        new_code, new_report = before.code != entry.code, before.report != entry.report
        grades = [
            _new(submission=submission, cell=cell, score=scores.get(name))
            | {"changed": new_code if name in scores else new_report}
            for name, cell in self._graded.items()
        ]
        db.execute(_SAVE_GRADE, grades)
        comments = [_new(submission=submission, cell=cell) for cell in self._answers]
        if comments:  # only questions have one
            db.execute(_ADD_COMMENT, comments)

        # Kept until a run has listed it, so that a kill cannot hide a changed score.
        listed = before.result.score if unlisted is None else unlisted
        unlisted = None if listed == entry.result.score else listed
        db.execute(
            _SAVE_RECORD, {"submission": submission, "content": entry.dumps(), "unlisted": unlisted}
        )

    def students(self) -> set[str]:
        return self.transact(lambda db: set(db.scalars(text("SELECT id FROM student"))))

    def changed_scores(self) -> list[tuple[str, float, float]]:
        """Student, old score and new score, since the last `forget_changes`."""
        return self.transact(lambda db: [(*row,) for row in db.execute(_CHANGES, self._ids)])

    def forget_changes(self) -> None:
        self.transact(lambda db: db.execute(_FORGET_CHANGES, self._ids))

    def marks_to_confirm(self) -> list[str]:
        return self.transact(lambda db: list(db.scalars(_TO_CONFIRM, self._ids)))


def _new(**values: Any) -> dict[str, Any]:
    return {"id": api.new_uuid(), **values}
