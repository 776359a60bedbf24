"""`a4-grade collect`"""

import sys
from typing import TYPE_CHECKING

import click

from a4kit.assignment import find_assignment
from a4kit.errors import A4Error
from grading.terminal import encoding_option

if TYPE_CHECKING:
    from rich.console import Console

    from grading.collecting.matching import Unmatched
    from grading.collecting.run import Collection


@click.command("collect")
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--assign", metavar="CASE=STUDENT", multiple=True, help="Say whose work a case is.")
@click.option("--dismiss", metavar="CASE", multiple=True, help="Close a case and do nothing.")
@click.option(
    "--accept", metavar="STUDENT", multiple=True, help="Count work that followed feedback."
)
@click.option(
    "--on-time",
    metavar="STUDENT",
    multiple=True,
    help="Count their work that has no time of hand-in as on time. Takes `all` too.",
)
@click.option(
    "--update-teams", is_flag=True, help="Take the roster's teams, although grades went out."
)
@encoding_option
@click.option("--no-git", is_flag=True, help="Skip the repositories that the roster names.")
@click.option("--all", "everyone", is_flag=True, help="List every student, with commit and clock.")
def command(
    name: str,
    sources: tuple[str, ...],
    assign: tuple[str, ...],
    dismiss: tuple[str, ...],
    accept: tuple[str, ...],
    on_time: tuple[str, ...],
    update_teams: bool,
    encoding: str | None,
    no_git: bool,
    everyone: bool,
) -> None:
    """Bring code and reports into submitted/. Safe to run again.

    A SOURCE is a download from Brightspace, Canvas or Moodle, a folder with a subfolder for each
    student, a git repository, or a pattern such as 'git@host:course/a4-{handle}.git'. The
    repositories that the roster names are collected too.
    """
    from rich.console import Console

    from grading.collecting.run import open_collection
    from grading.collecting.summary import print_summary, say
    from grading.opening import open_course

    course, assignment, console = open_course(), find_assignment(name), Console()
    only_settling = bool(assign or dismiss or accept or on_time or update_teams) and not sources

    with open_collection(course, assignment) as collection:
        if update_teams:
            collection.update_teams()
        for remark in collection.gather(sources, not (no_git or only_settling), encoding):
            say(console, remark)
        for case, students in _by_case(assign).items():
            say(console, f"{case} goes to {' and '.join(collection.assign(case, *students))}.")
        for student in accept:
            collection.accept(student)
        for student in on_time:
            collection.vouch(student)
        if dismiss:
            collection.dismiss(*dismiss)
        outcome = collection.publish()
        if outcome.unmatched and sys.stdin.isatty() and sys.stdout.isatty():
            for work in outcome.unmatched:
                _ask(console, collection, work)
            changed, outcome = outcome.changed, collection.publish()
            outcome.changed = sorted({*changed, *outcome.changed})
    print_summary(console, course, assignment, outcome, everyone)


def _by_case(decisions: tuple[str, ...]) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for decision in decisions:
        case, _, student = decision.rpartition("=")
        if not case:
            raise A4Error(f"--assign takes CASE=STUDENT, not {decision!r}.")
        owners.setdefault(case, []).append(student)
    return owners


def _ask(console: "Console", collection: "Collection", work: "Unmatched") -> None:
    from grading.collecting.summary import describe, say

    case = work.sender.ticket
    say(console, f"\n{case}  {describe(work)}")
    choices = dict(zip("abcdefgh", work.candidates, strict=False))
    for letter, student in choices.items():
        say(console, f"  {letter}) {student.id}  {student.name}  {student.email}")
    question = f"Whose is it? {'A letter, a' if choices else 'A'} student id, or Enter for later"
    while answer := click.prompt(question, default="", show_default=False).strip():
        try:
            collection.assign(case, choices[answer].id if answer in choices else answer)
            return
        except A4Error as error:
            say(console, error.message, "red")
