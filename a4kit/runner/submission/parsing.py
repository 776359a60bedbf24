"""Cut a file into top-level statements, so that a syntax error costs only the one it is in."""

import __future__

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

from a4kit.runner.submission.statements import DEFINITIONS, Statement, compile_statement

# What Python raises for text that it cannot compile; the last two mean "nested too deeply".
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# Past any of these it is not an answer to an exercise, and the rest is left unread.
MAX_STATEMENTS = 2000
_MAX_ERRORS = 200
_MAX_REREAD = 2_000_000  # characters
_GIVING_UP = "the file is too long or too damaged to be read beyond this line"

_FLUSH_LEFT = r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]"
_STATEMENT_START = re.compile(rf"\n(?={_FLUSH_LEFT})")
_DEFINITION = re.compile(r"[ \t]*(?:(?:async +)?def|class) +(\w+)")
_DECORATORS = re.compile(r"(?:@.*\n(?:(?:[ \t)#].*)?\n)*)*")
_TOKEN = re.compile(
    r"""\#.* | \\\n
    | \"\"\"(?:[^\\]|\\[\s\S])*?(?:\"\"\"|\Z) | '''(?:[^\\]|\\[\s\S])*?(?:'''|\Z)
    | "(?:[^"\\\n]|\\[\s\S])*"? | '(?:[^'\\\n]|\\[\s\S])*'?
    | (?P<open>[(\[{]) | (?P<close>[)\]}])
    | (?P<definition>\n(?=(?:def|class|import)[ ]))"""
    rf"| (?P<start>\n(?={_FLUSH_LEFT}))",
    re.VERBOSE,
)
_NOTEBOOK_LINE = re.compile(r"([ \t]*)(?:%time +(.*)|(?:%%?[a-zA-Z]|!(?!=)).*)")
_INDENTED_IMPORT = re.compile(r"[ \t]+((?:import|from) .*)")
_ODD_SPACES = str.maketrans("\u00a0\u2009\u202f", "   ", "\u200b\ufeff")
_RETURN = re.compile(r"^[ \t]*return\b", re.MULTILINE)

MendedLines = dict[int, str]  # what was done, by line


def parse_statements(source: str, file: str) -> tuple[list[Statement], MendedLines]:
    statements: list[Statement] = []
    repairs: MendedLines = {}
    with warnings.catch_warnings(action="ignore"):
        try:
            pieces: Iterable[ast.stmt | Statement] = ast.parse(source).body
        except _UNREADABLE:
            pieces = _recover(_with_plain_spaces(source, repairs) + "\n", repairs)
        for statement in _compile_each(pieces, file):
            if len(statements) == MAX_STATEMENTS:
                statements.append(Statement(statement.line, error=_GIVING_UP))
                break
            if statement.stray_return and not statement.binds:
                statement.binds = _function_cut_short(statements)
            statements.append(statement)
    return statements, repairs


def _with_plain_spaces(source: str, repairs: MendedLines) -> str:
    """Code that is copied from a web page or a PDF brings spaces that Python does not accept."""
    for number, line in enumerate(source.split("\n"), start=1):
        if line != line.translate(_ODD_SPACES):
            repairs[number] = "special spaces are read as ordinary ones"
    return source.translate(_ODD_SPACES)


def _compile_each(pieces: Iterable[ast.stmt | Statement], file: str) -> Iterator[Statement]:
    flags = 0
    for position, node in enumerate(pieces):
        match node:
            case Statement():  # one that could not even be parsed
                yield node
            case ast.Expr(ast.Constant(str())) if position:
                pass  # on its own it would replace the docstring
            case ast.Import(names) | ast.ImportFrom(_, names):
                for alias in names:  # one that fails must not take the others with it
                    yield _compile(type(node)(**{**vars(node), "names": [alias]}), file, flags)
                    if getattr(node, "module", "") == "__future__":
                        flags |= getattr(getattr(__future__, alias.name, 0), "compiler_flag", 0)
            case _:
                yield _compile(node, file, flags)


