"""What an answer finds ready to import, the same on a student's machine and in the grader."""

import json
import sys
from functools import cache

from a4kit.assignment import assignments, course_libraries
from a4kit.basics.files import digest, regular_files
from a4kit.material import PACKAGE, SOLUTIONS, material_root
from a4kit.workspace.folder import MANIFEST

# These come with a4kit itself.
_ALWAYS_THERE = {"a4kit", "numpy", "PIL", "IPython", "ipywidgets", "pytest", "rich", "click"}
_ALWAYS_THERE |= {"psutil", "typing_extensions"}


@cache
def library_names() -> frozenset[str]:
    """The packages that the grader is sure to have, besides Python's own."""
    declared = (name for each in course_libraries() for name in (each.name, *each.brings))
    return frozenset(_ALWAYS_THERE.union(declared))


@cache
def course_files() -> dict[str, str]:
    """The files in a4/ that are not a student's, each with the start of its digest."""
    root, stubs = material_root(), {each.file for each in assignments().values()}
    if (root / MANIFEST).is_file():  # in a handout, the student's own files lie among them
        files = json.loads((root / MANIFEST).read_bytes())["files"]
    else:
        paths = (f"{PACKAGE}/{path}" for path in regular_files(root / PACKAGE))
        files = {path: text_digest((root / path).read_bytes()) for path in paths}
    return {p: files[p] for p in files if p.startswith(f"{PACKAGE}/") and p not in stubs}


def text_digest(data: bytes) -> str:
    return digest(data if b"\0" in data else data.replace(b"\r\n", b"\n"))[:16]


@cache
def course_entries() -> dict[str, str]:
    """What the course has directly in a4/, by the name under which it would be imported."""
    names = {path.split("/")[1] for path in course_files()}
    return {f"{PACKAGE}.{name.removesuffix('.py')}": name for name in names}


@cache
def closed_modules() -> frozenset[str]:
    """Importing one of these would be a way around doing an exercise."""
    declared = (name for assignment in assignments().values() for name in assignment.closed)
    own = (f"{PACKAGE}.{name}" for name in ("checks", "lesson", *declared))
    return frozenset({SOLUTIONS, "grading", *own})


def open_entries() -> list[str]:
    """The names in a4/ of all that an answer may import or read."""
    return [name for module, name in course_entries().items() if module not in closed_modules()]


def is_library(module: str) -> bool:
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names or top in library_names()


def is_closed(module: str) -> bool:
    return not closed_modules().isdisjoint((module.partition(".")[0], _two_parts(module)))


def is_course_module(module: str) -> bool:
    return module == PACKAGE or _two_parts(module) in course_entries()


def is_provided(module: str) -> bool:
    """Tell whether the name is taken, so that a student's file cannot stand in for it."""
    return is_library(module) or is_course_module(module) or is_closed(module)


def is_course_file(path: str) -> bool:
    """Tell whether a handed-in path is a copy of something in the course's a4/."""
    _, found, inside = f"/{path}".rpartition(f"/{PACKAGE}/")
    return bool(found) and inside.partition("/")[0] in course_entries().values()


def _two_parts(module: str) -> str:
    return ".".join(module.split(".")[:2])
