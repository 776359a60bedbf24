"""The rules of docs/architecture.md."""

import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from a4kit.assignment import assignments, course_libraries

ROOT = Path(__file__).parents[1]
ENGINE = ("a4kit", "grading")
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in (*ENGINE, "a4", "solutions")
    for path in (ROOT / package).rglob("*.py")
}
ROOMS = [
    *("rules", "gradebook", "scoring", "reading", "ledger", "opening", "collecting", "authoring"),
    *("marking", "publishing", "similarity", "nbgrader", "demo", "commands"),
]


@cache
def imports(module):
    """Wherever they stand: also those inside a function, or for annotations only."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else node.module for name in inner}
    return found


def is_in(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def users_of(*packages):
    return {user for user in MODULES if any(is_in(used, *packages) for used in imports(user))}


@pytest.mark.parametrize(
    ("used", "allowed"),
    [
        ("solutions", ["solutions"]),
        ("a4", ["a4", "solutions"]),
        ("grading", ["grading"]),
        ("sqlite3", ["grading.gradebook"]),
        ("sqlalchemy", ["grading.gradebook"]),
        ("nbgrader", ["grading.gradebook", "grading.nbgrader"]),
    ],
)
def test_only_these_import_it(used, allowed):
    assert users_of(used)
    assert {user for user in users_of(used) if not is_in(user, *allowed)} == set()


def test_no_imports_run_in_a_circle():
    TopologicalSorter({module: imports(module) - {module} for module in MODULES}).prepare()


def test_a_room_of_grading_imports_only_the_rooms_before_it():
    entries = ("grading.cli", "grading.__main__", "grading.nbconfig")
    assert set(ROOMS) == {path.parent.name for path in ROOT.glob("grading/*/__init__.py")}
    for position, room in enumerate(ROOMS):
        later = [f"grading.{name}" for name in ROOMS[position:]]
        allowed = (*later, *entries, *(["grading.settings"] if room == "rules" else []))
        assert {user for user in users_of(later[0]) if not is_in(user, *allowed)} == set(), room


def test_the_rules_are_short_and_read_no_file_database_or_clock():
    rules = {module: path for module, path in MODULES.items() if is_in(module, "grading.rules")}
    sources = [path.read_text("utf-8") for path in rules.values()]
    assert sum(source.count("\n") for source in sources) < 600
    rules["grading.digests"] = MODULES["grading.digests"]
    sources.append(rules["grading.digests"].read_text("utf-8"))
    pure = ("collections.abc", "datetime", "decimal", "hashlib", "itertools", "math", "typing")
    used = set().union(*map(imports, rules))
    assert {each for each in used if not is_in(each, *pure, "msgspec", *rules)} == set()
    impure = r"\.(now|today|utcnow|fromtimestamp|astimezone\(\))|\b(open|input|print|__import__)\("
    assert not any(re.search(impure, source) for source in sources)


def test_the_engine_names_no_content():
    course = assignments().values()
    names = {name for each in course for name in (each.name, each.module, *each.functions)}
    names |= {path.stem for path in ROOT.glob("a4/datasets/[a-z]*.py")} - {"published"}
    names |= {library.name for library in course_libraries()} | {"scikit", "wine", "hopkins"}
    content = re.compile(rf"(?<![a-z])({'|'.join(names)})(?![a-z])", re.IGNORECASE)
    files = [path for top in ENGINE for path in (ROOT / top).rglob("*.*") if path.suffix != ".pyc"]
    files.remove(ROOT / "a4kit" / "libraries.py")  # which knows their tables and figures
    found = {
        (path.relative_to(ROOT).as_posix(), word)
        for path in files
        for word in content.findall(path.read_text("utf-8", errors="ignore"))
    }
    assert found == set()


def test_the_commands_start_without_heavy_imports():
    code = "import sys, a4, a4kit.cli, grading.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "rich", "nbgrader", "nbformat"}.isdisjoint(loaded)
