"""Ruling on a grade, and excusing a student from a question."""

from decimal import Decimal

from a4kit.errors import A4Error
from grading.gradebook.database import connect
from grading.gradebook.decisions import EXCUSALS, RULINGS, Ruling
from grading.publishing.formula import rounded
from grading.publishing.standings import Standing, Standings
from grading.tables import fold, parse_number


def rule(standings: Standings, standing: Standing, typed: str | None, reason: str) -> None:
    """With no grade, withdraw the ruling."""
    student, name, scale = standing.student.id, standings.assignment.name, standings.settings.scale
    with connect(standings.course, write=True) as db:
        rulings = RULINGS.load(db, name)
        if typed is None:
            if rulings.pop(student, None) is None:
                raise A4Error(f"There is no ruling on {student}.")
        else:
            grade, lowest = parse_number(typed, "The grade"), min(scale.minimum, scale.fail)
            if grade is None or not lowest <= grade <= scale.cap:
                raise A4Error(f"The grade must be from {lowest:g} to {scale.cap:g}.")
            if rounded(grade, scale) != Decimal(str(grade)):
                raise A4Error(f"{typed} has more decimals than the scale's {scale.decimals}.")
            has_resit = any(each.attempt.is_resit for each in standing.rivals)
            rulings[student] = Ruling(rounded(grade, scale), reason, has_resit)
        RULINGS.replace(db, name, rulings)


def excuse(standings: Standings, student: str, typed: str, reason: str | None) -> str:
    """With no reason, withdraw the excusal. Returns the name of the question or exercise."""
    assignment = standings.assignment
    names = {
        fold(f"{q}{each.number}"): each.name for each in assignment.questions for q in ("", "q")
    }
    names |= {
        fold(name): name for name in (*names.values(), *(e.name for e in assignment.exercises))
    }
    if (item := names.get(fold(typed))) is None:
        raise A4Error(f"{typed!r} is neither a question's number nor an exercise's name.")
    with connect(standings.course, write=True) as db:
        excusals = EXCUSALS.load(db, assignment.name)
        own = excusals.setdefault(student, {})
        if reason is not None:
            own[item] = reason
        elif own.pop(item, None) is None:
            raise A4Error(f"{student} is not excused from {item}.")
        for part in (assignment.exercises, [q for q in assignment.questions if not q.bonus]):
            if part and all(each.name in own or not each.points for each in part):
                raise A4Error("Nothing would be left of that part. Use `a4-grade rule` instead.")
        EXCUSALS.replace(db, assignment.name, {s: own for s, own in excusals.items() if own})
    return item
