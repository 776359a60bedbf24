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
    "--given",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A file or folder of further material that students had, such as slides or last year's "
    "skeleton. It is left out. May be repeated.",
)
@click.option(
    "--reference",
    is_flag=True,
    help="Look for copies of your solutions and model answers too, rather than leave them out.",
)
@click.option(
    "--top",
    default=20,
    show_default=True,
    type=click.IntRange(1),
    help="The most pairs to list. Whoever has an identical file is always listed.",
)
@click.option(
    "--output",
    default="similar.html",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
)
def command(
    name: str,
    folders: tuple[Path, ...],
    given: tuple[Path, ...],
    reference: bool,
    top: int,
    output: Path,
) -> None:
    """List the hand-ins that share most of what is rare, and show them side by side.

    A FOLDER holds earlier years: a course folder, or a subfolder or file for each hand-in.
    """
    from grading.gradebook.outputs import write_output
    from grading.opening import open_course
    from grading.similarity.evidence import Evidence
    from grading.similarity.given import answer_texts, handout_texts, reference_work, texts_under
    from grading.similarity.page import side_by_side
    from grading.similarity.ranking import Ranking
    from grading.similarity.works import class_works, earlier_works, read_reports

    course, assignment = open_course(), find_assignment(name)
    if any(course.root.is_relative_to(path.resolve()) for path in given):
        raise A4Error("--given holds the course folder, so all work would be left out. Give less.")
    if any(course.root == folder.resolve() for folder in folders):
        raise A4Error("That is this course, whose work is compared anyway. Name an earlier one.")
    handout = [text for path in given for text in texts_under(path, assignment)]
    handout += handout_texts(assignment)
    if not (works := class_works(course, assignment)):
        raise A4Error(f"There is no work for {assignment.name}. Collect it first.")
    works += [work for folder in folders for work in earlier_works(folder, assignment)]
    read_reports(works)
    if reference:
        ranking = Ranking([*works, reference_work(assignment)], handout)
    else:
        ranking = Ranking(works, handout, answer_texts(assignment))
    pairs = ranking.ranked()
    shown = (pair for rank, pair in enumerate(pairs) if rank < top or pair.identical)
    found = [Evidence(ranking, pair) for pair in shown]
    write_output(course, output, side_by_side(assignment.title, found))

    lines = []
    for rank, each in enumerate(found, start=1):
        lines.append(f"{rank:>2}. {' and '.join(w.name for w in each.pair.works)}: {each.counts}")
        lines += [f"      {quote}" for quote in each.quotes]
    if not pairs:
        lines.append("No pair shares more than chance would explain.")
    if len(pairs) > len(found):
        lines.append(f"To see all {len(pairs)} pairs, add --top {len(pairs)}.")
    if unread := [work.name for work in works if not work.has_text]:
        lines.append(f"No text could be read in the report of {listed(unread, 10)}.")
    if not reference:
        lines.append("To look for copies of your solutions and model answers, add --reference.")
    lines.append(f"Compared {len(works)} hand-ins. Wrote {output}.")
    click.echo(printable("\n".join(lines)))
