"""`a4-grade rule`"""

import click

from a4kit.assignment import find_assignment
from grading.terminal import printable


@click.command("rule")
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("student")
@click.argument("grade", required=False)
@click.option("--reason", default="", help="Kept with the ruling. The student is not shown it.")
@click.option("--undo", is_flag=True, help="Withdraw the ruling.")
def command(name: str, student: str, grade: str | None, reason: str, undo: bool) -> None:
    """Set a final grade, as an exam board may. The marks stay as they are."""
    from grading.opening import open_course
    from grading.publishing.deciding import rule
    from grading.publishing.grades import load_standings

    if undo == (grade is not None) or not (undo or reason.strip()):
        raise click.UsageError("Give a GRADE and a --reason, or else --undo.")
    course, assignment = open_course(), find_assignment(name)
    standings = load_standings(course, assignment)
    before = standings.of(student)
    rule(standings, before, grade, reason)
    after = load_standings(course, assignment).of(before.student.id)
    click.echo(printable(f"{before.student.id}: {before.outcome} -> {after.outcome}"))
