import secrets
import sys
from itertools import groupby

import click

from a4kit.assignment import Assignment, assignments
from a4kit.exercise import Exercise


@click.command("verify")
@click.argument("name", required=False, metavar="[ASSIGNMENT or EXERCISE]")
@click.option("--secret", help="Draw the fresh inputs from this text. [default: a random one]")
def command(name: str | None, secret: str | None) -> None:
    """Prove that the stub, the reference and every known answer are judged rightly.

    They go the way of a real class, in a scratch folder: handout, `a4 check`, collect, autograde.
    """
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from a4kit.checks.catalogue import select
    from grading.authoring.build import use_material_here
    from grading.authoring.libraries import require_declared
    from grading.authoring.rehearsal import Rehearsal
    from grading.authoring.stale import require_built
    from grading.authoring.verify import problems_of
    from grading.scoring.isolation import can_confine

    use_material_here()
    chosen = select(name)
    for assignment in assignments().values():
        require_built(assignment)
    require_declared()
    if not can_confine():
        click.echo("This system cannot confine code, so this run grades without confinement.")

    secret = secret or secrets.token_hex(4)
    sound = True
    with TemporaryDirectory() as folder:
        rehearsal = Rehearsal(Path(folder), secret.encode())
        for assignment, pairs in groupby(chosen, key=lambda pair: pair[0]):
            exercises = [exercise for _, exercise in pairs]
            problems = problems_of(assignment, exercises, rehearsal, secret.encode())
            for exercise in exercises:
                _show(assignment, exercise, problems[exercise.name])
            sound = sound and not any(problems.values())
    if not sound:
        click.echo(f"To repeat this run, add --secret {secret}")
        sys.exit(1)


def _show(assignment: Assignment, exercise: Exercise, problems: list[str]) -> None:
    from grading.authoring.answers import known_answers
    from grading.authoring.verify import can_be_memorised

    right = [answer.right for answer in known_answers(assignment, exercise)]
    click.secho(
        f"{'✗' if problems else '✓'} {assignment.name} {exercise.label}: "
        f"{right.count(True)} right and {right.count(False)} wrong answers",
        fg="red" if problems else "green",
    )
    if can_be_memorised(exercise):
        click.echo("  Students see all its cases. A random or a private one would stop memorising.")
    for problem in problems:
        click.echo("  " + problem.replace("\n", "\n    "))
