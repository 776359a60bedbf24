"""The one error that is meant for people rather than for programmers."""

import click


class A4Error(click.ClickException):
    """Bad input. The message names the cause; commands print it without a traceback."""
