"""Read a file in which git has left conflict markers."""

import ast
import re

from a4kit.runner.submission.parsing import MendedLines, parse_statements
from a4kit.runner.submission.statements import FUNCTIONS, Statement

_MARKER = re.compile(r"^(?:<{7}|>{7}|\|{7})(?: .*)?$|^={7} *$", re.MULTILINE)


def first_marker(source: str) -> int | None:
    """Return the line of the first marker. A row of = signs alone may be a docstring's."""
    for marker in _MARKER.finditer(source):
        if not marker[0].startswith("="):
            return source.count("\n", 0, marker.start()) + 1
    return None


def parse_both_sides(source: str, file: str) -> tuple[list[Statement], MendedLines]:
    """Like `parse_statements`. Only a function with different work on the two sides is lost."""
    ours, repairs = parse_statements(_side(source, "<"), file)
    theirs, _ = parse_statements(_side(source, "="), file)
    our_work, their_work = _functions_with_work(ours), _functions_with_work(theirs)
    disputed = [
        Statement(mine.line, error="a merge conflict leaves two versions of it", binds={name})
        for name, mine in our_work.items()
        if name in their_work and _meaning(mine) != _meaning(their_work[name])
    ]
    worked_on = our_work.keys() | their_work.keys()
    merged = {
        (statement.line, _meaning(statement)): statement
        for statement in ours + theirs
        if not (statement.is_stub() and statement.binds & worked_on)
    }
    return sorted(merged.values(), key=lambda statement: statement.line) + disputed, repairs


def _side(source: str, keep: str) -> str:
    """Blank the markers and the other side, so that line numbers stay as they are."""
    lines, section = [], ">"
    for line in source.split("\n"):
        if marker := _MARKER.match(line):
            section = line[0] if section != ">" or line[0] == "<" else ">"
        lines.append(line if not marker and section in (keep, ">") else "")
    return "\n".join(lines)


def _functions_with_work(statements: list[Statement]) -> dict[str, Statement]:
    last = {name: s for s in statements if s.is_function or s.error for name in s.binds}
    return {name: statement for name, statement in last.items() if not statement.is_stub()}


def _meaning(statement: Statement) -> str:
    """Describe a statement apart from its layout, comments and docstring."""
    node = statement.node
    if node is None:
        return statement.error
    parts: list[ast.AST] = [node]
    if isinstance(node, FUNCTIONS):
        body = node.body[ast.get_docstring(node) is not None :]
        parts = [ast.Name(node.name, ast.Load()), *node.decorator_list, node.args, *body]
    try:
        return "".join(map(ast.dump, parts))
    except (RecursionError, ValueError):  # too deep, or a number too long to print
        return statement.code.hex()
