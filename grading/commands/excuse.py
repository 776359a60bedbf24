"""`a4-grade excuse`"""

import click

from a4kit.assignment import find_assignment
from grading.terminal import printable


@click.command("excuse")
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("student")
@click.argument("question")
@click.option("--reason", default="", help="Kept with the decision. The student is not shown it.")
@click.option("--undo", is_flag=True, help="Let the question count again.")
def command(name: str, student: str, question: str, reason: str, undo: bool) -> None:
    """Leave a question out of one student's points, and out of their maximum.

    QUESTION is a question's number, or an exercise's name.
    """
    from grading.ledger.rebuild import open_ledger
    from grading.opening import open_course
    from grading.publishing.deciding import excuse

    with open_ledger(open_course(), find_assignment(name)) as ledger:
        before = ledger.standings.of(student)
        id_ = before.student.id
        task = excuse(ledger, id_, question, None if undo else reason)
    said = f"{id_} is no longer excused" if undo else f"{id_} is excused"
    click.echo(
        printable(f"{said} from {task}: {before.outcome} -> {ledger.standings.of(id_).outcome}")
    )
