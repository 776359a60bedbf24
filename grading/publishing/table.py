"""The grades as a plain CSV file."""

from pathlib import Path

from grading.gradebook.outputs import write_output
from grading.ledger.standings import Standings
from grading.tables import csv_bytes


def write_table(standings: Standings, path: Path) -> None:
    assignment = standings.assignment
    items = [exercise.name for exercise in assignment.exercises]
    items += [question.name for question in assignment.questions]
    header = [
        *("student_id", "name", "code_score", "code_max", "report_score", "report_max"),
        *("days_late", "late_penalty", "grade", "status", *items, "notes"),
    ]
    rows = [
        [
            each.student.id,
            each.student.name,
            *map(_number, (each.code_score, each.code_max)),
            *map(_number, (each.report_score, each.report_max)),
            *map(_number, (each.lead.days, each.penalty)),
            each.grade,
            each.status,
            *("excused" if item in each.excused else _number(each.scores[item]) for item in items),
            " ".join(each.notes),
        ]
        for each in standings.students
    ]
    write_output(standings.course, path, csv_bytes([header, *rows]))


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:g}"
