"""What the student's notebook holds that their file does not: the cause of many a surprise."""

import re
import sys

from a4kit.assignment import Assignment
from a4kit.checks.files import work_folder


def defined_in_notebook(assignment: Assignment) -> frozenset[str]:
    """The names that cells define: in the running kernel, or else in the saved lesson."""
    ipython = sys.modules.get("IPython")
    if shell := ipython and ipython.get_ipython():
        return frozenset(
            name
            for name, value in shell.user_ns.items()
            if not str(getattr(value, "__module__", "")).endswith(f".{assignment.module}")
        )
    saved = work_folder() / assignment.notebook
    text = saved.read_text(encoding="utf-8", errors="replace") if saved.is_file() else ""
    return frozenset(re.findall(r'"(?:def )?(\w+)(?:(?<=\w)\(.*:(?:\\n)?"| = )', text))
