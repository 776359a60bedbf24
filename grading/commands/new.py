"""`a4-grade new`"""

from pathlib import Path

import click


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--only", metavar="ASSIGNMENT", help="Leave out the other assignments.")
def command(folder: Path, only: str | None) -> None:
    """Write a copy of the course that is yours to edit.

    It holds none of a4-grade itself, so upgrading never touches it.
    """
    from a4kit.assignment import assignments, find_assignment
    from a4kit.material import use_material
    from grading.authoring.copy import write_copy
    from grading.material import BUNDLED

    use_material(BUNDLED)
    write_copy(folder, [find_assignment(only)] if only else list(assignments().values()))
    click.echo(f"Your copy is in {folder}. Go there: its README.md says what to edit.")
