"""The code in a notebook, for a student who wrote their functions there."""

import ast

from a4kit.errors import A4Error
from a4kit.notebook_file import parse_notebook, source_of
from a4kit.runner.submission.parsing import parse_statements
from a4kit.runner.submission.statements import DEFINITIONS, Statement

MAX_NOTEBOOK_BYTES = 30 * 2**20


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
