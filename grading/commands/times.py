"""`a4-grade times`"""

from pathlib import Path

import click

from a4kit.assignment import find_assignment
from grading.terminal import encoding_option, printable


@click.command("times")
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--resit", is_flag=True, help="The times are for the resit.")
@encoding_option
def command(name: str, file: Path, resit: bool, encoding: str | None) -> None:
    """Import extensions and times of hand-in.

    FILE is a CSV or .xlsx table with the column student_id, and extension, handed_in or both.
    An empty cell changes nothing, and `none` removes a time.
    """
    from grading.collecting.times import import_times
    from grading.ledger.rebuild import open_ledger
    from grading.ledger.wording import word_hold
    from grading.opening import open_course

    with open_ledger(open_course(), find_assignment(name)) as ledger:
        said = import_times(ledger, file, encoding, resit)
    for each in ledger.standings.students:
        holds = (hold for hold in each.story.holds if hold.cause == "whose time")
        said += (
            f"{each.student.id}: {word_hold(h, each.student.id, each.policy)[1]}" for h in holds
        )
    click.echo(printable("\n".join(said)))
