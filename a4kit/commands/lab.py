"""`a4 lab`"""

import click

from a4kit.assignment import find_assignment


@click.command("lab", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[ASSIGNMENT] [JUPYTERLAB OPTIONS]", nargs=-1)
def command(arguments: tuple[str, ...]) -> None:
    """Open a lesson in JupyterLab, with your code beside it.

    Without an ASSIGNMENT it opens the first lesson. Other options, such as --no-browser, go
    to JupyterLab.
    """
    from a4kit.workspace.folder import find_workspace
    from a4kit.workspace.lab import open_lab

    name, options = None, list(arguments)
    if options and not options[0].startswith("-"):
        name = options.pop(0)
    open_lab(find_workspace(), find_assignment(name), options)
