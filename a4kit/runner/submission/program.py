"""One Python file as a list of top-level statements."""

import ast
import re
from functools import cached_property
from importlib.util import resolve_name

from a4kit.material import PACKAGE
from a4kit.runner.submission.conflicts import first_marker, parse_both_sides
from a4kit.runner.submission.parsing import parse_statements
from a4kit.runner.submission.statements import Statement

GIVEN_CODE = "the given code"

# A statement rather than a comment, so that an indented line cannot join the cell before it.
_PART = re.compile(r'^"From the notebook: (.{1,80})"$', re.MULTILINE)


def part_of_notebook(name: str, text: str) -> str:
    """A module that is made of such parts has its lines counted within each of them."""
    return f'"From the notebook: {name}"\n{text}\n'


def parts_of(source: str) -> list[tuple[str, str]]:
    _, *parts = _PART.split(source)
    return [*zip(parts[::2], parts[1::2], strict=True)]


class Program:
    def __init__(self, source: str, file: str) -> None:
        self.source, self.file = source, file
        self.is_from_cells = bool(_PART.match(source))
        self.name = "your notebook" if self.is_from_cells else file  # as messages call it
        self.statements, self.repairs = parse_statements(source, file)
        is_damaged = any(statement.error for statement in self.statements)
        self.conflict_line = first_marker(source) if is_damaged else None
        if self.conflict_line:
            self.statements, self.repairs = parse_both_sides(source, file)
        self.bindings: dict[str, list[Statement]] = {}
        for statement in self.statements:
            for name in statement.binds:
                self.bindings.setdefault(name, []).append(statement)
            statement.error = re.sub(
                r"(?<=line )\d+", lambda n: str(self.line_shown(int(n[0]))), statement.error
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and (self.source, self.file) == (other.source, other.file)

    def where(self, line: int) -> str:
        """A line as the student would look for it: in their file, or in a cell."""
        return f"{self._part_with(line)[0]}, line {self.line_shown(line)}"

    def line_shown(self, line: int) -> int:
        return line - self._part_with(line)[1]

    def _part_with(self, line: int) -> tuple[str, int]:
        """Its name, and the number of lines above it."""
        above = self.source.split("\n")[:line] if self.is_from_cells else []
        parts = [(part[1], n) for n, text in enumerate(above, 1) if (part := _PART.match(text))]
        return parts[-1] if parts else (self.file, 0)

    def cell_of(self, name: str) -> str:
        """The text of the cell that defines `name`, if any does."""
        if (definition := self.definition(name)) is None:
            return ""
        above = "\n".join(self.source.split("\n")[: definition.line])
        return _PART.split(self.source)[2 * len(_PART.findall(above))].strip()

    @property
    def given_code(self) -> str:
        """Of a module that is made of cells."""
        return "".join(text for name, text in parts_of(self.source) if name == GIVEN_CODE)

    def definition(self, name: str) -> Statement | None:
        """Return the last statement that defines `name`."""
        return self.bindings[name][-1] if name in self.bindings else None

    @cached_property
    def imported(self) -> set[str]:
        return set().union(*map(imported_by, self.statements))

    @cached_property
    def names(self) -> set[str]:
        return set().union(*(statement.names for statement in self.statements))

    @cached_property
    def strings(self) -> set[str]:
        return set().union(*(statement.strings for statement in self.statements))


def imported_by(statement: Statement) -> set[str]:
    """`import a.b` gives a and a.b. So does `from a import b`, as b may be a module.

    A relative import counts as one from the course's package, where the graded file runs.
    """
    names = []
    for node in statement.imports():
        prefix = ""
        if isinstance(node, ast.ImportFrom):
            module = f".{node.module or ''}" if node.level else node.module or ""
            prefix = resolve_name(module, PACKAGE) + "."
        names += [(prefix + alias.name).split(".", 8) for alias in node.names]
    return {".".join(parts[:end]) for parts in names for end in range(1, len(parts) + 1)}


def plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
