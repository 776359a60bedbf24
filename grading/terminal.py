"""What the instructor's commands share on the terminal."""

import sys
from collections.abc import Iterable

import click

encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of a CSV file that is not Unicode, such as cp1250."
)


def printable(text: str) -> str:
    """Spell out control characters, and whatever the terminal cannot encode."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    encoding = sys.stdout.encoding or "ascii"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def listed(names: Iterable[str], most: int = 4) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
