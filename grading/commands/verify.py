import secrets
import sys

import click


@click.command("verify")
@click.argument("name", required=False, metavar="[ASSIGNMENT or EXERCISE]")
@click.option("--secret", help="Draw the fresh inputs from this text. [default: a random one]")
def command(name: str | None, secret: str | None) -> None:
    """Prove that the checks judge the stub, the reference and every known answer rightly."""
    from itertools import groupby

    from a4kit.checks.catalogue import select
    from a4kit.material import use_material
    from a4kit.runner.worker import local_launcher
    from grading.authoring.answers import known_answers
    from grading.authoring.verify import problems_of
    from grading.course import material_here
    from grading.scoring.grader import Grader

    use_material(material_here())
    secret = secret or secrets.token_hex(4)
    sound = True
    for assignment, pairs in groupby(select(name), key=lambda pair: pair[0]):
        with local_launcher() as launcher:
            grader = Grader(assignment, secret.encode())
            for _, exercise in pairs:
                problems = list(problems_of(grader, exercise, launcher))
                right = [answer.right for answer in known_answers(assignment, exercise)]
                click.secho(
                    f"{'✗' if problems else '✓'} {assignment.name} {exercise.label}: "
                    f"{right.count(True)} right and {right.count(False)} wrong answers",
                    fg="red" if problems else "green",
                )
                for problem in problems:
                    click.echo("  " + problem.replace("\n", "\n    "))
                sound = sound and not problems
    if not sound:
        click.echo(f"To repeat this run, add --secret {secret}")
        sys.exit(1)
