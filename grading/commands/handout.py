"""`a4-grade handout`"""

from pathlib import Path

import click


@click.command("handout")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--url",
    help="Where you will publish the handout, so that `a4 update` finds corrections by itself. "
    "Later builds remember it.",
)
@click.option(
    "--release",
    metavar="ASSIGNMENT",
    multiple=True,
    help="Add this assignment to the handout. May be repeated. Without it, a new handout gets all "
    "assignments, and an existing one gains none.",
)
def command(folder: Path, url: str | None, release: tuple[str, ...]) -> None:
    """Write the students' git repository, or commit a correction onto it.

    It has a history of its own, and holds no solution, model answer or private check.
    """
    from rich.console import Console

    from a4kit.assignment import find_assignment
    from grading.authoring.build import use_material_here
    from grading.authoring.handout import write_handout
    from grading.authoring.handout.needs import left_out

    use_material_here()
    written = write_handout(folder, url, [find_assignment(name) for name in release])
    if written.is_new:
        lines = [f"The handout is in {folder}. Push it to where your students can clone it."]
    elif written.changed:
        lines = [
            f"Committed {'a release' if written.released else 'a correction'} in {folder}:",
            *(f"  {name}" for name in written.changed),
            "Push it, and ask your students to run `a4 update`.",
        ]
    else:
        lines = [f"The handout in {folder} is up to date."]
    if written.released:
        lines.append(f"Released: {', '.join(written.released)}.")
    if written.withheld:
        lines.append(f"Not released: {', '.join(written.withheld)}. To add one, use --release.")
    if unused := left_out(written.files):
        lines.append("Left out, as no released assignment uses them in public or declares them:")
        lines += [f"  {name}" for name in unused]
    lines += [f"Kept your own version of {name}." for name in written.kept]
    Console(soft_wrap=True).out("\n".join(lines), highlight=False)
