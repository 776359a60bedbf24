"""`a4-grade score`"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import TYPE_CHECKING

import click

from a4kit.assignment import find_assignment
from a4kit.errors import A4Error

if TYPE_CHECKING:
    from a4kit.checks.results import SubmissionResult
    from grading.scoring.pool import ClassRules, Outcome

_SECRET = b"a4-grade score"  # outside a course; fixed, so that the same file gets the same score


@click.command("score")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--assignment", help="The course's first, unless named.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each path.")
@click.option("--unconfined", is_flag=True, help="Run the code with your own rights.")
def command(
    paths: tuple[str, ...], assignment: str | None, as_json: bool, unconfined: bool
) -> None:
    """Grade files, folders or zips, with no course needed.

    Inside a course folder its secret and limits are used, as by `nbgrader autograde`.
    """
    from grading.scoring.pool import Fault
    from grading.terminal import printable

    rules, jobs = _rules(assignment, unconfined)
    n_faults = 0
    for path, outcome in zip(paths, _in_order(paths, rules, jobs), strict=True):
        if isinstance(outcome, Fault):
            n_faults += 1
            data = {"assignment": rules.assignment, "score": None, "error": outcome.reason}
            text = f"{path}: not graded: {outcome.reason}"
        else:
            data, text = outcome.to_dict(), _describe(path, outcome)
        click.echo(json.dumps(data | {"path": path}) if as_json else printable(text))
    if n_faults:
        raise A4Error(f"{n_faults} of {len(paths)} got no score.")


def _rules(name: str | None, unconfined: bool) -> tuple["ClassRules", int | None]:
    from grading.authoring.handout.needs import unreleased_at
    from grading.course import Course, material_here
    from grading.material import use_own_material
    from grading.opening import open_course
    from grading.scoring.pool import ClassRules
    from grading.settings import load_settings

    use_own_material(material_here())
    assignment = find_assignment(name)
    unreleased = unreleased_at(assignment)
    rules = ClassRules(assignment.name, _SECRET, confine=not unconfined, unreleased=unreleased)
    if (course := Course.around()) is None:
        return rules, None
    # Only --unconfined lifts the confinement: a student's folder could pose as a course.
    settings = load_settings(open_course(course).root)
    seconds = settings.assignments[assignment.name].cpu_seconds
    return replace(rules, secret=course.secret, cpu_seconds=seconds), settings.jobs


def _in_order(paths: tuple[str, ...], rules: "ClassRules", jobs: int | None) -> Iterator["Outcome"]:
    from grading.reading.work import unzipped
    from grading.scoring.pool import Pool

    distinct = dict.fromkeys(paths)
    done: dict[Path, Outcome] = {}
    with TemporaryDirectory() as scratch, Pool(rules, len(distinct), jobs) as pool:
        places = {p: unzipped(Path(p), Path(scratch, str(n))) for n, p in enumerate(distinct)}
        outcomes = pool.grade(dict.fromkeys(places.values()))
        for path in map(places.__getitem__, paths):
            while path not in done:
                done.update([next(outcomes)])
            yield done[path]


def _describe(path: str, result: "SubmissionResult") -> str:
    if result.file is None:
        return "\n  ".join([f"{path}: missing, no code was found", *result.notes])
    lines = [f"{path}: {result.score:g} of {result.max_score:g} ({result.file})"]
    remarks = [exercise.message for exercise in result.exercises if exercise.status != "passed"]
    said = dict.fromkeys([*result.flags, *result.notes, *remarks])
    lines += [indent(remark, "  ") for remark in said]
    return "\n".join(lines)
