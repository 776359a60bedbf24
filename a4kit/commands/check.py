import os
import sys
from pathlib import Path

import click

_COLOURS = {"passed": "green", "failed": "red", "waiting": "yellow", "note": "blue"}


@click.command("check")
@click.argument("name", required=False, metavar="[ASSIGNMENT or EXERCISE]")
@click.option(
    "--ci",
    is_flag=True,
    help="Let assignments that are not started pass, and write GitHub's job summary.",
)
def command(name: str | None, ci: bool) -> None:
    """Check your work: all of it, an assignment, or one exercise by its function's name."""
    from a4kit.checks.local import check
    from a4kit.checks.summary import job_summary

    report = check(name)
    for kind, text, _ in report.paragraphs():
        headline, newline, details = text.partition("\n")
        click.echo(click.style(headline, fg=_COLOURS.get(kind), bold=True) + newline + details)
    if ci and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(job_summary(report))
    counted = [section for section in report.sections if section.started or not ci]
    sys.exit(0 if all(section.passed for section in counted) else 1)
