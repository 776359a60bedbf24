from pathlib import Path

import click


@click.command("demo")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--students", type=click.IntRange(1, 3000), default=8, show_default=True)
@click.option("--unmarked", is_flag=True, help="Leave all reports for you to mark.")
def command(folder: Path, students: int, unmarked: bool) -> None:
    """Run the whole course on a simulated class, in the new folder DIR."""
    from rich.console import Console

    from grading.course import material_here
    from grading.demo.run import Demo
    from grading.material import use_built_material

    use_built_material(material_here())
    Demo(folder, students, unmarked).run(Console(markup=False, highlight=False))
