"""What a student can do about a result. Only their own check says this, and never the grader."""

import os
import time
from collections.abc import Collection, Iterator
from datetime import date, datetime

from a4kit.checks.files import checked_file
from a4kit.checks.notebook import running_shell
from a4kit.checks.records import numbered_cases
from a4kit.checks.trial import Finding
from a4kit.exercise import Exercise
from a4kit.material import PACKAGE
from a4kit.runner.submission import Submission
from a4kit.runner.worker import Failed

_MAX_LINES, _MAX_WIDTH = 20, 200  # of what a call printed
_RUNAWAYS = ("cpu", "output", "memory", "files")


def to_start(
    exercise: Exercise, submission: Submission, in_notebook: Collection[str]
) -> Iterator[str]:
    unwritten = [name for name in exercise.functions if submission.is_stub(name)]
    if submission.program.is_from_cells:
        yield from (f"Write `{name}` in its cell, and run that cell." for name in unwritten[:1])
    elif stray := next((name for name in unwritten if name in in_notebook), None):
        line = f"You defined `{stray}` in the notebook, but {submission.file} still has the stub."
        yield f"{line} Only the file is graded: move your code there, and save."
    elif unwritten and (number := submission.line_of(unwritten[0])):
        yield f"Write `{unwritten[0]}` in {submission.file}, line {number}, and save the file."


def to_debug(exercise: Exercise, finding: Finding) -> Iterator[str]:
    yield ""
    if printed := finding.printed.rstrip().splitlines():
        yield "On these inputs your code printed:"
        yield from (f"  {line[:_MAX_WIDTH]}" for line in printed[:_MAX_LINES])
        yield from ["  ..."] if len(printed) > _MAX_LINES else []
    if not finding.was_called:
        return
    function = finding.check.function
    number = [*numbered_cases(exercise, function)].index(finding.key) + 1
    if isinstance(finding.problem, Failed) and finding.problem.kind in _RUNAWAYS:
        yield "Mend this before you run it yourself: only a check stops it."
        yield f'`{PACKAGE}.inputs("{function}", case={number})` gives these inputs.'
    elif running_shell():
        yield "To try these inputs with `print` or `breakpoint()`, paste into a new cell:"
        yield f'  {PACKAGE}.call("{function}", case={number})'
        yield f"With `{PACKAGE}.inputs` in place of `{PACKAGE}.call`, you get the inputs."
    else:
        code = f"import {PACKAGE}; print({PACKAGE}.call('{function}', case={number}))"
        yield "To try these inputs with `print` or `breakpoint()`, paste into the terminal:"
        yield f'  {_runner()}python -c "{code}"'
    if exercise.hints and not running_shell():  # there, the card has the hints
        yield f"For a hint, run `{_runner()}a4 hint {function}`."


def _runner() -> str:
    """What this student types before a command."""
    return "uv run " if "UV" in os.environ else ""


def last_saved(submission: Submission) -> str:
    """The commonest reason why a fix changes nothing is that it was not saved."""
    if submission.program.is_from_cells:
        return "Changes count only once you run the exercise's cell."
    seconds = checked_file(submission.assignment).stat().st_mtime
    moment, minutes = datetime.fromtimestamp(seconds), int(time.time() - seconds) // 60
    when = f"at {moment:%H:%M:%S}" if moment.date() == date.today() else f"on {moment:%Y-%m-%d}"
    ago = f", {minutes} min ago" if 0 < minutes < 120 else ""
    return f"{submission.file} was last saved {when}{ago}. Changes count only once you save them."
