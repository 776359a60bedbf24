"""Grade one submission on Gradescope. The autograder zip runs this in its own folder."""

import json
from pathlib import Path
from typing import Any

import click

from a4kit.assignment import Assignment, find_assignment
from a4kit.checks.results import ExerciseResult, SubmissionResult
from a4kit.exercise import Case, Check, Exercise
from a4kit.material import use_material
from a4kit.runner.worker import Limits
from grading.files import write_atomically
from grading.material import BUNDLED
from grading.scoring.grader import Grader
from grading.scoring.isolation import grading_launcher
from grading.scoring.unreleased import closed_paths
from grading.terminal import printable

SECRET_FILE = "secret.txt"
UNRELEASED_FILE = "unreleased.json"

_OPENING = (
    "These results are for the public cases, and carry no points. Your score also depends on fresh "
    "inputs of the same kind, and on any private checks. It is shown once the grades are "
    "published."
)


class _PublicGrader(Grader):
    """Runs no secret case, so that nothing which it says can depend on one."""

    with_private = False

    def for_code_in(self, path: Path) -> Grader:
        return self

    def secret_cases(self, exercise: Exercise, check: Check) -> dict[str, Case]:
        return {}


@click.command()
@click.argument("name")
@click.argument("cpu_seconds", type=float)
@click.argument("submission", type=click.Path(exists=True, path_type=Path))
@click.argument("results", type=click.Path(path_type=Path))
def main(name: str, cpu_seconds: float, submission: Path, results: Path) -> None:
    use_material(BUNDLED)
    assignment, secret = find_assignment(name), (BUNDLED / SECRET_FILE).read_bytes()
    unreleased = tuple(json.loads((BUNDLED / UNRELEASED_FILE).read_bytes()))
    limits = Limits(cpu_seconds, cpu_seconds)
    with grading_launcher(assignment, hidden=[submission, *closed_paths(unreleased)]) as launcher:
        public, full = (
            kind(assignment, secret, limits, unreleased).grade(submission, launcher)
            for kind in (_PublicGrader, Grader)
        )
    for flag in full.flags:
        click.echo(printable(f"Look at this submission: {flag}"))
    write_atomically(results, json.dumps(_results(assignment, public, full), indent=1).encode())


def _results(
    assignment: Assignment, public: SubmissionResult, full: SubmissionResult
) -> dict[str, Any]:
    """Gradescope adds up the tests' scores, and hides the total while any test is hidden."""
    shown = [
        _test(f"{exercise.label}, public cases", result, "visible") | {"score": 0, "max_score": 0}
        for exercise, result in zip(assignment.exercises, public.exercises, strict=True)
    ]
    graded = [
        _test(exercise.label, result, "after_published")
        for exercise, result in zip(assignment.exercises, full.exercises, strict=True)
    ]
    return {
        "output": printable("\n".join([_OPENING, *public.notes])),
        "output_format": "text",  # the default is HTML, and notes quote the student
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": graded + shown,
    }


def _test(name: str, result: ExerciseResult, visibility: str) -> dict[str, Any]:
    return {
        "name": name,
        "score": result.score,
        "max_score": result.max_score,
        "status": "passed" if result.status == "passed" else "failed",
        "output": printable(result.message),
        "visibility": visibility,
    }


if __name__ == "__main__":
    main()
