"""`a4-grade similar`"""

from pathlib import Path

import click

from a4kit.assignment import find_assignment
from a4kit.errors import A4Error
from grading.terminal import listed, printable


@click.command("similar")
@click.argument("name", metavar="ASSIGNMENT")
@click.argument(
    "folders",
    metavar="[FOLDER]...",
    nargs=-1,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--top",
    default=20,
    type=click.IntRange(1),
    help="How many pairs. Strong ones are always listed.",
)
@click.option(
    "--output",
    default="similar.html",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
)
def command(name: str, folders: tuple[Path, ...], top: int, output: Path) -> None:
    """Rank the hand-ins that share most of what is rare, and show them side by side.

    A FOLDER holds earlier years: a course folder, or a subfolder or file for each hand-in.
    """
    from grading.gradebook.outputs import write_output
    from grading.opening import open_course
    from grading.similarity.page import side_by_side
    from grading.similarity.ranking import Comparison
    from grading.similarity.works import class_works, course_works, earlier_works, read_reports

    course, assignment = open_course(), find_assignment(name)
    if not (works := class_works(course, assignment)):
        raise A4Error(f"There is no work for {assignment.name}. Collect it first.")
    works += [work for folder in folders for work in earlier_works(folder, assignment)]
    unread, (handout, reference) = read_reports(works), course_works(assignment)
    comparison = Comparison([*works, reference], handout)
    pairs = comparison.ranked(top)
    write_output(course, output, side_by_side(assignment.title, comparison, pairs))

    lines = []
    for pair in pairs:
        who = " and ".join(work.name for work in pair.works)
        signs = ", ".join(kind for kind, share in pair.shares.items() if share >= pair.score / 3)
        lines.append(
            f"{pair.score:.2f}  {'strong' if pair.is_strong else 'weak  '}  {who}: {signs}"
        )
    if unread:
        lines.append(f"No text could be read in the report of {listed(unread, 10)}.")
    strong = sum(pair.is_strong for pair in pairs)
    lines.append(f"Compared {len(works)} hand-ins. Strong pairs: {strong}. Wrote {output}.")
    click.echo(printable("\n".join(lines)))
