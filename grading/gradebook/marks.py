"""The marks and comments in nbgrader's gradebook, a whole class at a time.

Plain SQL, because nbgrader's own API takes several queries for each mark.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.database import Connection, connect, user_name
from grading.gradebook.documents import Documents

_SELECT = """
SELECT handed_in.student_id, notebook.id, notebook.flagged, cell.name,
       grade.id, grade.auto_score, grade.manual_score, grade.extra_credit,
       grade.needs_manual_grade, comment.id, coalesce(comment.manual_comment, reason, ''),
       items, is_summed, coalesce(marker, '')
FROM grade
JOIN base_cell cell ON cell.id = grade.cell_id
JOIN submitted_notebook notebook ON notebook.id = grade.notebook_id
JOIN submitted_assignment handed_in ON handed_in.id = notebook.assignment_id
JOIN assignment ON assignment.id = handed_in.assignment_id
LEFT JOIN base_cell answer ON answer.name = cell.name AND answer.notebook_id = cell.notebook_id
                          AND answer.type = 'SolutionCell'
LEFT JOIN comment ON comment.cell_id = answer.id AND comment.notebook_id = notebook.id
LEFT JOIN a4_marking ON a4_marking.grade_id = grade.id
WHERE assignment.name = :assignment
"""
_SAVE_MARKING = """
INSERT INTO a4_marking VALUES (:id, :marker, :is_summed, :items, :reason) ON CONFLICT (grade_id)
DO UPDATE SET marker = :marker, is_summed = :is_summed, items = :items, reason = :reason
"""


@dataclass(frozen=True, slots=True)
class Mark:
    """What the gradebook holds on one exercise or question of one student."""

    grade_id: str = ""
    automatic: float | None = None
    manual: float | None = None
    extra_credit: float | None = None
    needs_marker: bool = True
    comment_id: str | None = None
    comment: str = ""  # for an exercise, why its automatic score was overruled
    items: tuple[int, ...] = ()  # of the rubric, by id
    is_summed: bool = False  # whether the score is that of its items, and so follows them
    marker: str = ""

    @property
    def outdated(self) -> bool:
        """Whether a marker gave this mark to work that has been replaced since."""
        return self.manual is not None and self.needs_marker

    @property
    def score(self) -> float | None:
        """The points that count, or None while there are none."""
        given = self.automatic if self.manual is None else self.manual
        return None if given is None or self.outdated else given + (self.extra_credit or 0)


@dataclass(frozen=True)
class StudentMarks:
    """One student's marks on one assignment."""

    id: str = ""  # its address in formgrader
    flagged: bool = False
    marks: dict[str, Mark] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Mark:
        return self.marks.get(name) or Mark()


# The marks of a report or of code that has left submitted/, by `version_key`.
OTHER_MARKS = Documents("other_marks", dict[str, Mark])


def version_key(student: str, digest: str) -> str:
    """`digest` is that of the report or of the graded file, with or without its size."""
    return f"{student}/{digest.partition('+')[0]}"


class MarkBook:
    """One assignment's marks, within a transaction."""

    def __init__(
        self,
        database: Connection,
        assignment: Assignment,
        only: str | None = None,
        cell: str | None = None,
    ) -> None:
        """It can be narrowed to one student, and to one exercise or question."""
        self._database = database
        self.students: dict[str, StudentMarks] = {}
        query = _SELECT if only is None else f"{_SELECT} AND handed_in.student_id = :only"
        query = query if cell is None else f"{query} AND cell.name = :cell"
        rows = database.execute(query, {"assignment": assignment.name, "only": only, "cell": cell})
        for student, id_, flagged, name, *columns in rows:
            if student not in self.students:
                self.students[student] = StudentMarks(id_, bool(flagged))
            grade_id, automatic, manual, extra, needs_marker, comment_id, comment = columns[:7]
            items, is_summed, marker = columns[7:]
            self.students[student].marks[name] = Mark(
                *(grade_id, automatic, manual, extra, bool(needs_marker), comment_id, comment),
                items=tuple(json.loads(items)) if items else (),
                is_summed=bool(is_summed),
                marker=marker,
            )

    def put(self, mark: Mark) -> None:
        """Store all of `mark` that a marker decides."""
        self._database.execute(
            "UPDATE grade SET manual_score = ?, extra_credit = ?, needs_manual_grade = ? "
            "WHERE id = ?",
            (mark.manual, mark.extra_credit, mark.needs_marker, mark.grade_id),
        )
        self._database.execute(
            _SAVE_MARKING,
            {
                "id": mark.grade_id,
                "marker": mark.marker,
                "is_summed": mark.is_summed,
                "items": json.dumps(mark.items) if mark.items else None,
                "reason": None if mark.comment_id else mark.comment or None,
            },
        )
        self.set_comment(mark, mark.comment)

    def set_score(self, mark: Mark, score: float) -> None:
        self._database.execute(
            "UPDATE grade SET manual_score = ?, needs_manual_grade = 0 WHERE id = ?",
            (score, mark.grade_id),
        )
        self._database.execute(
            "INSERT INTO a4_marking (grade_id, marker) VALUES (?, ?) "
            "ON CONFLICT (grade_id) DO UPDATE SET marker = excluded.marker",
            (mark.grade_id, user_name()),
        )

    def restore(self, mark: Mark, earlier: Mark) -> None:
        """Give `mark` all that a marker had given to the same work."""
        is_open = earlier.needs_marker or earlier.automatic != mark.automatic
        needs_marker = mark.automatic is None if earlier.manual is None else is_open
        place = replace(earlier, grade_id=mark.grade_id, comment_id=mark.comment_id)
        self.put(replace(place, needs_marker=needs_marker))

    def set_comment(self, mark: Mark, text: str) -> None:
        self._database.execute(
            "UPDATE comment SET manual_comment = :text "
            "WHERE id = :id AND coalesce(manual_comment, '') != :text",
            {"text": text, "id": mark.comment_id},
        )


@contextmanager
def open_marks(course: Course, assignment: Assignment, *, write: bool) -> Iterator[MarkBook]:
    """With `write`, nobody else can change a mark between this reading it and writing it."""
    with connect(course, write=write) as database:
        yield MarkBook(database, assignment)


def load_marks(course: Course, assignment: Assignment) -> dict[str, StudentMarks]:
    """By student. Only those who have been autograded are there."""
    with open_marks(course, assignment, write=False) as book:
        return book.students


def record_marks(
    course: Course,
    assignment: Assignment,
    marks: Mapping[str, Mapping[int, tuple[float, str]]],
) -> None:
    """Store `{student: {question number: (score, comment)}}` as a marker would in formgrader."""
    questions = {question.number: question for question in assignment.questions}
    with open_marks(course, assignment, write=True) as book:
        for student, given in marks.items():
            if student not in book.students:
                raise A4Error(f"{student} has no autograded {assignment.name} to mark.")
            for number, (score, comment) in given.items():
                if number not in questions or not 0 <= score <= questions[number].points:
                    raise A4Error(f"{student} cannot have {score:g} for question {number}.")
                mark = book.students[student][questions[number].name]
                book.set_score(mark, score)
                book.set_comment(mark, comment)
