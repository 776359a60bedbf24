"""Every library that is imported is declared, by the part of the project that imports it."""

import tomllib

import pytest

from grading.authoring.libraries import (
    course_requirements,
    imports_of,
    kit_requirements,
    modules_of,
)
from grading.material import BUNDLED

PROJECT = tomllib.loads((BUNDLED / "pyproject.toml").read_text(encoding="utf-8"))
EVERYTHING = PROJECT["project"]["dependencies"]
STUDENTS = [*kit_requirements(), *course_requirements()]
DECLARED = {
    "a4kit": kit_requirements(),
    "a4": STUDENTS,
    "solutions": STUDENTS,
    "notebooks": STUDENTS,
    "tests/exercises": STUDENTS,
    "grading": EVERYTHING,
}


def test_the_project_installs_all_that_students_get():
    assert set(STUDENTS) - set(EVERYTHING) == set()


@pytest.mark.parametrize("folder", DECLARED)
def test_every_import_is_declared(folder):
    # That file imports a library only for a value of that library's.
    paths = set((BUNDLED / folder).rglob("*.py")) - {BUNDLED / "a4kit" / "libraries.py"}
    imported = {name for path in paths for name in imports_of(path)}
    assert imported
    assert imported - set(DECLARED) - modules_of(DECLARED[folder]) == set()
