"""`a4-grade overview`"""

from pathlib import Path

import click

from a4kit.assignment import find_assignment


@click.command("overview")
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The HTML file to write.",
)
def command(name: str, output: Path) -> None:
    """Write a page on the whole class: grades, scores, mistakes and missed rubric items."""
    from grading.ledger.rebuild import load_standings
    from grading.opening import open_course
    from grading.publishing.overview import write_overview
    from grading.terminal import printable

    write_overview(load_standings(open_course(), find_assignment(name)), output)
    click.echo(printable(f"Wrote {output}."))
