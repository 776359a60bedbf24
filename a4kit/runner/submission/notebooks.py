"""The code in a notebook: the one-notebook edition, or a lesson that a student wrote it in."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass

from a4kit.assignment import Assignment, assignments
from a4kit.basics.files import MEGABYTE
from a4kit.errors import A4Error
from a4kit.notebooks.file import parse_notebook, source_of
from a4kit.runner.submission.exercise_cells import EDITION, ExerciseCells
from a4kit.runner.submission.parsing import parse_statements
from a4kit.runner.submission.statements import DEFINITIONS, Statement

MAX_NOTEBOOK_BYTES = 30 * MEGABYTE
MAX_CODE_CHARACTERS = 400_000

_EDITION = re.compile(rf"{EDITION}`(\w+)`".encode())


def may_be_edition(path: str) -> bool:
    """A document or an archive is not looked into, although it may quote the notebook."""
    return not re.search(r"\.(pdf|docx?|odt|pages|rtf|zip|rar|7z|tar|tgz|gz|bz2|xz)$", path, re.I)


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
        if name not in cells.in_force:
            doubts.append(f"no code cell defines `{name}`")
        elif cells.has_rival(name):
            doubts.append(f"several cells define `{name}`, and only the last one is graded")
    return NotebookCode(cells.source, len(cells.work), doubts)


@dataclass(frozen=True)
class Choice:
    """Among the files of one hand-in that bear the name of some assignment's edition."""

    path: str  # of the notebook that counts
    code: NotebookCode | None  # None if none does
    unusable: list[str]  # why others could not


def choose_edition(files: Mapping[str, bytes], assignment: Assignment) -> Choice:
    """The one with the most work in it, and of those the largest."""
    codes, unusable = {}, []
    for path, content in files.items():
        try:
            if (owner := edition_in(content)) and owner.name != assignment.name:
                raise A4Error(f"it is the notebook of {owner.name}")
            codes[path] = code_in_edition(content, assignment)
        except A4Error as error:
            unusable.append(f"{path} was refused: {error.message}")
    if not codes:
        return Choice("", None, unusable)
    path = max(sorted(codes), key=lambda each: (codes[each].n_worked_on, len(files[each])))
    rivals = [other for other in codes if files[other] != files[path]]
    codes[path].doubts.extend(f"{other} differs, and is not used" for other in rivals)
    return Choice(path, codes[path], unusable)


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
