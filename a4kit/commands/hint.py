import click


@click.command("hint")
@click.argument("exercise")
@click.argument("count", type=click.IntRange(min=1), default=1)
def command(exercise: str, count: int) -> None:
    """Show the first hint for an EXERCISE, or the first COUNT hints."""
    from a4kit.checks.hints import one_exercise
    from a4kit.checks.report import Hint

    click.echo(Hint(one_exercise(exercise), count))
