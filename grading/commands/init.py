"""`a4-grade init`"""

from pathlib import Path

import click


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Make a course folder, ready for nbgrader.

    In an existing course this adds what is missing, and keeps all marks and settings.
    """
    from rich.console import Console

    from a4kit.assignment import find_assignment
    from grading.course import Course, material_here
    from grading.material import BUNDLED, mark_as_own, use_built_material
    from grading.nbgrader.setup import init_course

    existing = Course(folder)
    here = material_here()
    root = existing.material if existing.exists() and here == BUNDLED else here
    use_built_material(root)
    mark_as_own(root)
    course, first = init_course(folder), find_assignment().name
    Console(soft_wrap=True).out(
        f"The course is ready in {course.root}. Set its deadlines in course.toml. Then, in there:\n"
        "  a4-grade roster FILE\n"
        f"  a4-grade collect {first} SOURCE...\n"
        f"  nbgrader autograde {first}",
        highlight=False,
    )
