"""`a4-grade collect`"""

import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from a4kit.assignment import find_assignment
from a4kit.errors import A4Error
from grading.terminal import encoding_option

if TYPE_CHECKING:
    from rich.console import Console

    from grading.ledger.ledger import Ledger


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
@click.option("--count", metavar="UPLOAD", multiple=True, help="Say which of rival uploads counts.")
@click.option("--item", metavar="NAME", help="The assignment's name in Canvas's report.")
@click.option(
    "--update-teams", is_flag=True, help="Take the roster's teams, in place of the old ones."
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
    count: tuple[str, ...],
    item: str | None,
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

    from grading.collecting import settling
    from grading.collecting.matching import match_uploads
    from grading.collecting.run import collect, read_sources
    from grading.collecting.summary import print_summary, say
    from grading.gradebook.kinds import TEAMS
    from grading.ledger.intake import follow_teams
    from grading.ledger.rebuild import locked
    from grading.opening import open_course

    course, assignment, console = open_course(), find_assignment(name), Console()
    only_settling = any((assign, dismiss, accept, on_time, count, update_teams)) and not sources

    def decide(ledger: "Ledger") -> None:
        if update_teams:
            follow_teams(ledger, is_forced=True)
            match_uploads(ledger)
        if ledger.are_teams_fixed and ledger.new_teams != ledger[TEAMS]:
            harvest.remarks.append(
                "The teams have changed since grades went out, and the old ones still count. "
                f"To take the new ones: a4-grade collect {ledger.name} --update-teams"
            )
        for case, students in _by_case(assign).items():
            owners = settling.assign(ledger, case, students)
            harvest.remarks.append(f"{case} goes to {' and '.join(owners)}.")
        for student in accept:
            settling.accept(ledger, student)
        for student in on_time:
            settling.vouch(ledger, student)
        if count:
            settling.count(ledger, count)
        if dismiss:
            settling.dismiss(ledger, dismiss)

    with locked(course, "collect", patience=0):
        harvest = read_sources(
            course, assignment, sources, not (no_git or only_settling), encoding, item
        )
        ledger = collect(course, assignment, harvest, decide)
        for remark in harvest.remarks:
            say(console, remark)
        if sys.stdin.isatty() and sys.stdout.isatty():
            ledger = _ask(console, ledger)
    print_summary(console, ledger, everyone)


def _by_case(decisions: tuple[str, ...]) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for decision in decisions:
        case, _, student = decision.rpartition("=")
        if not case:
            raise A4Error(f"--assign takes CASE=STUDENT, not {decision!r}.")
        owners.setdefault(case, []).append(student)
    return owners


def _ask(console: "Console", ledger: "Ledger") -> "Ledger":
    """Returns the ledger as it is after the answers."""
    from grading.collecting.run import Harvest, collect
    from grading.collecting.settling import assign
    from grading.collecting.summary import say, unmatched

    known, changed = ledger.students.known, set(ledger.standings.changed)
    for case, (text, candidates) in unmatched(ledger).items():
        say(console, f"\n{case}  {text}")
        choices = dict(zip("abcdefgh", filter(known.get, candidates), strict=False))
        for letter, id_ in choices.items():
            say(console, f"  {letter}) {id_}  {known[id_].name}  {known[id_].email}")
        question = (
            f"Whose is it? {'A letter, a' if choices else 'A'} student id, or Enter for later"
        )
        while answer := click.prompt(question, default="", show_default=False).strip():
            try:
                decide = partial(assign, which=case, typed=[choices.get(answer, answer)])
                ledger = collect(ledger.course, ledger.assignment, Harvest(), decide)
                changed.update(ledger.standings.changed)
                break
            except A4Error as error:
                say(console, error.message, "red")
    ledger.standings.changed = sorted(changed)
    return ledger
