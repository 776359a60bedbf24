"""`a4-grade forget`"""

import os

import click

from grading.terminal import printable


@click.command("forget")
@click.argument("student")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(student: str, yes: bool) -> None:
    """Erase a student's name, number, work and history from the course, for good."""
    from grading.collecting.erasing import Eraser
    from grading.ledger.rebuild import locked
    from grading.opening import open_course

    course = open_course()
    eraser = Eraser(course, student)
    who = f"{eraser.student.name} {eraser.student.id}".strip()
    if not yes:
        click.confirm(printable(f"Erase {who}, with all their work and marks?"), abort=True)
    with locked(course, "collect", patience=0), locked(course):
        erased = eraser.run()
    lines = [f"Erased {who}. Keyed hashes stay, by which collect leaves them out."]
    for title, items in {
        "Kept, as a team's work": erased.kept,
        "Deleted, since they named the student. Write them again": map(
            os.path.relpath, erased.deleted
        ),
        "Comments to others that may name the student, and stay as they are": erased.comments,
        "These may name the student too. Delete or edit them yourself": map(
            os.path.relpath, erased.unreached
        ),
    }.items():
        if found := [f"  {item}" for item in items]:
            lines += ["", f"{title}:", *found]
    lines += [
        "",
        "Out of reach: backups, files outside this folder, the platform, the git host, nbgrader's "
        "exchange, and text inside other people's PDFs.",
    ]
    click.echo(printable("\n".join(lines)))
