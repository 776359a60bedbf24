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
    from grading.ledger.rebuild import open_ledger
    from grading.opening import open_course
    from grading.publishing.deciding import rule
    from grading.publishing.story import uploads

    if undo == (grade is not None) or not (undo or reason.strip()):
        raise click.UsageError("Give a GRADE and a --reason, or else --undo.")
    with open_ledger(open_course(), find_assignment(name)) as ledger:
        before = ledger.standings.of(student)
        rule(ledger, before.student.id, grade, reason)
    after = ledger.standings.of(before.student.id)
    lines = [f"{before.student.id}: {before.outcome} -> {after.outcome}"]
    if not undo:
        covered = [f"  {line}" for line in uploads(after)] or ["  Nothing."]
        lines += ["It is for this work. Later work that could beat it holds the grade.", *covered]
    click.echo(printable("\n".join(lines)))
