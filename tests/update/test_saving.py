"""JupyterLab's own requests, before and after a correction that adds a line."""

import asyncio

import pytest

from a4kit.update import update
from a4kit.update.saving import CorrectedFiles
from a4kit.workspace.folder import MANIFEST
from tests.handout.helpers import commit, git, read

OLD = "import a\n\n\ndef f():\n    pass\n"
ADDED = "import b\n"
NEW = ADDED + OLD


def publish(teacher, text):
    (teacher / "m.py").write_text(text)
    (teacher / MANIFEST).write_text(f'{{"url": null, "edition": {len(text)}}}')
    commit(teacher)


@pytest.fixture
def student(tmp_path):
    """They opened the file, and took the correction after that."""
    git(tmp_path, "init", "teacher")
    publish(tmp_path / "teacher", OLD)
    git(tmp_path, "clone", "teacher", "student")
    request(tmp_path / "student", require_hash=True)
    publish(tmp_path / "teacher", NEW)
    update(tmp_path / "student")
    return tmp_path / "student"


def request(folder, **options):
    asyncio.run(CorrectedFiles(root_dir=str(folder)).get("m.py", **options))


def save(folder, text):
    model = {"type": "file", "format": "text", "content": text}
    asyncio.run(CorrectedFiles(root_dir=str(folder)).save(model, "m.py"))
    return read(folder / "m.py")


def test_a_tab_that_has_not_shown_the_line_cannot_delete_it(student):
    request(student)  # a download
    request(student, content=False, require_hash=True)  # the look before each save
    assert save(student, OLD + "mine = 1\n") == NEW + "mine = 1\n"


def test_the_line_stays_deleted_once_a_tab_has_shown_it(student, tmp_path):
    request(student, require_hash=True)
    assert save(student, OLD) == OLD
    assert update(student).changed == []

    publish(tmp_path / "teacher", NEW + "later = 2\n")
    update(student)
    assert read(student / "m.py") == save(student, OLD) == OLD + "later = 2\n"


def test_opening_what_another_editor_saved_over_the_correction_does_not_lose_it(student):
    (student / "m.py").write_text(OLD)
    request(student, require_hash=True)
    assert save(student, OLD) == NEW
