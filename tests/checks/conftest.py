from functools import cache

import pytest

from a4.checks.pca import assignment as PCA
from a4kit.checks import files
from a4kit.checks.local import warm_launcher
from grading.authoring.verify import grade_source
from grading.scoring.grader import Grader


@cache
def grader_of(assignment):
    return Grader(assignment, b"a secret for the tests")


@pytest.fixture
def grade():
    """Grade the text of a module, and give each exercise's result by name."""
    return lambda source, assignment=PCA: grade_source(
        grader_of(assignment), source, warm_launcher()
    )


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Save a text as the file that `a4.check` looks at."""
    path = tmp_path / "a4" / "reduction.py"
    path.parent.mkdir()
    monkeypatch.setattr(files, "_elsewhere", {"pca": path})
    return lambda source: path.write_text(source, encoding="utf-8")
