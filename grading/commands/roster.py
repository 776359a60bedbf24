"""`a4-grade roster`"""

from pathlib import Path

import click

from grading.terminal import encoding_option, listed


@click.command("roster")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--id-column", metavar="HEADING", help="The column that holds the student numbers.")
@encoding_option
def command(file: Path | None, id_column: str | None, encoding: str | None) -> None:
    """Import or update the class list. Without FILE, print it as CSV.

    FILE is an export from Brightspace, Canvas or Moodle, or any CSV or .xlsx list.
    """
    from rich.console import Console

    from grading.collecting.roster import import_roster
    from grading.collecting.summary import say
    from grading.gradebook.database import connect
    from grading.gradebook.students import load_class
    from grading.ledger.owners import Ownership, roster_teams
    from grading.opening import open_course
    from grading.tables import csv_bytes

    course, console = open_course(), Console()
    if file is None:
        with connect(course) as db:
            roster = load_class(db).roster.values()
        details = ["first_name", "last_name", "email", "username", "handle", "repository"]
        details += ["team"] if any(student.team for student in roster) else []
        rows = [[student.id, *(getattr(student, d) for d in details)] for student in roster]
        click.echo(csv_bytes([["student_id", *details], *rows]), nl=False)
        return

    changes = import_roster(course, file, id_column, encoding)
    read = (f"{heading!r} as {name.replace('_', ' ')}" for name, heading in changes.columns.items())
    say(console, f"Read {', '.join(read)}.")
    if changes.unread:
        say(console, f"Not read: {', '.join(map(repr, dict.fromkeys(changes.unread)))}.")
    for team, members in sorted(Ownership({}, roster_teams(changes.roster)).members.items()):
        say(console, f"Team {team}: {', '.join(members)}")
    for remark in changes.remarks:
        say(console, remark)
    for row in changes.skipped:
        say(console, f"No student in {row}")
    if changes.updated:
        say(console, f"Updated: {listed((s.id for s in changes.updated), 10)}.")
    if changes.absent:
        say(console, f"Not in this file, and kept: {listed((s.id for s in changes.absent), 10)}.")
    counts = f"{len(changes.added)} added, {len(changes.updated)} updated"
    say(console, f"The roster has {len(changes.roster)} students: {counts}.", "bold")
