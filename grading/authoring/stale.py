"""Whether the generated files in a copy of the course are those of today's sources."""

import json
from typing import Any

from a4kit.assignment import Assignment
from a4kit.checks.records import public_cases, record_path
from a4kit.checks.trial import judge_result
from a4kit.errors import A4Error
from a4kit.exercise import Exercise, Mismatch
from a4kit.material import material_root
from grading.authoring.files import read_file
from grading.authoring.generated import generated_files, records_on_disk, relative
from grading.scoring.cases import reference, solve


def require_built(assignment: Assignment) -> None:
    fresh = generated_files(assignment)
    exercises = {relative(record_path(exercise)): exercise for exercise in assignment.exercises}
    for name in sorted({*fresh, *records_on_disk(assignment)}):
        path = material_root() / name
        old, new = read_file(path) if path.is_file() else b"", fresh.get(name, b"")
        if old != new and not (name in exercises and _holds(assignment, exercises[name], old, new)):
            raise A4Error(f"{name} is out of date: run `a4-grade build`.")


def _holds(assignment: Assignment, exercise: Exercise, old: bytes, new: bytes) -> bool:
    """Another processor gives other last digits or signs, so the judge compares the numbers."""
    try:
        if _outline(json.loads(old)) != _outline(json.loads(new)):
            return False
        for check in (each for each in exercise.checks if not each.is_private):
            for case in public_cases(exercise, check).values():
                result = solve(reference(assignment), check, case.arguments)
                judge_result(exercise, check, case, result)
    except (Mismatch, ValueError, KeyError, A4Error):
        return False
    return True


def _outline(record: dict[str, Any]) -> tuple[list[str], list[str]]:
    return list(record["expected"]), [mistake for mistake, _ in record["symptoms"]]
