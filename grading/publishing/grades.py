"""Work out every grade afresh, from the gradebook, the submissions and course.toml.

The best attempt counts. The one that could get highest leads: if its grade is known, no other can
beat it, and otherwise it is the one to mark. So nobody marks a report that cannot win.
"""

from dataclasses import replace
from functools import cached_property

from a4kit.assignment import Assignment
from a4kit.results import SubmissionResult
from grading.collecting.attempts import Attempt, ClassAttempts
from grading.collecting.parts import find_report
from grading.collecting.receipts import ANYONE, Part, Receipt, is_same, load_problems
from grading.collecting.teams import are_teams_fixed, members_of, roster_teams
from grading.course import Course
from grading.gradebook.decisions import EXCUSALS, RULINGS, TEAMS, Ruling
from grading.gradebook.marks import OTHER_MARKS, Mark, StudentMarks, load_marks, version_key
from grading.publishing.holding import best_case, decide
from grading.publishing.standings import Standing, Standings
from grading.scoring.staleness import Graded, load_other_results, load_results
from grading.settings import load_settings
from grading.students import Student

_RESIT = "The resit's settings have changed. Collect and autograde again"
_TEAM = "Their team has changed. Collect again, with teams = false in course.toml if all work alone"
_MOVED = "A deadline has moved, so an earlier commit may count. Collect their repository again"


def load_standings(course: Course, assignment: Assignment) -> Standings:
    settings, facts = load_settings(course.root), _Facts(course, assignment)
    standings = Standings(course, assignment, settings, [], facts.problems.get(ANYONE, ""))
    required, students = standings.rules.weights.required, facts.attempts.students.known
    everyone = [facts.standings_of(students[id_], required) for id_ in sorted(students)]
    uncollected = {"code", "report"}.intersection(*(s.missing for own in everyone for s in own))

    def promise(standing: Standing) -> tuple[object, ...]:
        is_final, is_whole = standing.grade is not None, not standing.missing
        return best_case(standing, standings), is_final, is_whole, standing.is_shown

    for rivals in everyone:
        for standing in rivals:
            decide(standing, standings, uncollected)
        lead = max(rivals, key=promise) if rivals[1:] else rivals[0]
        if ruling := facts.rulings.get(lead.student.id):
            later = [each for each in rivals if each.attempt.is_resit and not ruling.covers_resit]
            resit = max(later, key=promise, default=None)
            can_win = resit and (not resit.result or best_case(resit, standings) > ruling.grade)
            lead = resit if resit and can_win else _ruled(lead, ruling)
        standings.students.append(replace(lead, rivals=rivals))
    return standings


def _ruled(lead: Standing, ruling: Ruling) -> Standing:
    return replace(
        lead, status="final", reason="", grade=ruling.grade, calculation=None, ruling=ruling
    )


class _Facts:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment = course, assignment
        self.attempts = ClassAttempts(course, assignment)
        self.problems = load_problems(course, assignment)
        self.problems = dict.fromkeys(self._regrouped(), _TEAM) | self.problems
        self.rulings = RULINGS.read(course, assignment.name)
        self._excusals = EXCUSALS.read(course, assignment.name)
        self._graded, self._marks = load_results(course, assignment), load_marks(course, assignment)

    def _regrouped(self) -> set[str]:
        """Those whose team on the roster is not the one that collect knows."""
        course, name = self._course, self._assignment.name
        listed = roster_teams(course, name, self.attempts.students.roster.values())
        old, new = (
            {*map(tuple, members_of(t).values())} for t in (TEAMS.read(course, name), listed)
        )
        return set() if old == new or are_teams_fixed(course, name) else set().union(*(old ^ new))

    def standings_of(self, student: Student, required: list[str]) -> list[Standing]:
        """One for each attempt. While the work in submitted/ is not graded, only one."""
        id_, folder = student.id, self._course.submitted(student.id, self._assignment.name)
        attempts, receipt = self.attempts.of(id_), self.attempts.receipts.get(id_)
        graded, due = self._graded.get(id_), self.attempts.deadlines.of(id_)
        in_view = (each for each in attempts if receipt and each.is_in(receipt))
        is_graded = graded and graded.current
        shown = Standing(
            student,
            next(in_view, attempts[-1]) if is_graded or not attempts[-1].is_resit else attempts[-1],
            due.time if due else None,
            self._marks.get(id_, StudentMarks()),
            graded,
            has_folder=folder.is_dir(),
            has_code=graded is not None and graded.result.file is not None,
            has_report=graded.has_report
            if graded and graded.current
            else find_report(folder, self._assignment) is not None,
            problem=self.problems.get(id_)
            or _RESIT * self.attempts.has_resit_moved(id_)
            or _MOVED * self.attempts.lacks_history(id_, attempts[-1]),
            warnings=receipt.warnings if receipt else (),
            required=required,
            n_attempts=len(attempts),
            partners=receipt.partners if receipt else (),
            excused=tuple(self._excusals.get(id_, ())),
        )
        if not (receipt and shown.result and (attempts[-1].code or attempts[-1].report)):
            return [shown]
        return [self._with(attempt, shown, receipt) for attempt in attempts]

    def _with(self, attempt: Attempt, shown: Standing, receipt: Receipt) -> Standing:
        standing = replace(shown, attempt=attempt, is_shown=attempt.is_in(receipt))
        if attempt.is_resit and (due := self.attempts.deadlines.resit_of(shown.student.id)):
            standing.deadline = due.time
        marks = dict(shown.marks.marks)
        if not is_same(attempt.report, receipt.report):
            standing.has_report = attempt.report is not None
            names = [question.name for question in self._assignment.questions]
            marks |= self._marks_for(attempt.report, shown, dict.fromkeys(names))
        if not is_same(attempt.code, receipt.code):
            result = self._result_of(attempt.code, shown.student.id)
            standing.has_code = attempt.code is not None
            standing.graded = Graded(result, current=True) if result else None
            scores = {each.name: each.score for each in result.exercises} if result else {}
            names = [exercise.name for exercise in self._assignment.exercises]
            marks |= self._marks_for(attempt.code, shown, {n: scores.get(n) for n in names})
        standing.marks = replace(shown.marks, marks=marks)
        return standing

    def _result_of(self, code: Part | None, student: str) -> SubmissionResult | None:
        if code is None:
            return SubmissionResult("", self._assignment.name, (), file=None)
        return self._other_results.get(version_key(student, code.digest))

    def _marks_for(
        self, part: Part | None, shown: Standing, automatic: dict[str, float | None]
    ) -> dict[str, Mark]:
        """Those that this version got while it was shown. Any others are still to be confirmed."""
        if part is None:
            return dict.fromkeys(automatic, Mark())
        kept = self._other_marks.get(version_key(shown.student.id, part.files[part.file]), {})
        marks = {}
        for name, score in automatic.items():
            mark = kept.get(name) or replace(shown.marks[name], needs_marker=True)
            is_open = mark.needs_marker or mark.automatic != score
            marks[name] = replace(mark, automatic=score, needs_marker=is_open)
        return marks

    @cached_property
    def _other_results(self) -> dict[str, SubmissionResult]:
        return load_other_results(self._course, self._assignment)

    @cached_property
    def _other_marks(self) -> dict[str, dict[str, Mark]]:
        return OTHER_MARKS.read(self._course, self._assignment.name)
