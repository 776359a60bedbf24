"""Whether one attempt's grade is final and, if not, how high it could get."""

from datetime import UTC, datetime
from decimal import Decimal

from a4kit.assignment import Assignment
from grading.publishing.formula import Calculation, calculate, rounded
from grading.publishing.standings import Standing, Standings


def decide(standing: Standing, standings: Standings, uncollected: set[str]) -> None:
    """A platform shows an imported grade at once, so one that may still change is held back."""
    standings = standings.under_rules_of(standing)
    settings = standings.settings
    standing.add_scores(standings.assignment)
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
        code, report = standing.code_score or 0, standing.report_score or 0
        standing.calculation = _calculate(code, report, standing.lateness.penalty, standings)
        standing.status, standing.grade = "final", standing.calculation.grade


def _hold_for_work(standing: Standing, assignment: Assignment) -> tuple[str, str] | None:
    autograde = f"Run `nbgrader autograde {assignment.name}`."
    if standing.problem:
        return "not collected", f"{standing.problem} (see `a4-grade collect {assignment.name}`)"
    if standing.graded is None and standing.has_folder:
        return "ungraded", autograde
    if standing.graded and not standing.has_folder:
        return "stale", "The work that was graded is no longer in submitted/. Collect it again."
    if standing.graded and not standing.graded.current:
        return "stale", f"The work or the checks changed after grading. {autograde}"
    if standing.marks.flagged:
        return "flagged", "A marker flagged this submission. Take the flag off in formgrader."
    return None


def _reason_to_wait(standing: Standing, uncollected: set[str], unmatched: str) -> str:
    """Why a missing part is not a fail yet, if it is not."""
    deadline = standing.deadline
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
    lacking = [
        name for name in counting if standing.scores[name] is None and name not in standing.excused
    ]
    if lacking and not standing.is_shown:
        return "recheck", (
            f"Another attempt could be the best. Run `nbgrader autograde {assignment.name}`, "
            "which puts it before the markers."
        )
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


def best_case(standing: Standing, standings: Standings) -> Decimal:
    """Its grade, were all that is still unknown to turn out in the student's favour."""
    standings = standings.under_rules_of(standing)
    scale, assignment, lateness = standings.settings.scale, standings.assignment, standing.lateness
    if standing.missing or lateness.fails:
        return rounded(scale.fail, scale)

    def most(name: str, points: float) -> float:
        score = 0 if name in standing.excused else standing.scores[name]
        return points + (standing.marks[name].extra_credit or 0) if score is None else score

    code = sum(most(exercise.name, exercise.points) for exercise in assignment.exercises)
    report = sum(most(question.name, question.points) for question in assignment.questions)
    least = standings.rules.late.points_per_day * (lateness.verdict == "late")
    return _calculate(code, report, max(lateness.penalty, least), standings).grade


def _calculate(code: float, report: float, penalty: float, standings: Standings) -> Calculation:
    report_share = report / standings.report_max if standings.report_max else 0
    weights, scale = standings.rules.weights, standings.settings.scale
    return calculate(code / standings.code_max, report_share, penalty, weights, scale)