def _compile(node: ast.stmt, file: str, flags: int) -> Statement:
    try:
        return compile_statement(node, file, flags)
    except _UNREADABLE as error:
        line = getattr(error, "lineno", None) or node.lineno
        names = {node.name} if isinstance(node, DEFINITIONS) else set()
        is_return = isinstance(node, ast.Return)
        return Statement(line, error=_reason(error), binds=names, stray_return=is_return)


def _function_cut_short(earlier: list[Statement]) -> set[str]:
    """A `return` outside any function is the wrongly indented end of the one before it."""
    last = next((s for s in reversed(earlier) if s.is_function or (s.error and s.binds)), None)
    return last.binds if last and last.node and not last.has_return else set()


def _recover(source: str, repairs: MendedLines) -> Iterator[ast.stmt | Statement]:
    start, lines_before, errors, reread = 0, 0, 0, 0
    while start < len(source):
        if errors > _MAX_ERRORS or reread > _MAX_REREAD:
            yield Statement(lines_before + 1, error=_GIVING_UP)
            return
        text = source[start : _end_of_statement(source, start)]
        try:
            tree = ast.parse(text)
        except _UNREADABLE as error:
            errors, reread = errors + 1, reread + len(text)
            lines = text.split("\n")
            index = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
            if repair := _repair(lines, index, error):
                index, replacement, description = repair
                repairs[lines_before + index + 1] = description
                repaired = "\n".join([*lines[:index], replacement, *lines[index + 1 :]])
                source = source[:start] + repaired + source[start + len(text) :]
                continue
            shorter = _first_part(text, lines, index, error)
            try:
                tree = ast.parse(text := shorter)
            except _UNREADABLE as own_error:
                yield _broken(text, own_error, lines_before)
                tree = ast.Module([], [])
        yield from ast.increment_lineno(tree, lines_before).body
        start, lines_before = start + len(text), lines_before + text.count("\n")


def _end_of_statement(source: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(source, _after_decorators(source, start)):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if token.lastgroup == "definition" or (token.lastgroup == "start" and depth <= 0):
            return token.end()
    return len(source)


def _after_decorators(source: str, start: int = 0) -> int:
    decorators = _DECORATORS.match(source, start)
    return decorators.end() if decorators else start


def _repair(lines: list[str], error_index: int, error: Exception) -> tuple[int, str, str] | None:
    """Return the index of a line that can be mended, its new text, and what that did."""
    for index in (error_index, 0):
        if match := _NOTEBOOK_LINE.fullmatch(lines[index]):
            return index, match[1] + (match[2] or "pass"), "notebook commands (% or !) are skipped"
    match = _INDENTED_IMPORT.fullmatch(lines[0])
    if match and isinstance(error, IndentationError):  # or one space would cost every exercise
        return 0, match[1], "the space before the import is skipped"
    return None


def _first_part(text: str, lines: list[str], error_index: int, error: Exception) -> str:
    """Give up as little as possible: an open bracket or quote has swallowed what follows it."""
    following = _STATEMENT_START.search(text, _after_decorators(text))
    end = following.end() if following else len(text)
    if error_index and _reason(error).startswith(("unindent", "unexpected indent")):
        indents = [len(line) - len(line.lstrip()) for line in lines[:error_index] if line.strip()]
        body = min(filter(None, indents), default=None)
        stray = lines[error_index].expandtabs()
        if body is None or len(stray) - len(stray.lstrip()) < body:  # it is not part of the body
            end = min(end, sum(len(line) + 1 for line in lines[:error_index]))
    return text[:end]


def _broken(text: str, error: Exception, lines_before: int) -> Statement:
    head = text[_after_decorators(text) :]
    named = _DEFINITION.match(head) or re.match(r"(\w+) *(?:=(?!=)|\(.*\) *:)", head)
    reason = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + lines_before), _reason(error))
    line = lines_before + (getattr(error, "lineno", None) or 1)
    names = {named[1]} if named else set()
    has_return = bool(_RETURN.search(text))
    return Statement(line, error=reason, text=text, binds=names, stray_return=has_return)


def _reason(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return error.msg
    return str(error) if isinstance(error, ValueError) else "this is nested too deeply"
