"""What a student reads when their computer is in the way."""

import os
import shutil

import pytest

from a4.checks.pca import assignment as PCA
from grading.material import exercise_tests_folder
from grading.reference import solution_with
from tests.handout.helpers import python
from tests.lessons.helpers import Kernel, student_copy, text_of

ADVICE = "Your code could not be run, through no fault of its own."
FAULTS = {
    "import sys; sys.executable = '/gone/python'": "Python could not be started",
    "import tempfile; tempfile.tempdir = '/gone'": "No such file or directory: '/gone",
}


@pytest.fixture
def work(tmp_path):
    wrong = "def only_num(X, non_num_idx):\n    raise ValueError('Xᵀ − λ, Čapek')\n"
    source = solution_with(PCA, f"{wrong}\nprint('loaded')\n")
    student_copy(tmp_path, PCA).write_text(source, encoding="utf-8")
    return tmp_path


def break_python(folder, monkeypatch, code):
    (folder / "site").mkdir()
    (folder / "site" / "sitecustomize.py").write_text(code, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(folder / "site"), prepend=os.pathsep)


@pytest.mark.parametrize("code", FAULTS)
def test_the_command_says_why_no_worker_starts(work, monkeypatch, code):
    break_python(work, monkeypatch, code)
    done = python(work, "-m", "a4kit", "check", "mean_impute")
    advice, cause = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    assert ADVICE in advice
    assert FAULTS[code] in cause


def test_so_does_pytest(work, monkeypatch):
    break_python(work, monkeypatch, next(iter(FAULTS)))
    shutil.copytree(exercise_tests_folder(), work / "tests")
    said = python(work, "-m", "pytest", "tests/test_exercises.py", "-k", "mean_impute").stdout
    assert f"___\n{ADVICE}" in said
    assert "a4kit/" not in said


def test_so_does_the_notebook(work, monkeypatch):
    break_python(work, monkeypatch, next(iter(FAULTS)))
    with Kernel(work) as kernel:
        kernel.execute("%reload_ext a4.lesson\nimport a4")
        for cell in ("a4.check('mean_impute')", "from a4 import reduction"):
            [error] = kernel.execute(cell, allow_errors=True)
            [said] = error.get("traceback") or [text_of([error])]
            assert said.startswith(ADVICE)


def test_a_pipe_on_windows_tells_passing_from_failing(work):
    done = python(work, "-m", "a4kit", "check", "pca", PYTHONIOENCODING="latin-1")
    assert "[ok] Exercise 4, mean_impute" in done.stdout
    assert "[X] Exercise 5, only_num" in done.stdout
    assert "XT - ?, Capek" in done.stdout
