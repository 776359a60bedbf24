"""Tell syntax that is only too new for this Python from a mistake. Ruff knows every version."""

import re
import subprocess
import sys
from collections import Counter

from ruff import find_ruff_bin

from a4kit.errors import A4Error
from a4kit.runner.submission import Submission

# The last Python that the libraries have wheels for: no student or grader has a later one.
NEWEST_MINOR = 14

_ERROR_LINE = re.compile(rb"^-:(\d+):", re.MULTILINE)
_RUFF_FAILED = 2


def require_known_syntax(submission: Submission) -> None:
    """Refuse to grade what a later Python reads better than this one."""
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
