from functools import cache

import pytest

from a4.checks.pca import assignment as PCA
from a4kit.checks import files
from a4kit.checks.local import warm_launcher
from a4kit.runner.submission import parse_submission
from grading.scoring.grader import Grader


@cache
def grader_of(assignment):
    return Grader(assignment, b"a secret for the tests")


@pytest.fixture
def grade():
    """Grade the text of a module, and give each exercise's result by name."""

    def grade(source, assignment=PCA):
        submission = parse_submission(source, assignment.file, assignment)
        with warm_launcher().worker(submission) as worker:
            return {result.name: result for result in grader_of(assignment).grade_exercises(worker)}

    return grade


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Save a text as the file that `a4.check` looks at."""
    (tmp_path / "a4").mkdir()
    monkeypatch.setattr(files, "_elsewhere", {})

    def save(source, assignment=PCA):
        files.use_file(assignment.name, tmp_path / assignment.file)
        (tmp_path / assignment.file).write_text(source, encoding="utf-8")

    return save
