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
def command(folder: Path, url: str | None) -> None:
    """Write the students' git repository, or commit a correction onto it.

    It has a history of its own, and holds no solution and no model answer.
    """
    from rich.console import Console

    from grading.authoring.build import use_material_here
    from grading.authoring.handout import write_handout

    use_material_here()
    written = write_handout(folder, url)
    if written.is_new:
        lines = [f"The handout is in {folder}. Push it to where your students can clone it."]
    elif written.changed:
        lines = [
            f"Committed a correction in {folder}:",
            *(f"  {name}" for name in written.changed),
            "Push it, and ask your students to run `a4 update`.",
        ]
    else:
        lines = [f"The handout in {folder} is up to date."]
    lines += [f"Kept your own version of {name}." for name in written.kept]
    Console(soft_wrap=True).out("\n".join(lines), highlight=False)
