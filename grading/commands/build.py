import click


@click.command("build")
@click.option("--targets", is_flag=True, help="Also redraw the target pictures of plot questions.")
def command(targets: bool) -> None:
    """Regenerate the stubs, the checks' records and the notebooks from their sources.

    For authors, in a copy of the course. A stub with code in an exercise is not overwritten.
    Any other edit to a stub is.
    """
    from a4kit.assignment import assignments
    from grading.authoring.build import build, use_editable_copy

    use_editable_copy()
    for assignment in assignments().values():
        for path in build(assignment, targets):
            click.echo(f"Wrote {path}")
