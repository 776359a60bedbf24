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
    from grading.opening import open_course
    from grading.publishing.deciding import excuse
    from grading.publishing.grades import load_standings

    course, assignment = open_course(), find_assignment(name)
    standings = load_standings(course, assignment)
    before = standings.of(student)
    id_ = before.student.id
    item = excuse(standings, id_, question, None if undo else reason)
    after = load_standings(course, assignment).of(id_)
    said = f"{id_} is {'no longer ' * undo}excused from {item}"
    click.echo(printable(f"{said}: {before.outcome} -> {after.outcome}"))
