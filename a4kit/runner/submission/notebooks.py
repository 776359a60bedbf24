"""The code in a notebook: the one-notebook edition, or a lesson that a student wrote it in."""

import ast
import re
from dataclasses import dataclass

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from a4kit.files import MEGABYTE
from a4kit.notebook_file import parse_notebook, source_of
from a4kit.runner.submission.exercise_cells import EDITION, ExerciseCells
from a4kit.runner.submission.parsing import parse_statements
from a4kit.runner.submission.statements import DEFINITIONS, Statement

MAX_NOTEBOOK_BYTES = 30 * MEGABYTE
MAX_CODE_CHARACTERS = 400_000

_EDITION = re.compile(rf"{EDITION}`(\w+)`".encode())


def edition_in(content: bytes) -> Assignment | None:
    """Whose one-notebook edition this is or was, in whatever format and under whatever name."""
    found = _EDITION.search(content)
    return assignments().get(found[1].decode()) if found else None


@dataclass(frozen=True)
class NotebookCode:
    source: str  # the module, as running all cells writes it
    n_worked_on: int  # functions
    doubts: list[str]  # why the student may well have meant other code


def code_in_edition(content: bytes, assignment: Assignment) -> NotebookCode:
    if len(content) > MAX_NOTEBOOK_BYTES:
        raise A4Error(f"it is larger than {MAX_NOTEBOOK_BYTES // MEGABYTE} MB")
    try:
        notebook = parse_notebook(content, "")
    except A4Error:
        raise A4Error("it is an export or a damaged copy of the notebook, not its .ipynb") from None
    cells, room = ExerciseCells(assignment), MAX_CODE_CHARACTERS
    for text in (source_of(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"):
        if cells.may_take(text) and (room := room - len(text) - 100) < 0:
            raise A4Error(f"its exercise cells have over {MAX_CODE_CHARACTERS:,} characters")
        cells.add(text)
    doubts = []
    for name in assignment.functions:
        counted = cells.in_force.get(name)
        if counted is None:
            doubts.append(f"no code cell defines `{name}`")
        elif any(name in cell.worked_on and cell.text != counted.text for cell in cells.added):
            doubts.append(f"several cells define `{name}`, and only the last one is graded")
    n_worked_on = sum(name in cell.worked_on for name, cell in cells.in_force.items())
    return NotebookCode(cells.source, n_worked_on, doubts)


def definitions_in(content: bytes, max_characters: int) -> str:
    """Its imports, definitions and constants, as a module. The lesson's experiments stay out."""
    try:
        cells = parse_notebook(content, "")["cells"]
    except A4Error:
        return ""
    kept = []
    for text in (source_of(cell) for cell in cells if cell["cell_type"] == "code"):
        if (max_characters := max_characters - len(text) - 100) < 0:
            break
        statements = parse_statements(text.replace("\r", ""), "")[0]
        # What cannot be parsed stays as it is: it may be an answer, in a newer Python's syntax.
        wanted = (each for each in statements if each.text or _defines(each))
        kept += [ast.unparse(each.node) if each.node else each.text for each in wanted]
    return "\n\n".join(kept) + "\n"


def _defines(statement: Statement) -> bool:
    is_constant = statement.is_inert and bool(statement.binds)
    return is_constant or statement.is_import or isinstance(statement.node, DEFINITIONS)
