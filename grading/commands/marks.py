"""`a4-grade marks`"""

from pathlib import Path

import click

from a4kit.assignment import find_assignment
from a4kit.errors import A4Error
from grading.terminal import encoding_option, printable


@click.command("marks")
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a sheet to mark in, as .xlsx or .csv.",
)
@click.option(
    "--question",
    "numbers",
    type=int,
    multiple=True,
    help="Put only this question in the sheet. Can be repeated.",
)
@click.option(
    "--import",
    "sheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take the marks and comments from a sheet.",
)
@encoding_option
def command(
    name: str,
    output: Path | None,
    numbers: tuple[int, ...],
    sheet: Path | None,
    encoding: str | None,
) -> None:
    """Send the marks out to a spreadsheet, or bring them back.

    A mark that someone else changed meanwhile is reported, and never overwritten.
    """
    from grading.marking.merge import merge_sheet
    from grading.marking.sheet import write_sheet
    from grading.opening import open_course

    course, assignment = open_course(), find_assignment(name)
    if not assignment.questions:
        raise A4Error(f"{assignment.name} has no report, so there is nothing to mark.")
    if output and not sheet:
        n_rows = write_sheet(course, assignment, output, numbers)
        click.echo(printable(f"Wrote {output}, with a row for each of {n_rows} reports."))
    elif sheet and not output and not numbers:
        merged = merge_sheet(course, assignment, sheet, encoding)
        for remark in merged.remarks:
            click.echo(printable(remark))
        said = f"Imported {merged.scores} marks and {merged.comments} comments."
        click.echo(printable("\n  ".join([said, *merged.conflicts])))
        if merged.conflicts:
            raise A4Error(
                f"The {len(merged.conflicts)} above were not imported. "
                "Settle them on the marking page, or in a new sheet."
            )
    else:
        raise click.UsageError("Give either --output FILE, or --import FILE with no other option.")
