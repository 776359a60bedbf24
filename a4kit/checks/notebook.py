"""What the student's notebook holds that their file does not: the cause of many a surprise."""

import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from a4kit.assignment import Assignment
from a4kit.checks.files import work_folder
from a4kit.errors import A4Error
from a4kit.notebooks.file import MAX_BYTES, read_notebook, source_of
from a4kit.runner.submission.notebooks import edition_in

_MAX_NOTEBOOKS = 10
_DEFINITION = re.compile(r"^(?:def |class |(?=\w+ *=(?!=)))(\w+)", re.MULTILINE)


def running_shell() -> Any:
    """IPython's, if this is a notebook's kernel."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def own_notebook(assignment: Assignment) -> tuple[str, bytes] | None:
    """The one notebook that this kernel serves: its file's name, and its content.

    Colab has no file, but gives the notebook as it stands. Jupyter names the file, unless it was
    renamed since. Failing that it is the copy in this folder that was saved last.
    """
    if colab := sys.modules.get("google.colab._message"):
        with suppress(Exception):  # no public interface offers this, so it may change
            return "", json.dumps(colab.blocking_request("get_ipynb")["ipynb"]).encode()
        return None
    with suppress(OSError):
        named = Path(os.environ.get("JPY_SESSION_NAME", ""))
        nearby = sorted(Path().glob("*.ipynb"), key=lambda path: -path.lstat().st_mtime)
        for path in (named, *nearby[:_MAX_NOTEBOOKS]):
            is_readable = path.is_file() and path.stat().st_size < MAX_BYTES
            if is_readable and edition_in(content := path.read_bytes()) is assignment:
                return path.name, content
    return None


def defined_in_notebook(assignment: Assignment) -> frozenset[str]:
    """The names that cells define: in the running kernel, or else in the saved lesson."""
    if shell := running_shell():
        return frozenset(
            name
            for name, value in shell.user_ns.items()
            if not str(getattr(value, "__module__", "")).endswith(f".{assignment.module}")
        )
    try:
        cells = read_notebook(work_folder() / assignment.notebook)["cells"]
    except A4Error:  # the checks need no notebook
        return frozenset()
    code = (source_of(cell) for cell in cells if cell["cell_type"] == "code")
    return frozenset(_DEFINITION.findall("\n".join(code)))
