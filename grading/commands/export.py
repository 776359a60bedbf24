"""`a4-grade export`"""

from pathlib import Path

import click

from a4kit.assignment import find_assignment
from grading.terminal import encoding_option, printable


@click.command("export")
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "brightspace", "canvas", "moodle"], case_sensitive=False),
    default="csv",
    show_default=True,
)
@click.option(
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The CSV file to write.",
)
@click.option(
    "--gradebook",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own export from the platform, to fill in. Without it, the roster is used.",
)
@click.option("--column", help="The grade item to fill in, if its name does not tell.")
@click.option(
    "--out-of",
    metavar="POINTS",
    type=click.FloatRange(0, 10**6, min_open=True),
    help="That item's maximum, if --gradebook does not give it.",
)
@encoding_option
def command(
    name: str,
    form: str,
    output: Path,
    gradebook: Path | None,
    column: str | None,
    out_of: float | None,
    encoding: str | None,
) -> None:
    """Write the grades, and list who has none yet.

    Weights, deadlines and the late rule are read from course.toml each time.
    """
    from grading.ledger.rebuild import load_standings, locked
    from grading.opening import open_course
    from grading.publishing.platforms import write_gradebook
    from grading.publishing.summary import record_export, summary
    from grading.publishing.table import write_table

    if form == "csv" and (gradebook or column):
        raise click.UsageError("--gradebook and --column need the --format of a platform.")
    if out_of and not gradebook:
        raise click.UsageError("--out-of is for an item in your --gradebook.")
    if output.suffix.lower() in (".xlsx", ".xls"):
        raise click.UsageError("The grades are written as CSV. Let --output end in .csv.")
    if gradebook and output.exists() and output.samefile(gradebook):
        raise click.UsageError("--output would replace your --gradebook. Choose another name.")
    course, remarks = open_course(), []
    with locked(course):
        standings = load_standings(course, find_assignment(name))
        if form == "csv":
            write_table(standings, output)
        else:
            remarks = write_gradebook(standings, form, output, gradebook, column, encoding, out_of)
        lines = [*summary(standings), *record_export(standings), "", f"Wrote {output}."]
    click.echo(printable("\n".join([*lines, *remarks])))
