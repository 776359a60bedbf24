"""`a4-grade add`"""

import click


@click.command("add")
@click.argument("name")
def command(name: str) -> None:
    """Add a small working assignment to your copy of the course."""
    from a4kit.assignment import find_assignment
    from a4kit.material import material_root
    from grading.authoring.build import build, use_editable_copy
    from grading.authoring.starter import add_assignment

    use_editable_copy()
    sources = add_assignment(name)
    build(find_assignment(name))
    click.echo("\n  ".join([f"Added {name} to {material_root()}. Make these your own:", *sources]))
    click.echo(f"Then run `a4-grade build` and `a4-grade verify {name}`.")
    click.echo(f"When it is ready, `a4-grade handout DIR --release {name}` hands it out.")
