"""What a course offers to notebooks. The work is imported late, so `import` is instant."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from a4kit.checks.report import CheckReport, Hint


def check(name: str | None = None) -> "CheckReport":
    """Check your saved file: the exercise or the assignment of this name, or else everything."""
    from a4kit.checks.local import check

    return check(name)


def hint(exercise: str) -> "Hint":
    """Give the next hint for the exercise of this name."""
    from a4kit.checks.hints import next_hint

    return next_hint(exercise)
