"""The handout's README and settings, filled in from what the assignments declare."""

import json
from collections.abc import Sequence

from packaging.version import Version

from a4kit.assignment import Assignment, Library
from grading.authoring.files import Files, filled
from grading.authoring.generated import questions_of
from grading.authoring.libraries import kit_requirements
from grading.authoring.pins import pinned
from grading.material import PYTHON

_TEMPLATES = {
    "README.md": "README.md",
    "pyproject.toml": "pyproject.toml",
    "environment.yml": "environment.yml",
    ".python-version": "python-version",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    ".github/workflows/check.yml": "check.yml",
}


def pages(wheel: str, everything: Sequence[Assignment], needed: Sequence[Library]) -> Files:
    reported = [assignment for assignment in everything if questions_of(assignment)]
    libraries = pinned(
        [*kit_requirements(), *(line for each in needed for line in each.requirements)]
    )
    requirements = [f"a4kit @ {{root:uri}}/{wheel}", *libraries]
    fields = {
        "title": " · ".join(assignment.title for assignment in everything),
        "rows": "\n".join(_row(assignment, assignment in reported) for assignment in everything),
        "first": everything[0].name,
        "last": everything[-1].name,
        "exercise": everything[0].exercises[0].name,
        "report": filled("handout/report.md", vars(reported[0])) if reported else "",
        "wheel": wheel,
        "python": PYTHON,
        "next_python": f"3.{Version(PYTHON).minor + 1}",
        "requirements": "\n".join(f"    {json.dumps(line)}," for line in requirements),
    }
    return {path: filled(f"handout/{name}", fields).encode() for path, name in _TEMPLATES.items()}


def _row(assignment: Assignment, has_report: bool) -> str:
    report = f"`{assignment.stem}_s1234567.pdf`" if has_report else "None"
    return f"| `{assignment.name}` | `{assignment.notebook}` | `{assignment.file}` | {report} |"
