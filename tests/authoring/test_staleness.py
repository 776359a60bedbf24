"""A score goes stale with all that can decide it, and with nothing else."""

import shutil
import subprocess
import sys

import pytest

from tests.authoring.helpers import append, refuse, succeed
from tests.handout.helpers import read, replace

CHECKS = "a4/checks/pca/center_and_scale.py"
JUDGE = "a4/checks/pca/svd_to_components_and_score.py"
SOLUTION = "solutions/reduction.py"
FINGERPRINT = """
import pathlib, a4kit.material, a4kit.assignment, grading.scoring.fingerprint as scoring
a4kit.material.use_material(pathlib.Path())
print(scoring.fingerprint(a4kit.assignment.find_assignment("pca"), ("a4.figures.style",)))
"""


def fingerprint(copy):
    return subprocess.check_output([sys.executable, "-BPc", FINGERPRINT], cwd=copy)


@pytest.fixture(scope="module")
def before(untouched_copy):
    return fingerprint(untouched_copy)


def edit(path, start, insert):
    text = read(path)
    assert start in text
    path.write_text(text.replace(start, start + insert, 1), encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "start", "insert"),
    [
        (CHECKS, "import numpy as np\n", "# A comment.\n"),
        (CHECKS, 'title="', "Vertaald: "),
        (CHECKS, '@exercise.check("', "Vertaald: "),
        (CHECKS, 'hints=(\n        "', "Vertaald: "),
        (CHECKS, '": "', "Vertaald: "),
        (JUDGE, 'difference = f"', "Vertaald: "),
        (SOLUTION, '"""Exercise 2. ', "Vertaald: "),
        ("a4/checks/pca/__init__.py", 'title="', "Vertaald: "),
        ("a4/checks/libraries.py", '"Is a gap', " vertaald"),
        ("a4/checks/extra/extra_example.py", "(20, 4", "0"),
        ("notebooks/pca.py", "# # ", "Vertaald: "),
    ],
)
def test_wording_and_other_assignments_do_not_count(copy, before, file, start, insert):
    edit(copy / file, start, insert)
    assert fingerprint(copy) == before


@pytest.mark.parametrize(
    ("file", "start", "insert"),
    [
        (CHECKS, "number=1,", " points=2,"),
        (CHECKS, "    yield ", "{} | "),
        (JUDGE, "    if ", "not "),
        (SOLUTION, "# BEGIN SOLUTION\n", "    X = X + 1\n"),
        ("a4/checks/draw.py", "    return ", "2 * "),
        ("a4/evaluation.py", "seed: int | None = 4", "4"),
        ("a4/figures/style.py", "\n\ndef ", "_"),
        ("a4/checks/pca/__init__.py", 'stem="A4",', ' closed=("evaluation",),'),
    ],
)
def test_cases_judges_points_references_and_helpers_count(copy, before, file, start, insert):
    edit(copy / file, start, insert)
    assert fingerprint(copy) != before


def test_a_translation_keeps_the_grades_and_a_new_case_withholds_them(copy):
    checks, course = copy / "a4/checks/extra/extra_example.py", copy / "course"
    succeed(copy, "a4-grade init course")
    append(course / "download/s1234567/EXTRA.py", read(copy / "solutions/extra.py"))
    append(course / "download/s1234567/EXTRA.pdf", "%PDF")
    succeed(course, "a4-grade collect extra download")
    succeed(course, "nbgrader autograde extra")
    export = "a4-grade export extra --format csv --output grades.csv"

    replace(checks, "The result must hold", "Het resultaat is")
    assert "nbgrader autograde" not in succeed(course, export)
    replace(checks, "(20, 4)", "(21, 4)")
    assert "nbgrader autograde" in succeed(course, export)


def test_score_runs_no_code_of_a_hand_in_that_poses_as_a_course(copy, tmp_path):
    succeed(copy, "a4-grade build")
    assert "8 of 8" in succeed(copy, "a4-grade score solutions/reduction.py")
    posing = shutil.copytree(copy, tmp_path / "student")
    append(posing / "a4/__init__.py", "open('planted', 'w')\n")
    assert "never built on this computer" in refuse(posing, "a4-grade score .")
    assert not (posing / "planted").exists()
