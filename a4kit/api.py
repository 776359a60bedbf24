"""What a course offers to notebooks. The work is imported late, so `import` is instant."""

from typing import TYPE_CHECKING, Any

from a4kit.errors import calm_interrupt

if TYPE_CHECKING:
    from a4kit.checks.report import CheckReport, Hint


def check(name: str | None = None) -> "CheckReport":
    """Check your code: the exercise or the assignment of this name, or else everything."""
    with calm_interrupt():
        from a4kit.checks.local import check

    report = check(name)
    report.leave_record()
    return report


def hint(exercise: str) -> "Hint":
    """Give the next hint for the exercise of this name."""
    from a4kit.checks.hints import next_hint

    return next_hint(exercise)


def call(function: str, case: int = 1) -> Any:
    """Call your function on the inputs of one public case, and return its result.

    It runs right here, so `print` and `breakpoint()` work.
    """
    __tracebackhide__ = True
    from a4kit.checks.by_hand import call

    return call(function, case)


def inputs(function: str, case: int = 1) -> dict[str, Any]:
    """Give a copy of the arguments of one public case, by name."""
    from a4kit.checks.by_hand import inputs

    return inputs(function, case)
