"""What one request from the marking page is about: a marker, a task and a submission."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from a4kit.assignment import Assignment, Question
from a4kit.basics.files import digest
from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.database import Connection
from grading.gradebook.facts import HistoryLine
from grading.gradebook.kinds import EXCUSALS, MARKS, Item
from grading.gradebook.rubric import load_rubric
from grading.gradebook.shown import MarkBook, Shown
from grading.rules.facts import Mark
from grading.rules.grade import summed


@dataclass(frozen=True, eq=False)
class NbgraderSubmission:
    number: int  # its place in nbgrader's order, which is random and fixed
    id: str
    student: str
    shown: Shown

    @property
    def report(self) -> str:
        return self.shown.digest(self.shown.report)

    @property
    def flag(self) -> str | None:
        return self.shown.flag


@dataclass
class Desk:
    """Works within the transaction `db`."""

    course: Course
    db: Connection
    assignment: Assignment
    task: str  # the name of a question or of an exercise
    marker: str

    @cached_property
    def question(self) -> Question | None:
        return next((q for q in self.assignment.questions if q.name == self.task), None)

    @property
    def points(self) -> float:
        exercises = (e for e in self.assignment.exercises if e.name == self.task)
        if (task := self.question or next(exercises, None)) is None:
            raise A4Error(f"The assignment has no {self.task}. Reload the page.")
        return task.points

    @cached_property
    def items(self) -> list[Item]:
        return load_rubric(self.db, self.assignment.name, self.task)

    @property
    def rubric(self) -> str:
        """Changes whenever an item does."""
        return digest(repr(self.items).encode())[:16]

    def scored(self, mark: Mark) -> Mark:
        """`mark` under today's items. A score that was typed stays."""
        points = {item.id: item.points for item in self.items}
        items = tuple(id_ for id_ in points if id_ in mark.items)
        is_summed = mark.is_summed and bool(self.question)
        return summed(replace(mark, items=items, is_summed=is_summed), points)

    @cached_property
    def book(self) -> MarkBook:
        book = MarkBook(self.db, self.assignment)
        book.take_in(self.task)
        return book

    @cached_property
    def submissions(self) -> dict[str, NbgraderSubmission]:
        ids = sorted(
            (self.book.id_of(s), s, shown) for s, shown in self.book.students.items() if shown.files
        )
        return {row[0]: NbgraderSubmission(number, *row) for number, row in enumerate(ids, start=1)}

    def submission(self, id_: str) -> NbgraderSubmission:
        if id_ not in self.submissions:
            raise A4Error("This submission is not in the gradebook.")
        return self.submissions[id_]

    def mark(self, submission: NbgraderSubmission) -> Mark:
        if (mark := self.book.students[submission.student].marks.get(self.task)) is None:
            raise A4Error(f"The assignment has no {self.task}. Reload the page.")
        return mark

    def marks_ever(self, submission: NbgraderSubmission) -> list[Mark]:
        """All that this task was given, on any version of their work."""
        own = (line.content for line in self._history(submission))
        return [msgspec.json.decode(content, type=Mark) for content in own if content]

    def changed_by(self, submission: NbgraderSubmission) -> str:
        """Not always the mark's marker, who stays when someone else rewords the comment."""
        history = self._history(submission)
        return history[-1].author if history else "Someone"

    def _history(self, submission: NbgraderSubmission) -> list[HistoryLine]:
        history = MARKS.history(self.db, self.assignment.name, submission.shown.senders[""])
        return [line for line in history if line.key.endswith(f"/{self.task}")]

    def answer(self, submission: NbgraderSubmission) -> str:
        """What is being marked. Teammates have the same."""
        return " ".join((self.assignment.name, *self.book.answer(submission.student, self.task)))

    @cached_property
    def answers(self) -> list[NbgraderSubmission]:
        """The submissions in which there is something to mark. A team's work comes once."""
        excusals, found = (
            EXCUSALS.load(self.db, self.assignment.name),
            dict[str, NbgraderSubmission](),
        )
        for each in self.submissions.values():
            if self.mark(each).work and self.task not in excusals.get(each.student, ()):
                found.setdefault(self.answer(each) if each.shown.partners else each.id, each)
        return list(found.values())


def page_cache(course: Course) -> Path:
    return course.state / "pages"


def version(mark: Mark) -> str:
    """Changes whenever someone changes the mark. A sum that only follows its items is no change."""
    return digest(repr(replace(mark, manual=None) if mark.is_summed else mark).encode())[:16]
