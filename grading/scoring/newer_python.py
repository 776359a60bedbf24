"""Tell code that is only too new for the grader's Python from a mistake."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable

from packaging.version import Version
from ruff import find_ruff_bin

from a4kit.checks.results import ExerciseResult
from a4kit.errors import A4Error
from a4kit.runner.submission import Submission
from grading.material import PYTHON

# The last Python that the libraries have wheels for: no student or grader has a later one.
NEWEST_MINOR = 14

_ERROR_LINE = re.compile(rb"^-:(\d+):", re.MULTILINE)
_RUFF_FAILED = 2
_LACKING = re.compile(r"cannot import name '\w+' from '(\w+)|module '(\w+)[\w.]*' has no attribute")


def require_known_syntax(submission: Submission) -> None:
    """Refuse to grade what a later Python reads better than this one. Ruff knows them all."""
    minors = range(sys.version_info.minor, NEWEST_MINOR + 1)
    for program in submission.programs:
        if len(minors) < 2 or not any(statement.error for statement in program.statements):
            continue
        here, newest = (_error_lines(program.source, minor) for minor in (minors[0], minors[-1]))
        if too_new := here - newest:
            needed = next(m for m in minors[1:] if _error_lines(program.source, m) <= newest)
            raise A4Error(
                f"{program.file}, line {min(too_new)}, has syntax that the grader's Python "
                f"3.{minors[0]} cannot read. That costs no points, but the teacher has to install "
                f"a4-grade under Python 3.{needed} or later, and grade again."
            )


def require_known_library(results: Iterable[ExerciseResult]) -> None:
    """A name that an older Python's own library lacks may be there in the students'."""
    here = f"3.{sys.version_info.minor}"
    for result in results if Version(here) < Version(PYTHON) else ():
        lacking = (module for match in _LACKING.findall(result.message) for module in match)
        if module := next((each for each in lacking if each in sys.stdlib_module_names), None):
            raise A4Error(
                f"{result.name} uses a name that `{module}` lacks in the grader's Python {here}. "
                f"Students have Python {PYTHON}: install a4-grade under that, and grade again."
            )


def _error_lines(source: str, minor: int) -> Counter[int]:
    """How many syntax errors each line has. Text that crashes Ruff is no Python of any version."""
    options = ["--isolated", "--no-cache", "--output-format=pylint", "--ignore=ALL"]
    done = subprocess.run(
        [find_ruff_bin(), "check", *options, f"--target-version=py3{minor}", "-"],
        input=source.encode(errors="replace"),
        capture_output=True,
    )
    if done.returncode == _RUFF_FAILED:
        raise A4Error(f"Ruff could not look at the syntax: {done.stderr.decode(errors='replace')}")
    return Counter(map(int, _ERROR_LINE.findall(done.stdout)))
