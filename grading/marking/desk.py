"""What one request from the marking page is about: a marker, a task and a submission."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from a4kit.assignment import Assignment, Question
from a4kit.errors import A4Error
from a4kit.files import digest
from grading.collecting.parts import find_report
from grading.course import Course
from grading.files import file_digest
from grading.gradebook.database import Connection
from grading.gradebook.decisions import EXCUSALS
from grading.gradebook.marks import Mark, MarkBook
from grading.gradebook.rubric import Rubric
from grading.gradebook.sharing import report_leads
from grading.gradebook.submissions import Submission, load_submissions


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
    def rubric(self) -> Rubric:
        if self.question is None:
            raise A4Error("An exercise has no rubric.")
        return Rubric(self.db, self.assignment, self.question)

    @cached_property
    def submissions(self) -> dict[str, Submission]:
        return load_submissions(self.db, self.assignment)

    def submission(self, id_: str) -> Submission:
        if id_ not in self.submissions:
            raise A4Error(f"This is not graded. Run `nbgrader autograde {self.assignment.name}`.")
        return self.submissions[id_]

    @cached_property
    def book(self) -> MarkBook:
        """The class's marks on the task, as they were when first asked for."""
        return MarkBook(self.db, self.assignment, cell=self.task)

    def mark(self, submission: Submission) -> Mark:
        if submission.student not in self.book.students:
            raise A4Error(f"{self.task} is new. Run `nbgrader autograde {self.assignment.name}`.")
        return self.book.students[submission.student][self.task]

    @cached_property
    def answers(self) -> list[Submission]:
        """The submissions in which there is something to mark. A team's report comes once."""
        excusals = EXCUSALS.load(self.db, self.assignment.name)
        leads = report_leads(self.db, self.assignment) if self.question else {}
        found: dict[str, Submission] = {}
        for each in self.submissions.values():
            is_excused = self.task in excusals.get(each.student, ())
            if (each.report or not self.question) and not is_excused:
                found.setdefault(leads.get(each.student, each.student), each)
        return list(found.values())

    def graded_work(self, submission: Submission) -> str:
        """The digest of the report or of the code that the marks belong to."""
        return submission.report if self.question else submission.code

    def present_work(self, submission: Submission) -> str:
        """The digest of what lies in submitted/ now."""
        if self.question:
            path = report_of(self.course, self.assignment, submission)
        else:
            folder = self.course.submitted(submission.student, self.assignment.name)
            path = folder / submission.code_file if submission.code_file else None
        return file_digest(path) if path else ""


def report_of(course: Course, assignment: Assignment, submission: Submission) -> Path | None:
    return find_report(course.submitted(submission.student, assignment.name), assignment)


def page_cache(course: Course) -> Path:
    return course.state / "pages"


def version(mark: Mark) -> str:
    """Changes whenever someone changes the mark. A sum that only follows its items is no change."""
    return digest(repr(replace(mark, manual=None) if mark.is_summed else mark).encode())[:16]
