"""Formgrader's lists, with the numbers and the status that `a4-grade export` gives."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from statistics import fmean
from typing import Any

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.course import Course
from grading.ledger.rebuild import load_standings
from grading.ledger.standings import Standing, Standings
from grading.opening import open_course
from grading.rules.facts import Part

Listed = dict[str, Any]

_FOR_MARKERS = ("unmarked", "recheck", "flagged")


def page_addition() -> str:
    return f"<script>{(files(__package__) / 'formgrader.js').read_text('utf-8')}</script>"


class _Lists:
    def __init__(self, course: Course) -> None:
        self._course = open_course(course)
        self._load = cache(self._load_class)

    def _load_class(self, name: str) -> tuple[Standings, dict[str, Standing]]:
        standings = load_standings(self._course, assignments()[name])
        return standings, {each.student.id: each for each in standings.students}

    def submission(self, row: Listed) -> Listed:
        """The student's row for an assignment, or for its one notebook, which has the same name."""
        if row["name"] not in assignments():
            return {}
        if (each := self._load(row["name"])[1].get(row["student"])) is None:
            return {}
        return _maxima(each.lead.maxima) | {
            "score": each.points,
            "code_score": each.code_score or 0,
            "written_score": each.report_score or 0,
            "needs_manual_grade": each.status in _FOR_MARKERS,
            "a4": {
                "status": each.status,
                "grade": "" if each.grade is None else str(each.grade),
                "notes": each.notes,
            },
        }

    def assignment(self, row: Listed) -> Listed:
        if row["name"] not in assignments():
            return {}
        standings = self._load(row["name"])[0]
        graded = [each for each in standings.students if each.facts.uploads]

        def mean(score: Callable[[Standing], float | None]) -> float:
            return fmean(score(each) or 0 for each in graded) if graded else 0

        numbers = _maxima(standings.maxima) | {
            "average_score": mean(lambda each: each.points),
            "average_code_score": mean(lambda each: each.code_score),
            "average_written_score": mean(lambda each: each.report_score),
            "num_submissions": len(graded),
            "needs_manual_grade": any(each.status in _FOR_MARKERS for each in graded),
        }
        if standings.settings.assignments[row["name"]].deadline:
            numbers["a4_has_deadline"] = True
        if deadline := standings.term.policy.deadline:
            local = deadline.astimezone(standings.settings.timezone or deadline.tzinfo)
            numbers |= {
                "duedate": deadline.isoformat(),
                "display_duedate": f"{local:%Y-%m-%d %H:%M %Z}",
            }
        return numbers

    def student(self, row: Listed) -> Listed:
        classes = [self._load(name) for name in assignments()]
        return {
            "score": sum(by_id[row["id"]].points for _, by_id in classes if row["id"] in by_id),
            "max_score": sum(_maxima(standings.maxima)["max_score"] for standings, _ in classes),
        }


def _maxima(maxima: dict[Part, float]) -> Listed:
    """nbgrader would count a bonus question towards them."""
    code, report = maxima["code"], maxima["report"]
    return {"max_score": code + report, "max_code_score": code, "max_written_score": report}


def _correction(changes: Callable[[_Lists, Listed], Listed]) -> Callable[[Course, Any], Any]:
    """For a method that gives one row, none or a list of them."""

    def correct(course: Course, answer: Any) -> Any:
        rows = answer if isinstance(answer, list) else [answer] if answer else []
        try:
            lists = _Lists(course)
            for row in rows:
                row |= changes(lists, row)
        except A4Error as error:
            for row in rows:
                row["a4_error"] = error.message
        return answer

    return correct


CORRECTIONS = {
    f"get_{name}": _correction(changes)
    for changes, names in {
        _Lists.assignment: ("assignment", "assignments", "notebooks"),
        _Lists.student: ("student", "students"),
        _Lists.submission: (
            *("submission", "submissions", "student_submissions"),
            *("notebook_submissions", "student_notebook_submissions"),
        ),
    }.items()
    for name in names
}
