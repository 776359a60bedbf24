"""`a4-grade notebook`"""

from pathlib import Path

import click


@click.command("notebook")
@click.argument("assignment_name", metavar="ASSIGNMENT")
@click.option(
    "--output",
    metavar="FILE",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The .ipynb file to write.",
)
def command(assignment_name: str, output: Path) -> None:
    """Write an assignment as one notebook, for Colab and JupyterHub.

    Students install nothing, and hand in that one file. It holds no solution and no model answer.
    """
    from a4kit.assignment import find_assignment
    from grading.authoring.build import use_material_here
    from grading.authoring.single_notebook import write_single_notebook

    use_material_here()
    write_single_notebook(find_assignment(assignment_name), output)
    click.echo(f"Wrote {output}. Students hand it back in, for `a4-grade collect`.")
