"""`a4-grade times`"""

from pathlib import Path

import click

from a4kit.assignment import find_assignment
from grading.terminal import encoding_option, printable


@click.command("times")
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@encoding_option
def command(name: str, file: Path, encoding: str | None) -> None:
    """Import extensions and times of hand-in.

    FILE is a CSV or .xlsx table with the column student_id, and extension, handed_in or both.
    An empty cell changes nothing, and `none` removes a time.
    """
    from grading.collecting.times import import_times
    from grading.opening import open_course

    course = open_course()
    click.echo(printable("\n".join(import_times(course, find_assignment(name), file, encoding))))
