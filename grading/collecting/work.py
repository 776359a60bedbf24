"""Telling a student's own work from what the handout gave them."""

import ast
import re
import threading
from collections import defaultdict
from functools import cache, lru_cache

from a4kit.assignment import Assignment, assignments
from a4kit.material import material_root
from a4kit.runner.submission import Submission, parse_submission
from a4kit.runner.submission.folder import MAX_FILE_BYTES
from grading.reference import stub_source

# Repositories are read in threads, and some releases of Python 3.11 cannot parse in two at once.
PARSING = threading.Lock()

_UNFINISHED = b"NotImplementedError"


@cache
def course_modules() -> frozenset[str]:
    """The handout's Python files in which students write nothing."""
    paths = {
        path.relative_to(material_root()).as_posix() for path in material_root().glob("a4/**/*.py")
    }
    return frozenset(paths - {f"a4/{a.module}.py" for a in assignments().values()})


@cache
def handout_stub(assignment: Assignment) -> bytes:
    return stub_source(assignment).encode()


def is_untouched(submission: Submission, assignment: Assignment) -> bool:
    """Whether no exercise holds any work."""
    return all(submission.is_stub(name) for e in assignment.exercises for name in e.functions)


def is_handouts(version: bytes, assignment: Assignment) -> bool:
    """Whether a version from a repository's history is some edition of the stub."""
    # Counting first spares a long history most of the parsing.
    unfinished = version.count(_UNFINISHED) >= len(assignment.exercises)
    return unfinished and len(version) < MAX_FILE_BYTES and _parses_as_stub(version, assignment)


@lru_cache(maxsize=64)
def _parses_as_stub(version: bytes, assignment: Assignment) -> bool:
    with PARSING:
        return is_untouched(parse_submission(version.decode(errors="replace"), ""), assignment)


def lines(code: bytes) -> list[bytes]:
    return [line.rstrip() for line in code.splitlines() if line.strip()]


def own_lines(code: bytes, given: set[bytes]) -> bytes:
    """What is left of a graded file without the lines that any edition of the stub has."""
    return b"\n".join(line for line in lines(code) if line not in given or _UNFINISHED in line)


def used_lines(helper: bytes, users: bytes) -> bytes:
    """A helper module without its imports and the definitions that `users` never reach.

    Both assignments may share a helper, and adding to it for one is no change to the other.
    """
    try:
        with PARSING:
            statements = ast.parse(helper[:MAX_FILE_BYTES]).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return helper
    definitions = defaultdict(list)
    for statement in statements:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            for name in _defines(statement) or {""}:  # what has no name always counts
                definitions[name].append(statement)
    names = ["", *re.findall(r"\w+", users.decode(errors="replace"))]
    reached = set()
    for name in names:
        for statement in definitions.pop(name, ()):
            reached.add(statement)
            names += (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
    source = helper.splitlines()
    kept = {n for s in reached for n in range(s.lineno - 1, s.end_lineno or s.lineno)}
    return b"\n".join(lines(b"\n".join(source[n] for n in sorted(kept))))


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Assign):
        return {target.id for target in statement.targets if isinstance(target, ast.Name)}
    return set()
