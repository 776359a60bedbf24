"""The reference answers in `solutions`, and the students' stubs that are cut from them."""

import ast
import re
from functools import cache
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, SOLUTIONS, explained, material_root
from a4kit.runner.submission import parse_submission
from a4kit.runner.submission.exercise_cells import STUB_LINE
from grading.material import read_source

_REGION = re.compile(r"^( *)#+ BEGIN SOLUTION\n.*?^\1#+ END SOLUTION\n", re.MULTILINE | re.DOTALL)
_LINE_MARKER = re.compile(r"^.*\S *# *SOLUTION( NO PROMPT)? *$", re.MULTILINE)  # as in otter


def solution_path(assignment: Assignment) -> Path:
    return material_root() / SOLUTIONS / f"{assignment.module}.py"


def stub_path(assignment: Assignment) -> Path:
    return material_root() / assignment.file


def strip_solutions(source: str) -> str:
    """Replace each marked region by a stub, or outside a function by nothing."""
    stubs, n_regions = _REGION.subn(lambda found: found[1] and f"{found[1]}{STUB_LINE}\n", source)
    n_markers = len(re.findall(r"#\s*(?:BEGIN|END)[ _]*SOLUTION", source, re.IGNORECASE))
    if n_markers != 2 * n_regions:
        raise A4Error(
            "Every '# BEGIN SOLUTION' line needs an '# END SOLUTION' line at the same indentation."
        )
    if found := _LINE_MARKER.search(stubs):
        raise A4Error(
            f"Students would get the line `{found[0].strip()}`. Put it between a "
            "'# BEGIN SOLUTION' and an '# END SOLUTION' line."
        )
    return stubs


def stub_source(assignment: Assignment) -> str:
    """The module that students start from."""
    source = read_source(solution_path(assignment))
    with explained(f"{SOLUTIONS}/{assignment.module}.py"):
        return strip_solutions(source)


def solution_with(assignment: Assignment, *replacements: str) -> str:
    """The reference module followed by other code, whose functions replace the reference's."""
    return "\n\n".join([read_source(solution_path(assignment)), *replacements])


@cache
def given_names(assignment: Assignment) -> frozenset[str]:
    """What the handed-out module defines in full, or takes from the course's package."""
    source = solution_with(assignment)
    lines, names = source.splitlines(), set()
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            if not any("# BEGIN SOLUTION" in line for line in lines[node.lineno : node.end_lineno]):
                names.add(node.name)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == PACKAGE:
            names.update(alias.asname or alias.name for alias in node.names)
    in_stub = parse_submission(
        stub_source(assignment), assignment.file, assignment
    ).program.bindings
    return frozenset(names.intersection(in_stub).difference(assignment.functions))
