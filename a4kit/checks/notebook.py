"""What the student's notebook holds that their file does not: the cause of many a surprise."""

import re
import sys
from typing import Any

from a4kit.assignment import Assignment
from a4kit.checks.files import work_folder
from a4kit.errors import A4Error
from a4kit.notebook_file import read_notebook, source_of

_DEFINITION = re.compile(r"^(?:def |class |(?=\w+ *=(?!=)))(\w+)", re.MULTILINE)


def running_shell() -> Any:
    """IPython's, if this is a notebook's kernel."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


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
