"""The student's module in the one-notebook edition: the given code, and their exercise cells.

A cell is an exercise's if it defines one of the exercise's functions. So it has no mark, id or
place that could get lost. The kernel adds cells as they run, and `collect` from top to bottom.
"""

import ast
import re
from dataclasses import dataclass
from functools import cache
from textwrap import dedent

from a4kit.assignment import Assignment
from a4kit.material import material_root
from a4kit.runner.submission.model import Submission
from a4kit.runner.submission.program import GIVEN_CODE, Program, part_of_notebook, plain_lines
from a4kit.runner.submission.statements import DEFINITIONS

# With an assignment's name, this stands in several places in the edition. One of them is enough.
EDITION = "The one-notebook edition of "
STUB_LINE = "raise NotImplementedError  # replace this line with your code"


@dataclass(frozen=True)
class Piece:
    """A stretch of the handed-out module: for the cell of `function`, or with none, given code."""

    function: str | None
    text: str


def pieces_of(stub: str, assignment: Assignment) -> list[Piece]:
    lines, start = stub.split("\n"), 0
    pieces: list[tuple[str | None, list[str]]] = []
    nodes = [each.node for each in Program(stub, "").statements]
    definitions = [node for node in nodes if isinstance(node, DEFINITIONS)]
    exercises = [node for node in definitions if node.name in assignment.functions]
    for node in definitions if exercises else ():
        first, end = _lines_of(node)
        # A helper that is left to the student goes into the cell of the next exercise.
        if node in exercises or any(STUB_LINE in line for line in lines[first:end]):
            owner = next((each for each in exercises if each.lineno >= node.lineno), exercises[-1])
            while end < len(lines) and not lines[end][:1].strip():  # its closing comments
                end += 1
            pieces += [(None, lines[start:first]), (owner.name, lines[first:end])]
            start = end
    texts = ((name, "\n".join(part).strip()) for name, part in (*pieces, (None, lines[start:])))
    return [Piece(name, text) for name, text in texts if text]


def _lines_of(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> tuple[int, int]:
    first = min(each.lineno for each in (node, *node.decorator_list))
    return first - 1, node.end_lineno or node.lineno


def built_pieces(assignment: Assignment) -> list[Piece]:
    stub = (material_root() / assignment.file).read_text("utf-8-sig", errors="replace")
    return pieces_of(stub, assignment)


@cache
def _defined_in(code: str) -> list[str]:
    return [name for each in Program(code, "").statements for name in each.binds]


@dataclass(frozen=True)
class ExerciseCell:
    text: str
    name: str  # as messages call it
    functions: frozenset[str]
    worked_on: frozenset[str]  # those that are more than a stub
    place: int  # among the pieces
    serial: int


class ExerciseCells:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._pieces = assignment, built_pieces(assignment)
        self._places = {
            name: place
            for place, piece in enumerate(self._pieces)
            for name in ([piece.function] if piece.function else _defined_in(piece.text))
        }
        self._header = re.compile(rf"\b(?:def|class)\s+({'|'.join(assignment.functions)})\b")
        self.added: list[ExerciseCell] = []
        self.in_force: dict[str, ExerciseCell] = {}  # by function

    @property
    def given_names(self) -> set[str]:
        return self._places.keys() - {*self._assignment.functions}

    def may_take(self, text: str) -> bool:
        """A quick look, which spares parsing every cell. The first cell is never the student's."""
        return bool(self._header.search(text)) and EDITION not in text

    def add(self, text: str) -> ExerciseCell | None:
        """Let a cell replace the earlier ones for its functions. A stub never replaces work."""
        if (cell := self._read(text)) is not None:
            self.added.append(cell)
            for name in cell.functions:
                earlier = self.in_force.get(name)
                if name in cell.worked_on or not (earlier and name in earlier.worked_on):
                    self.in_force[name] = cell
        return cell

    @property
    def work(self) -> dict[str, str]:
        """The text that counts for each function that is more than a stub."""
        return {name: cell.text for name, cell in self.in_force.items() if name in cell.worked_on}

    def has_rival(self, function: str) -> bool:
        """Whether a cell that does not count has other work on this function."""
        counted = self.in_force[function]
        return any(function in cell.worked_on and cell.text != counted.text for cell in self.added)

    def _read(self, text: str) -> ExerciseCell | None:
        if not self.may_take(text):
            return None
        text = dedent(plain_lines(text.encode(errors="replace").decode()))
        alone = Submission(self._assignment, Program(text, ""))
        if not (functions := alone.program.bindings.keys() & self._header.findall(text)):
            return None
        exercises = [e for e in self._assignment.exercises if functions.intersection(e.functions)]
        name = f"the cell of exercise {' and '.join(str(each.number) for each in exercises)}"
        worked_on = frozenset(function for function in functions if not alone.is_stub(function))
        # The last definition counts, so work stands below the cells that it replaces in part.
        # As in the kernel, it also comes after a given function whose name it takes.
        places = [self._places.get(function, 0) for function in functions]
        replaced = [self.in_force[each].place for each in functions & self.in_force.keys()]
        taken = alone.program.bindings.keys() - {*self._assignment.functions}
        replaced += [self._places.get(each, 0) for each in taken]
        place = max(places + replaced) if worked_on else min(places)
        return ExerciseCell(text, name, frozenset(functions), worked_on, place, len(self.added))

    def _counting_text(self, cell: ExerciseCell) -> str:
        """With empty lines for each stub whose work is in another cell."""
        lines = cell.text.split("\n")
        stubs = {name for name in cell.functions - cell.worked_on if name in self.work}
        for node in (each.node for each in Program(cell.text, "").statements) if stubs else ():
            if isinstance(node, DEFINITIONS) and node.name in stubs:
                first, end = _lines_of(node)
                lines[first:end] = [""] * (end - first)
        return "\n".join(lines)

    @property
    def source(self) -> str:
        """The cells stand where their stubs stood, whatever the order in which they came."""
        given = [
            (place, GIVEN_CODE, piece.text)
            for place, piece in enumerate(self._pieces)
            if piece.function is None
        ]
        cells = sorted({*self.in_force.values()}, key=lambda c: (bool(c.worked_on), c.serial))
        parts = [*given, *((cell.place, cell.name, self._counting_text(cell)) for cell in cells)]
        parts.sort(key=lambda part: part[0])
        return "\n\n".join(part_of_notebook(name, text) for _, name, text in parts)
