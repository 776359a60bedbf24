"""A digest of all in the course that can decide a score, and of nothing that is only wording.

It is made from the text of the course's files, so that no command has to run the checks for it.
"""

import ast
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.basics.files import digest, regular_files
from a4kit.material import PACKAGE, SOLUTIONS, material_root
from a4kit.runner.submission.provided import closed_modules, open_entries, text_digest
from grading.reference import given_names, solution_path

SCORING_VERSION = 5  # raise it whenever a change to the engine can change a score

_WORDING = {"title", "hints", "mistakes", "mistake", "description"}  # keywords of the checks
_DECLARING = ("Exercise", "check", "expect")  # the calls that take them
_COMPARE = "a4kit.checks.compare"  # its functions take the name to show first


@cache
def fingerprint(assignment: Assignment, imports: tuple[str, ...] = ()) -> str:
    """`imports` are the course's modules that one submission uses."""
    root = material_root()
    checks = [path for path in assignment.folder.glob("*.py") if path.name != "__init__.py"]
    code = _with_imports([solution_path(assignment), *checks, *_files_of(imports)])
    parts = {path.relative_to(root).as_posix(): _meaning(path)[0] for path in code}
    parts |= {
        path.relative_to(root).as_posix(): text_digest(path.read_bytes())
        for path in _data(assignment)
    }
    rules = assignment.stem, sorted(closed_modules()), sorted(given_names(assignment))
    summary = [SCORING_VERSION, rules, sorted(parts.items())]
    return digest(json.dumps(summary).encode())


def _data(assignment: Assignment) -> Iterator[Path]:
    """Any file that is not code may be read by a check or a helper. Records and answers are not."""
    root = material_root()
    shared = (path for path in assignment.folder.parent.glob("[!.]*") if path.is_file())
    places = [root / PACKAGE / name for name in open_entries()]
    places += [*shared, assignment.folder, root / SOLUTIONS]
    for place in places:
        for inner in regular_files(place) if place.is_dir() else [""]:
            path = place / inner
            if path.suffix != ".py" and not inner.startswith(("records/", "answers/")):
                yield path


def _with_imports(start: Iterable[Path]) -> set[Path]:
    found = list(dict.fromkeys(start))
    for path in found:
        found += [other for other in _files_of(_meaning(path)[1]) if other not in found]
    return set(found)


def _files_of(modules: Iterable[str]) -> list[Path]:
    """The files of those modules that are the course's, but for the packages that only group."""
    files = []
    for module in sorted(set(modules)):
        parts = module.split(".")
        is_group = len(parts) == 1 or (parts[:2] == [PACKAGE, "checks"] and len(parts) <= 3)
        if parts[0] in (PACKAGE, SOLUTIONS):
            place = material_root().joinpath(*parts)
            files.append(place.with_suffix(".py"))
            if not is_group:
                files.append(place / "__init__.py")
    return [file for file in files if file.is_file()]


@cache
def _meaning(path: Path) -> tuple[str, set[str]]:
    """The digest of a module without its comments and messages, and the modules that it imports."""
    tree = ast.parse(path.read_bytes(), path)
    nodes = list(ast.walk(tree))
    package = path.relative_to(material_root()).parts[:-1]
    imported = {name for node in nodes for name in imported_by(node, package)}
    is_check = package[:2] == (PACKAGE, "checks")
    _blank_messages(nodes, is_check)
    return digest(ast.unparse(tree).encode()), imported


def imported_by(node: ast.AST, package: tuple[str, ...]) -> Iterator[str]:
    """What may be a module, of all that this node of a file in `package` imports."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        base: list[str] = []
        if isinstance(node, ast.ImportFrom):
            base += package[: len(package) + 1 - node.level] if node.level else ()
            base += node.module.split(".") if node.module else ()
        for alias in node.names:
            parts = base + alias.name.split(".")
            yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))


def _blank_messages(nodes: list[ast.AST], is_check: bool) -> None:
    """A string counts as wording only where it certainly is. Any other may decide a verdict."""
    comparing = {
        alias.asname or alias.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module == _COMPARE
        for alias in node.names
    }
    removed: list[ast.AST] = []
    for node in nodes:
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not _is_docstring(each)] or [ast.Pass()]
        if is_check and isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            removed += [*node.exc.args, *node.exc.keywords]
            node.exc.args, node.exc.keywords = [], []
        elif isinstance(node, ast.Call) and is_check:
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if name in _DECLARING:
                removed += [keyword for keyword in node.keywords if keyword.arg in _WORDING]
                node.keywords = [each for each in node.keywords if each.arg not in _WORDING]
            if node.args and name in (*_DECLARING, *comparing):
                first, node.args[0] = node.args[0], _without_text(node.args[0])
                if first is not node.args[0]:
                    removed.append(first)

    # A variable that only such messages read is a message too.
    in_messages = {id(inner) for message in removed for inner in ast.walk(message)}
    reads = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    only_shown = {n.id for n in reads} - {n.id for n in reads if id(n) not in in_messages}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if name in only_shown:
                node.value = _without_text(value)


def _without_text(value: ast.expr) -> ast.expr:
    if isinstance(value, ast.IfExp):
        return ast.IfExp(value.test, _without_text(value.body), _without_text(value.orelse))
    is_text = isinstance(getattr(value, "value", None), str) or isinstance(value, ast.JoinedStr)
    return ast.Constant("") if is_text else value


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
