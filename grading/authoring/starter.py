"""A small working assignment, for a lecturer to grow into their own."""

import keyword
import re
import sys
from importlib import import_module, invalidate_caches
from importlib.util import find_spec

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, SOLUTIONS, material_root
from grading.authoring.files import filled, write_tree

_NAME = re.compile(r"[a-z][a-z0-9_]{0,17}")  # it starts each cell's id, which must be short


def add_assignment(name: str) -> list[str]:
    """Write its sources into the course in use, and return their paths."""
    if not _NAME.fullmatch(name) or keyword.iskeyword(name):
        raise A4Error(
            f"{name!r} cannot be the name of an assignment, which is a Python module's too. Use up "
            "to 18 small letters, digits and underscores, starting with a letter, as in 'week_3'."
        )
    templates = {
        f"{PACKAGE}/checks/{name}/__init__.py": "declaration.py",
        f"{PACKAGE}/checks/{name}/{name}_example.py": "checks.py",
        f"{SOLUTIONS}/{name}.py": "solution.py",
        f"{SOLUTIONS}/answers/{name}/{name}_example.md": "answers.md",
        f"notebooks/{name}.py": "lesson.py",
    }
    _require_free(name)
    number = max(assignment.number for assignment in assignments().values()) + 1
    title = name.replace("_", " ").capitalize()
    fields = {"name": name, "number": number, "title": title, "stem": name.upper()}
    files = {path: filled(f"assignment/{t}", fields).encode() for path, t in templates.items()}
    write_tree(material_root(), files)
    invalidate_caches()
    assignments.cache_clear()
    return list(files)


def _require_free(name: str) -> None:
    folders = (PACKAGE, f"{PACKAGE}/checks", SOLUTIONS, f"{SOLUTIONS}/answers", "notebooks")
    paths = [f"{folder}/{name}{suffix}" for folder in folders for suffix in ("", ".py")]
    owners = [path for path in paths if (material_root() / path).exists()]
    owners += [
        f"the assignment {other.name}"
        for other in assignments().values()
        if name in map(str.lower, (other.stem, *other.functions))
    ]
    if hasattr(import_module(PACKAGE), name):
        owners.append(f"{PACKAGE}.{name}")
    # A kernel imports from the notebook's folder first, so the master would hide such a module.
    if name in sys.stdlib_module_names or find_spec(name):
        owners.append("a Python module")
    if owners:
        raise A4Error(f"The name {name!r} is taken by {owners[0]}. Choose another.")
