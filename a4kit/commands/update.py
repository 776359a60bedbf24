"""`a4 update`"""

import click


@click.command("update")
@click.argument("address", required=False)
def command(address: str | None) -> None:
    """Get your teacher's corrections, and keep all of your work.

    ADDRESS is that of your teacher's repository. It is needed once at most.
    """
    from a4kit.update import update
    from a4kit.workspace.folder import find_workspace

    done = update(find_workspace(), address)
    lines = ["Updated, with your work kept:" if done.changed else "There is no new correction."]
    lines += [*(f"  {name}" for name in done.changed), *done.notes]
    if "pyproject.toml" in done.changed:
        lines.append("The libraries may have changed. With conda or pip, install them again.")
    if done.changed:
        lines.append(
            "If `a4 lab` is running, save each tab, and then reload it from the File menu.\n"
            "In any other editor: save, run `a4 update` again, and then reload."
        )
    click.echo("\n".join(lines))
