"""`a4-grade feedback`"""

from pathlib import Path

import click

from a4kit.assignment import find_assignment


@click.command("feedback")
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--format",
    "platform",
    type=click.Choice(["plain", "brightspace", "canvas", "moodle"], case_sensitive=False),
    help="By default, the platform that the work was downloaded from.",
)
@click.option(
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The zip file to write.",
)
def command(name: str, platform: str | None, output: Path) -> None:
    """Zip a feedback page for each student with a final grade, ready to upload."""
    from grading.ledger.rebuild import load_standings, locked
    from grading.opening import open_course
    from grading.publishing.archive import write_archive
    from grading.terminal import grouped, printable

    course = open_course()
    with locked(course):
        standings = load_standings(course, find_assignment(name))
        n_pages, left_out = write_archive(standings, output, platform)
    lines = [f"Wrote {output}, with {n_pages} pages."]
    if left_out:
        lines += ["", "Left out:", *grouped(left_out.items())]
    click.echo(printable("\n".join(lines)))
