"""What a saved notebook says about the public checks that passed in it.

Each check's output has a comment in its HTML, which every front end saves with the rest. It is the
student's word, so it can hold a grade and never earn a point.
"""

import platform
import re
from contextlib import suppress
from functools import cache
from importlib import metadata
from itertools import islice

import numpy as np

from a4kit.assignment import Assignment, find_assignment
from a4kit.basics.files import digest
from a4kit.checks.compare import same_arrays
from a4kit.checks.records import public_cases, sketch
from a4kit.checks.results import Passes
from a4kit.checks.trial import CasesOf, Trial
from a4kit.exercise import Exercise, passed_on
from a4kit.runner.submission.program import Program

MAX_RECORDS = 500

_RECORD = re.compile(
    rb"a4-passed (\d{1,4}) code=(\w{8}) checks=([\w,]{1,2000}) versions=([\w.,:+-]{1,1000})"
)


def check_ids(exercise: Exercise, cases_of: CasesOf) -> dict[int, str]:
    """A name for each public check that counts, by position. New cases give it a new one.

    It must be the same on every machine. So it has an expected result in it only where no other
    result is right, which a course's own judge leaves open.
    """
    checks = [check for check in exercise.checks if not (check.optional or check.is_private)]
    ids = {}
    for check in checks:
        cases = cases_of(exercise, check).values()
        values = [value for case in cases for value in passed_on(case.arguments).values()]
        if (check.judge or exercise.judge) in (None, same_arrays):
            values += [value for case in cases for value in case.expected.values()]
        place = [each for each in checks if each.shares_calls(check)].index(check)
        how = check.function, check.name, place, check.results, check.tolerance, check.margin
        ids[exercise.checks.index(check)] = _short(
            f"{how} {check.usage.calls} {[*map(_outline, values)]}"
        )
    return ids


def _outline(value: object) -> str:
    """Too coarse for a sign or a rounding error to show."""
    try:
        numbers = np.abs(np.asarray(value, dtype=complex))
    except (TypeError, ValueError, OverflowError):
        return value if isinstance(value, str) else ""
    [[size, magnitude, _]] = sketch(numbers, several=False)
    return f"{size} {round(magnitude, 6):.4g}"


def record_of(trial: Trial, program: Program) -> str:
    """For an output's HTML. Only the one notebook is handed in with the code that it checked."""
    if not program.is_from_cells:
        return ""
    exercise = trial.exercise
    known = check_ids(exercise, public_cases).items()
    ids = [id_ for position, id_ in known if exercise.checks[position] in trial.passed]
    found = ",".join(f"{name}:{each}" for name, each in _versions(exercise.assignment).items())
    details = f"code={code_of(exercise, program)} checks={','.join(ids)} versions={found}"
    return f"<!-- a4-passed {exercise.number} {details} -->" if ids else ""


def saved_passes(notebook: bytes, program: Program, assignment: Assignment) -> Passes:
    """`program` is the code that is graded."""
    codes = {str(each.number): code_of(each, program) for each in assignment.exercises}
    found: dict[str, set[str]] = {}
    for record in islice(_RECORD.finditer(notebook), MAX_RECORDS):
        number, code, ids, versions = (part.decode() for part in record.groups())
        cell = "the cell as it was handed in" if codes.get(number) == code else "other code"
        how = f"{cell}, on {_other_versions(versions, assignment) or 'the same versions'}"
        found.setdefault(how, set()).update(ids.split(","))
    return tuple((how, tuple(sorted(ids))) for how, ids in sorted(found.items()))


def code_of(exercise: Exercise, program: Program) -> str:
    """A digest of the cells that define its functions."""
    return _short("".join(map(program.cell_of, exercise.functions)))


def _other_versions(recorded: str, assignment: Assignment) -> str:
    theirs = dict(re.findall(r"([\w.-]+):([\w.+]{1,30})", recorded))
    differing = (
        f"{name} {theirs[name]} (here {ours})"
        for name, ours in _versions(assignment.name).items()
        if theirs.get(name, ours) != ours
    )
    return ", ".join(differing)


@cache
def _versions(assignment: str) -> dict[str, str]:
    required = (library.requirements[0] for library in find_assignment(assignment).libraries)
    found = {"Python": ".".join(platform.python_version_tuple()[:2])}
    for name in ("numpy", *(re.split(r"[^\w.-]", each)[0] for each in required)):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def _short(text: str) -> str:
    return digest(text.encode(errors="replace"))[:8]
