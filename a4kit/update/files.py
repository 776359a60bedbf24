"""What becomes of one file that both the student and the correction may have changed."""

import ast
import re
import textwrap
import warnings

from a4kit.errors import A4Error
from a4kit.notebooks.file import notebook_bytes, parse_notebook
from a4kit.update.module import merge_module
from a4kit.update.notebook import merge_notebook
from a4kit.update.text import merge_text

_MARKED_CONFLICT = re.compile(
    rb"^<{7} [^\n]*\n(.*?)(?:^\|{7} .*?)?^={7}\r?\n.*?^>{7} [^\n]*\n", re.MULTILINE | re.DOTALL
)


def merge_file(
    name: str, base: bytes | None, mine: bytes | None, new: bytes | None
) -> tuple[bytes | None, list[str]]:
    """Return the file's content (None: no such file), and what the student must know about it."""
    if mine in (base, new, None):
        return new, []
    assert mine is not None
    if new is None:
        return mine, [f"{name} is no longer part of the handout. You changed it, so it stays."]
    if base is None:
        return mine, [f"The handout now has a file {name} too. Yours stays in its place."]
    if name.endswith(".ipynb"):
        notebooks = (parse_notebook(content, name) for content in (base, mine, new))
        try:
            return notebook_bytes(merge_notebook(*notebooks)), []
        except A4Error as error:
            raise A4Error(f"{error.message} Nothing was updated.") from None

    merged, left_out = (merge_module if name.endswith(".py") else merge_text)(base, mine, new)
    if name.endswith(".py") and _is_python(mine) and not _is_python(merged):
        return mine, [f"The correction would break your {name}, so that file stays as it was."]
    return merged, [
        f"You changed lines of {name} that were also corrected. Yours stay."
        + (f" The correction reads:\n{_quote(passage)}" if passage.strip() else "")
        for passage in left_out
    ]


def without_conflicts(content: bytes) -> bytes:
    """Take the student's side wherever `git pull` has left both."""
    return _MARKED_CONFLICT.sub(rb"\1", content)


def _is_python(source: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True


def _quote(passage: bytes) -> str:
    return textwrap.indent(passage.decode(errors="replace").rstrip(), "    | ")
