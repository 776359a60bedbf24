"""`a4-grade gradescope`"""

from pathlib import Path

import click


@click.command("gradescope")
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--output", metavar="FILE", required=True, type=click.Path(dir_okay=False, path_type=Path)
)
def command(name: str, output: Path) -> None:
    """Write the autograder zip for Gradescope. It holds the solutions.

    Inside a course folder it carries that course's secret and limits, and so gives the scores of
    `nbgrader autograde`. Elsewhere it gets a secret of its own.
    """
    from a4kit.assignment import find_assignment
    from grading.authoring.autograder import write_autograder
    from grading.authoring.build import use_material_here
    from grading.course import Course
    from grading.opening import open_course

    use_material_here()
    assignment, course = find_assignment(name), Course.around()
    write_autograder(assignment, course and open_course(course), output)
    secret = "this course's secret" if course else "a secret of its own"
    click.echo(
        f"Upload {output} under Configure Autograder, and give it 3 GB of memory.\n"
        f"Keep it from students: it holds the solutions, and {secret}."
    )
