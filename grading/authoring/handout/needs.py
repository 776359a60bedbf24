"""Which of the course's files go out: those that the assignments at hand use or declare."""

import ast
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, material_root
from a4kit.runner.submission.provided import open_entries
from grading.authoring.files import Files, read_tree
from grading.authoring.generated import generated_files
from grading.authoring.lessons.master import given_code
from grading.authoring.private import public_sources
from grading.material import BUNDLED, exercise_tests_folder, masters_folder
from grading.reference import stub_source
from grading.scoring.fingerprint import imported_by

_CHECKS = f"{PACKAGE}/checks"
_ALWAYS = (f"{PACKAGE}/lesson.py", "tests/conftest.py", "tests/test_exercises.py")


def candidates() -> Files:
    """All that could go out, by its path in a handout. None of it is generated."""
    files = read_tree(material_root() / PACKAGE, PACKAGE)
    files |= read_tree(exercise_tests_folder(), "tests")
    beside_lessons = read_tree(masters_folder(), "notebooks")
    # Records on disk may be stale, and an instructor may have tried an answer in a stub.
    sources = ["notebooks/*.py", "notebooks/*.ipynb", "notebooks/targets"]
    sources += [f"{_CHECKS}/*/records", *(each.file for each in assignments().values())]
    return {
        n: content for n, content in (files | beside_lessons).items() if not matches(n, sources)
    }


def files_for(chosen: Sequence[Assignment], held: Collection[str] = ()) -> Files:
    """What students need of the course for these assignments. What they hold already, they keep."""
    full = candidates()
    for assignment in chosen:
        full |= generated_files(assignment)
    public = dict(full)
    for assignment in chosen:
        public |= public_sources(assignment, full)

    start = [*_own_files(chosen, full), *held]
    for assignment in chosen:
        _require_named_singly(assignment, full.keys() - generated_files(assignment))
        start += generated_files(assignment)
    lessons = [code for assignment in chosen for code in _lesson_code(assignment)]
    used = _reached(start, public, lessons, chosen)

    declared = [pattern for assignment in chosen for pattern in _declared(assignment)]
    swept = {name for name in used if matches(name, declared) and name not in declared}
    swept -= _reached(set(start) - swept, public, lessons, chosen)
    for assignment in assignments().values():
        _require_private_apart(assignment, full, swept)
    for name in sorted(_reached(start, full, lessons, chosen) - used):
        if name.startswith(f"{PACKAGE}/") and not name.startswith(f"{_CHECKS}/"):
            raise A4Error(
                f"Only a private check uses {name}, but there an answer could read it during "
                f"grading. Move it beside that check, into {_CHECKS}/<assignment>/."
            )
    withheld = Counter[str]()
    for name in (name for name in full if full[name] != public[name]):
        withheld += _file_names(name, full[name]) - _file_names(name, public[name])
    for name in sorted(name for name in used if name.startswith(f"{_CHECKS}/")):
        if posixpath.basename(name) in withheld and not matches(name, declared):
            raise A4Error(
                f"{name} would go out, but a private check names a file like that. Give private "
                "data a name of its own, or declare this file in the assignment's `files`."
            )
    return {name: public[name] for name in sorted(used)}


def unreleased_at(assignment: Assignment) -> tuple[str, ...]:
    """The helpers and data that go out only after this one, and that its answers may not read."""
    if material_root() == BUNDLED:  # that course is public
        return ()
    chosen = up_to(assignment)
    files = candidates() | {each.file: stub_source(each).encode() for each in chosen}
    lessons = [code for each in chosen for code in _lesson_code(each)]
    start = [*_own_files(chosen, files), *(each.file for each in chosen)]
    rest = files.keys() - _reached(start, files, lessons, chosen)
    open_parts = [f"{PACKAGE}/{name}" for name in open_entries()]
    return tuple(sorted(name for name in rest if matches(name, open_parts)))


def _own_files(chosen: Sequence[Assignment], files: Collection[str]) -> list[str]:
    """What these assignments consist of or declare, but for what is generated."""
    own = list(_ALWAYS)
    for assignment in chosen:
        own += [f"{assignment.checks_path}/__init__.py", *(e.file for e in assignment.exercises)]
        own += [name for name in files if name.startswith("tests/") and _owner(name) is assignment]
        own += [name for name in files if matches(name, _declared(assignment))]
    return own


def _require_named_singly(assignment: Assignment, files: Iterable[str]) -> None:
    """A folder or a pattern could take a private check's data along."""
    if not any(check.is_private for each in assignment.exercises for check in each.checks):
        return
    declared = _declared(assignment)
    for name in sorted(files):
        is_data = name.startswith(f"{assignment.checks_path}/") and not name.endswith(".py")
        if is_data and name not in declared and matches(name, declared):
            raise A4Error(
                f"The `files` of {assignment.name} cover {name}, which may be a private check's. "
                "In that folder, name each public file by itself."
            )


