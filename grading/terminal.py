"""What the instructor's commands share on the terminal."""

import sys
from collections import defaultdict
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


def grouped(reasons: Iterable[tuple[str, str]]) -> list[str]:
    """Indented lines that give each reason once, above the students whom it concerns."""
    students = defaultdict(list)
    for student, reason in reasons:
        students[reason].append(student)
    return [
        line
        for reason in sorted(students)
        for line in (f"  {reason}", f"    {', '.join(students[reason])}")
    ]
