"""A lecturer's own copy of the course: all that they may edit, and none of the engine."""

from collections.abc import Iterable
from pathlib import Path

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, SOLUTIONS, material_root
from grading.authoring.files import filled, read_tree, write_tree
from grading.authoring.handout.needs import matches
from grading.material import exercise_tests_folder, mark_as_own, masters_folder
from grading.reference import stub_source


def write_copy(folder: Path, chosen: list[Assignment]) -> None:
    """Copy these assignments of the course in use, with the files that all assignments share."""
    if folder.is_dir() and {entry.name for entry in folder.iterdir()} - {".git", ".DS_Store"}:
        raise A4Error(f"{folder} is not empty, so it was left alone. Name a new folder.")
    files = {
        **read_tree(material_root() / PACKAGE, PACKAGE),
        **read_tree(material_root() / SOLUTIONS, SOLUTIONS),
        **read_tree(masters_folder(), "notebooks"),
        **read_tree(exercise_tests_folder(), "tests/exercises"),
        **{assignment.file: stub_source(assignment).encode() for assignment in chosen},
    }
    files = {
        name: content
        for name, content in files.items()
        if not name.endswith(".ipynb") and _is_needed_for(name, chosen)
    }
    files.setdefault(f"{SOLUTIONS}/__init__.py", b'"""The reference answers."""\n')
    files["README.md"] = filled("copy/README.md", {}).encode()
    files[".gitignore"] = filled("copy/gitignore", {}).encode()
    write_tree(folder, files)
    mark_as_own(folder)


def _is_needed_for(name: str, chosen: list[Assignment]) -> bool:
    """Whether this file of the course is theirs, or is shared by all assignments."""
    return _belongs(name, chosen) or not _belongs(name, assignments().values())


def _belongs(name: str, owners: Iterable[Assignment]) -> bool:
    return matches(name, (pattern for assignment in owners for pattern in _own_files(assignment)))


def _own_files(assignment: Assignment) -> tuple[str, ...]:
    name = assignment.name
    return (
        assignment.file,
        assignment.checks_path,
        f"{SOLUTIONS}/{assignment.module}.py",
        f"{SOLUTIONS}/answers/{name}",
        f"notebooks/{name}.py",
        f"notebooks/targets/{name}-*",
        f"tests/exercises/test_{name}_*",
        *assignment.files,
    )