def _require_private_apart(assignment: Assignment, files: Files, swept: set[str]) -> None:
    """Nothing that its private checks use may go out with another assignment, or by a pattern.

    `swept` are the files that only a pattern takes along. This reads the checks as text, since
    they may still be a draft.
    """
    own = (name for name in files if name.endswith(".py") and _owner(name) is assignment)
    code = "\n".join(files[name].decode(errors="replace") for name in own)
    if not re.search(r"private\s*=\s*True", code):
        return
    for other in re.findall(rf"^\s*(?:from|import) +(?:\.\.|{PACKAGE}\.checks\.)(\w+)", code, re.M):
        if other in assignments() and other != assignment.name:
            raise A4Error(
                f"{assignment.name} has private checks, and imports from {_CHECKS}/{other}/, which "
                f"goes out with {other}. Move what is private into {assignment.checks_path}/, and "
                "what they share into a module of its own."
            )
    for name in sorted(swept):
        if re.search(rf"['\"/]{re.escape(posixpath.basename(name))}['\"]", code):
            raise A4Error(
                f"{name} would go out with a declared folder or pattern, but a private check of "
                f"{assignment.name} may use it. Move it into {assignment.checks_path}/, or if it "
                "is public, name it by itself in `files`."
            )


def left_out(handed_out: Collection[str]) -> list[str]:
    """The helpers and data that stay behind, but for those that plainly wait for their turn."""
    waiting = [each for each in assignments().values() if each.notebook not in handed_out]
    declared = [pattern for each in waiting for pattern in _declared(each)]
    rest = sorted(candidates().keys() - set(handed_out))
    return [name for name in rest if _owner(name) not in waiting and not matches(name, declared)]


def up_to(last: Assignment) -> list[Assignment]:
    """What is out by the time of this one."""
    return [each for each in assignments().values() if each.number <= last.number]


def matches(name: str, patterns: Iterable[str]) -> bool:
    """A pattern may stand for a folder."""
    return any(fnmatchcase(name, each) or fnmatchcase(name, f"{each}/*") for each in patterns)


def _declared(assignment: Assignment) -> list[str]:
    return [re.sub("^tests/exercises/", "tests/", each).rstrip("/") for each in assignment.files]


def _owner(name: str) -> Assignment | None:
    """The assignment of which this file is a part, and not just a helper."""
    owners = (
        each
        for each in assignments().values()
        if matches(name, [each.file, each.checks_path, f"tests/test_{each.name}[_.]*"])
    )
    return max(owners, key=lambda each: len(each.name), default=None)


def _lesson_code(assignment: Assignment) -> list[ast.AST]:
    """What students are given of it: no model answer, and no example for a scratch cell."""
    from IPython.core.inputtransformer2 import TransformerManager

    trees: list[ast.AST] = []
    for source in given_code(assignment):
        body = re.sub(r"\A(# )?%%.*", "", source)
        with suppress(SyntaxError):  # a cell that is not Python imports nothing
            trees.append(ast.parse(TransformerManager().transform_cell(body)))
    return trees


def _reached(
    start: Iterable[str], files: Files, lessons: list[ast.AST], chosen: Sequence[Assignment]
) -> set[str]:
    """Add the modules that these import, and the data whose path their strings spell out."""
    found = [name for name in dict.fromkeys(start) if name in files]
    words = {PACKAGE}

    def follow(tree: ast.AST, file: str) -> None:
        folders = tuple(file.split("/")[:-1])
        words.update(folders)
        modules = {".".join(folders[:end]) for end in range(1, len(folders) + 1)}
        for node in ast.walk(tree):
            modules.update(imported_by(node, folders))
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                words.update(re.split(r"[/\\]", node.value))
        for path in sorted(module.replace(".", "/") for module in modules):
            for name in (f"{path}.py", f"{path}/__init__.py"):
                if (owner := _owner(name)) and owner not in chosen:
                    raise A4Error(
                        f"{file} imports {name}, which is a part of {owner.name}, and that does "
                        "not go out with it. Move what they share into a module of its own."
                    )
                if name in files and name not in found:
                    found.append(name)

    for tree in lessons:
        follow(tree, "The lesson")
    for name in found:
        if name.endswith(".py"):
            follow(_parsed(name, files[name]), name)
    data = (name for name in files if name.startswith(f"{PACKAGE}/") and not name.endswith(".py"))
    named = (name for name in data if words.issuperset(name.split("/")))
    return {name for name in (*found, *named) if _owner(name) in (None, *chosen)}


def _file_names(name: str, content: bytes) -> Counter[str]:
    """The last part of each string in this module."""
    values = (n.value for n in ast.walk(_parsed(name, content)) if isinstance(n, ast.Constant))
    return Counter(re.split(r"[/\\]", text)[-1] for text in values if isinstance(text, str))


def _parsed(name: str, content: bytes) -> ast.AST:
    try:
        return ast.parse(content)
    except SyntaxError as error:
        raise A4Error(f"{name}, line {error.lineno}: SyntaxError: {error.msg}") from None
