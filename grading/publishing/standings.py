"""Where each student stands: their scores, and their grade or the reason why they have none."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal

from a4kit.assignment import Assignment
from a4kit.results import SubmissionResult
from grading.collecting.deadlines import Lateness, load_lateness
from grading.collecting.parts import find_report
from grading.collecting.receipts import ANYONE, load_problems
from grading.collecting.roster import known_students
from grading.course import Course
from grading.gradebook.marks import StudentMarks, load_marks
from grading.publishing.formula import Calculation, calculate, rounded
from grading.scoring.staleness import Record, load_results
from grading.settings import AssignmentSettings, Settings, load_settings
from grading.students import Student


@dataclass
class Standing:
    student: Student
    marks: StudentMarks
    lateness: Lateness
    record: Record | None
    has_folder: bool
    has_report: bool
    problem: str  # why collect may have missed some of their work
    required: list[str]  # the parts that count

    scores: dict[str, float | None] = field(default_factory=dict)  # by exercise and question
    code_score: float | None = None
    report_score: float | None = None
    status: str = ""
    reason: str = ""  # why there is no grade, and what to do about it
    grade: Decimal | None = None  # only once it is final
    calculation: Calculation | None = None  # unless the grade is a fail by rule

    @property
    def result(self) -> SubmissionResult | None:
        return self.record.result if self.record and self.record.current else None

    @property
    def has_code(self) -> bool:
        return self.record is not None and self.record.result.file is not None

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
        return list(dict.fromkeys(filter(None, (self.reason, timing, *self.code_notes))))


@dataclass(frozen=True)
class Standings:
    course: Course
    assignment: Assignment
    settings: Settings
    students: list[Standing]
    unmatched: str  # the open cases that could be anyone's

    @property
    def rules(self) -> AssignmentSettings:
        return self.settings.assignments[self.assignment.name]

    @property
    def code_max(self) -> float:
        return sum(exercise.points for exercise in self.assignment.exercises)

    @property
    def report_max(self) -> float:
        return sum(question.points for question in self.assignment.questions if not question.bonus)


def load_standings(course: Course, assignment: Assignment) -> Standings:
    """Work out every grade afresh from the gradebook, the submissions and course.toml."""
    settings = load_settings(course.root)
    records, marks = load_results(course, assignment), load_marks(course, assignment)
    lateness, problems = load_lateness(course, assignment), load_problems(course, assignment)
    standings = Standings(course, assignment, settings, [], problems.get(ANYONE, ""))
    for id_, student in sorted(known_students(course).items()):
        folder = course.submitted(id_, assignment.name)
        standing = Standing(
            student,
            marks.get(id_, StudentMarks()),
            lateness.get(id_, Lateness()),
            records.get(id_),
            has_folder=folder.is_dir(),
            has_report=find_report(folder, assignment) is not None,
            problem=problems.get(id_, ""),
            required=standings.rules.weights.required,
        )
        _add_scores(standing, assignment)
        standings.students.append(standing)

    uncollected = {"code", "report"}
    for standing in standings.students:
        uncollected.intersection_update(standing.missing)
    for standing in standings.students:
        _decide(standing, standings, uncollected)
    return standings


def _add_scores(standing: Standing, assignment: Assignment) -> None:
    marks = standing.marks
    code = {
        exercise.name: marks[exercise.name].score if standing.result else None
        for exercise in assignment.exercises
    }
    report = {question.name: marks[question.name].score for question in assignment.questions}
    standing.scores = code | report
    standing.code_score, standing.report_score = _total(code.values()), _total(report.values())


def _total(scores: Iterable[float | None]) -> float | None:
    given = [score for score in scores if score is not None]
    return round(sum(given), 6) if given else None


def _decide(standing: Standing, standings: Standings, uncollected: set[str]) -> None:
    """A platform shows an imported grade at once, so one that may still change is held back."""
    settings = standings.settings
    if hold := _hold_for_work(standing, standings.assignment):
        standing.status, standing.reason = hold
    elif standing.missing:
        standing.status = f"missing {' and '.join(standing.missing)}"
        standing.reason = _reason_to_wait(standing, uncollected, standings.unmatched)
        if not standing.reason:
            standing.grade = rounded(settings.scale.fail, settings.scale)
    elif standing.lateness.fails:
        standing.status, standing.grade = "too late", rounded(settings.scale.fail, settings.scale)
    elif hold := _hold_for_marks(standing, standings.assignment):
        standing.status, standing.reason = hold
    else:
        standing.calculation = calculate(
            (standing.code_score or 0) / standings.code_max,
            (standing.report_score or 0) / standings.report_max if standings.report_max else 0,
            standing.lateness.penalty,
            standings.rules.weights,
            settings.scale,
        )
        standing.status, standing.grade = "final", standing.calculation.grade


def _hold_for_work(standing: Standing, assignment: Assignment) -> tuple[str, str] | None:
    autograde = f"Run `nbgrader autograde {assignment.name}`."
    if standing.problem:
        return "not collected", standing.problem
    if standing.record is None and standing.has_folder:
        return "ungraded", autograde
    if standing.record and not standing.has_folder:
        return "stale", "The work that was graded is no longer in submitted/. Collect it again."
    if standing.record and not standing.record.current:
        return "stale", f"The work or the checks changed after grading. {autograde}"
    if standing.marks.flagged:
        return "flagged", "A marker flagged this submission. Take the flag off in formgrader."
    return None


def _reason_to_wait(standing: Standing, uncollected: set[str], unmatched: str) -> str:
    """Why a missing part is not a fail yet, if it is not."""
    deadline = standing.lateness.deadline
    if deadline and deadline > datetime.now(UTC):
        return "The student's deadline has not passed."
    if parts := sorted(uncollected.intersection(standing.missing)):
        return f"Nobody's {' or '.join(parts)} has been collected and graded yet."
    if not deadline and not standing.has_folder:
        return "Nothing was handed in. That becomes a fail once course.toml has a deadline."
    if unmatched:
        return f"Unmatched work may be theirs (case {unmatched})."
    return ""


def _hold_for_marks(standing: Standing, assignment: Assignment) -> tuple[str, str] | None:
    names = {
        "code": [exercise.name for exercise in assignment.exercises],
        "report": [question.name for question in assignment.questions],
    }
    counting = [name for part in standing.required for name in names[part]]
    lacking = [name for name in counting if standing.scores[name] is None]
    if outdated := [name for name in lacking if standing.marks[name].outdated]:
        return "recheck", f"The work was replaced after marking. Confirm {_names(outdated)}."
    if lacking:
        return "unmarked", f"Mark {_names(lacking)}."
    if standing.lateness.undecided:
        return "late", standing.lateness.explanation
    return None


def _names(names: list[str]) -> str:
    """`question_1` and `question_4` become `question 1, 4`."""
    return ", ".join(names).replace("question_", "question ", 1).replace("question_", "")
