"""The libraries that students install: those of a4kit, and those that the assignments declare."""

import ast
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import a4kit
from a4kit.assignment import Assignment, Library, assignments, course_libraries
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, SOLUTIONS, material_root
from a4kit.runner.submission.provided import library_names
from grading.authoring.files import Files
from grading.material import master_path

KIT = Path(a4kit.__file__).parent


def kit_requirements() -> list[str]:
    lines = (KIT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def course_requirements() -> list[str]:
    return sorted({line for library in course_libraries() for line in library.requirements})


def libraries_for(chosen: Sequence[Assignment], files: Files) -> list[Library]:
    """Those that these assignments declare, and any other's that their files or lessons import."""
    imported = {name for each in chosen for name in imports_of(master_path(each))}
    for file in (name for name in files if name.endswith(".py")):
        imported |= _imports_in(ast.parse(files[file]))
    own = [library for each in chosen for library in each.libraries]
    return own + [each for each in course_libraries() if imported & {each.name, *each.brings}]


def require_installed() -> None:
    for library in course_libraries():
        if find_spec(library.name) is None:
            wanted = " ".join(f'"{line}"' for line in library.requirements)
            raise A4Error(
                f"The course declares the library {library.name}, which is not installed beside "
                f"a4-grade. Install it there: pip install {wanted}"
            )


def require_declared() -> None:
    """The author's computer has more libraries than a student's, so running proves nothing."""
    known = {PACKAGE, *library_names(), *modules_of(kit_requirements())}
    masters = map(master_path, assignments().values())
    package = material_root() / PACKAGE
    offers = package / "checks" / "libraries.py"  # imports a library only once it is declared
    for path in (*sorted(set(package.rglob("[!.]*.py")) - {offers}), *masters):
        unknown = imports_of(path) - known
        if SOLUTIONS in unknown:
            raise A4Error(
                f"{path} imports {SOLUTIONS}, which students never get. "
                f"Put what they may use in a module of its own under {PACKAGE}/."
            )
        if unknown:
            raise A4Error(
                f"{path} imports {min(unknown)}, which students do not get. "
                "Add it to the `libraries` of an assignment, or do without it."
            )


def modules_of(requirements: Iterable[str]) -> set[str]:
    """The names that these installed packages are imported by."""
    wanted = {canonicalize_name(Requirement(line).name) for line in requirements}
    return {
        module
        for module, packages in packages_distributions().items()
        if wanted.intersection(map(canonicalize_name, packages))
    }


def imports_of(path: Path) -> set[str]:
    """The packages that a file imports anywhere, but for Python's own."""
    try:
        return _imports_in(ast.parse(path.read_bytes()))
    except SyntaxError as error:
        raise A4Error(f"{path}, line {error.lineno}: SyntaxError: {error.msg}") from None


def _imports_in(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names
