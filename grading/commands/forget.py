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
    from grading.collecting.run import collect_lock
    from grading.opening import open_course

    course = open_course()
    with collect_lock(course):
        eraser = Eraser(course, student)
        who = f"{eraser.student.name} {eraser.student.id}".strip()
        if not yes:
            click.confirm(printable(f"Erase {who}, with all their work and marks?"), abort=True)
        erased = eraser.run()
    lines = [f"Erased {who}. Keyed hashes stay, by which collect leaves them out."]
    for title, items in {
        "Kept, as a team's work. Run `nbgrader autograde` for it": erased.kept,
        "Deleted, since they named the student. Write them again": map(
            os.path.relpath, erased.deleted
        ),
        "These still name the student. Delete or edit them yourself": map(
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
