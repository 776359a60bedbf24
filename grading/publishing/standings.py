"""Where each student stands: their scores, and their grade or the reason why they have none."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal

from msgspec import structs

from a4kit.assignment import Assignment
from a4kit.results import SubmissionResult
from grading.collecting.attempts import Attempt
from grading.collecting.deadlines import Lateness
from grading.course import Course
from grading.gradebook.decisions import Ruling
from grading.gradebook.marks import StudentMarks
from grading.publishing.formula import Calculation
from grading.scoring.staleness import Graded
from grading.settings import AssignmentSettings, Settings
from grading.students import Matcher, Student


@dataclass
class Standing:
    """What one attempt earns. Of several, the best one stands for the student."""

    student: Student
    attempt: Attempt
    deadline: datetime | None
    marks: StudentMarks
    graded: Graded | None
    has_folder: bool
    has_code: bool
    has_report: bool
    problem: str  # why collect may have missed some of their work
    warnings: tuple[str, ...]
    required: list[str]  # the parts that count
    is_shown: bool = True  # whether this attempt is the one in submitted/, which markers see
    n_attempts: int = 1
    partners: tuple[str, ...] = ()
    excused: tuple[str, ...] = ()  # from these exercises and questions

    scores: dict[str, float | None] = field(default_factory=dict)  # by exercise and question
    code_score: float | None = None
    report_score: float | None = None
    status: str = ""
    reason: str = ""  # why there is no grade, and what to do about it
    grade: Decimal | None = None  # only once it is final
    calculation: Calculation | None = None  # unless the grade is a fail by rule, or a ruling
    ruling: Ruling | None = None  # if that gave the grade
    rivals: list["Standing"] = field(default_factory=list)  # of the best one: all, before a ruling

    def add_scores(self, assignment: Assignment) -> None:
        code = {
            e.name: self.marks[e.name].score if self.result else None for e in assignment.exercises
        }
        report = {q.name: self.marks[q.name].score for q in assignment.questions}
        self.scores = code | report
        self.code_score, self.report_score = (
            _total(score for name, score in part.items() if name not in self.excused)
            for part in (code, report)
        )

    @property
    def outcome(self) -> str:
        return f"no grade ({self.status})" if self.grade is None else str(self.grade)

    @property
    def lateness(self) -> Lateness:
        return self.attempt.lateness

    @property
    def result(self) -> SubmissionResult | None:
        return self.graded.result if self.graded and self.graded.current else None

    @property
    def points(self) -> float:
        """All that it has so far, as nbgrader adds them up."""
        return round(float(self.code_score or 0) + (self.report_score or 0), 6)

    @property
    def missing(self) -> list[str]:
        handed_in = {"code": self.has_code, "report": self.has_report}
        return [part for part in self.required if not handed_in[part]]

    @property
    def code_notes(self) -> list[str]:
        if (result := self.result) is None:
            return []
        blank = result.file and all(each.status == "not started" for each in result.exercises)
        return [
            *(["The code is there, but no exercise is started."] if blank else []),
            *result.flags,
        ]

    @property
    def notes(self) -> list[str]:
        """All that the instructor should know about this grade."""
        timing = "" if self.lateness.verdict == "on time" else self.lateness.explanation
        notes = self.reason, timing, *self.exceptions, *self.warnings, *self.code_notes
        return list(dict.fromkeys(filter(None, notes)))

    @property
    def exceptions(self) -> list[str]:
        """How this grade departs from the usual sum. Students see it, so it has no reasons."""
        said = [f"Excused from {name.replace('question_', 'question ')}." for name in self.excused]
        said += ["The resit counts."] * (self.attempt.is_resit and not self.ruling)
        return said + ["The grade was set by a ruling."] * bool(self.ruling)


@dataclass(frozen=True)
class Standings:
    course: Course
    assignment: Assignment
    settings: Settings
    students: list[Standing]
    unmatched: str  # the open cases that could be anyone's
    excused: tuple[str, ...] = ()  # left out of the maxima; see `under_rules_of`

    def of(self, typed: str) -> Standing:
        student = Matcher(each.student for each in self.students).one(typed)
        return next(each for each in self.students if each.student == student)

    def under_rules_of(self, standing: Standing) -> "Standings":
        """With the maxima and the cap that hold for one attempt."""
        own = replace(self, excused=standing.excused) if standing.excused else self
        if not (standing.attempt.is_resit and self.rules.resit):
            return own
        scale = self.settings.scale
        scale = structs.replace(scale, cap=min(scale.cap, self.rules.resit.cap))
        return replace(own, settings=structs.replace(self.settings, scale=scale))

    @property
    def rules(self) -> AssignmentSettings:
        return self.settings.assignments[self.assignment.name]

    @property
    def code_max(self) -> float:
        return sum(e.points for e in self.assignment.exercises if e.name not in self.excused)

    @property
    def report_max(self) -> float:
        asked = (q for q in self.assignment.questions if not q.bonus and q.name not in self.excused)
        return sum(question.points for question in asked)


def _total(scores: Iterable[float | None]) -> float | None:
    given = [score for score in scores if score is not None]
    return round(sum(given), 6) if given else None
