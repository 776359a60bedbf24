"""`a4-grade explain`"""

import click

from a4kit.assignment import find_assignment
from grading.terminal import printable


@click.command("explain")
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("student")
@click.option("--replay", metavar="CASE", help="Run the code again, and show this case in full.")
def command(name: str, student: str, replay: str | None) -> None:
    """Tell the whole story of one grade. It shows secret cases, so it is for you alone."""
    from grading.ledger.rebuild import load_standings
    from grading.opening import open_course
    from grading.publishing.story import cases, story

    standings = load_standings(open_course(), find_assignment(name))
    standing = standings.of(student)
    for text in cases(standings, standing, replay) if replay else story(standings, standing):
        click.echo(printable(text))
