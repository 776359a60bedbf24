import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from a4kit.checks.catalogue import select

ROOT = Path(__file__).parents[1]


def imported_by(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield (node.module or "").partition(".")[0]


@pytest.mark.parametrize(
    ("package", "barred"),
    [("a4", {"solutions", "grading", "nbgrader"}), ("solutions", {"grading"})],
)
def test_imports_run_one_way(package, barred):
    assert barred.isdisjoint(imported_by(package))


def test_no_code_in_grading_names_an_exercise():
    names = re.compile("|".join(name for _, e in select(None) for name in e.functions))
    assert [p for p in (ROOT / "grading").rglob("*.py") if names.search(p.read_text("utf-8"))] == []


def test_the_commands_start_without_heavy_imports():
    code = "import sys, a4, a4kit.cli, grading.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "rich", "nbgrader", "nbformat"}.isdisjoint(loaded)
