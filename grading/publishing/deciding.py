"""Ruling on a grade, and excusing a student from a question."""

from decimal import Decimal

from a4kit.errors import A4Error
from grading.gradebook.kinds import EXCUSALS, OLD_GRADES, RULINGS
from grading.ledger.ledger import Ledger
from grading.rules.facts import PARTS, Ruling
from grading.tables import fold, parse_number


def rule(ledger: Ledger, student: str, typed: str | None, reason: str) -> None:
    """With no grade, withdraw the ruling."""
    scale, ruling = ledger.settings.scale, None
    if typed is None and student not in ledger[RULINGS]:
        raise A4Error(f"There is no ruling on {student}.")
    if typed is not None:
        grade, lowest = parse_number(typed, "The grade"), min(scale.minimum, scale.fail)
        if grade is None or not lowest <= grade <= scale.cap:
            raise A4Error(f"The grade must be from {lowest:g} to {scale.cap:g}.")
        if scale.rounded(grade) != Decimal(str(grade)):
            raise A4Error(f"{typed} has more decimals than the scale's {scale.decimals}.")
        ruling = Ruling(scale.rounded(grade), reason, tuple(ledger.ownership.held.get(student, ())))
    ledger.add(RULINGS, {student: ruling})
    ledger.add(OLD_GRADES, {student: None})


def excuse(ledger: Ledger, student: str, typed: str, reason: str | None) -> str:
    """With no reason, withdraw the excusal. Returns the name of the question or exercise."""
    tasks, own = ledger.policy.tasks, dict(ledger[EXCUSALS].get(student, {}))
    names = {
        f"{q}{each.number}": each.name for each in ledger.assignment.questions for q in ("", "q")
    }
    if (name := (names | {fold(task.name): task.name for task in tasks}).get(fold(typed))) is None:
        raise A4Error(f"{typed!r} is neither a question's number nor an exercise's name.")
    if reason is not None:
        own[name] = reason
    elif own.pop(name, None) is None:
        raise A4Error(f"{student} is not excused from {name}.")
    for part in PARTS:
        asked = [task for task in tasks if task.part == part and not task.is_bonus]
        if asked and all(task.name in own or not task.points for task in asked):
            raise A4Error("Nothing would be left of that part. Use `a4-grade rule` instead.")
    ledger.add(EXCUSALS, {student: own or None})
    return name
