"""An assignment without questions. A process loads one course, so each command gets its own."""

import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from a4.checks.pca import assignment as PCA
from grading.course import Course
from tests.grades import submission_id
from tests.marking.helpers import jupyter_lab, nbgrader, read_rows

ROOT = Path(__file__).parents[2]
RIGHT = "s1000001"


def drop_questions(copy):
    """Leave `pca` with only a title and its exercises."""
    cells = [f'# %% [markdown] exercise="{each.name}"\n# Do it.\n' for each in PCA.exercises]
    (copy / "notebooks/pca.py").write_text("\n".join(["# %% [markdown]\n# # PCA\n", *cells]))
    run(copy, "grading", "build")


def run(folder, package, *arguments, code=0):
    command = [sys.executable, "-m", package, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def page(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The demo's class: right, mistaken, blank, late, and without code."""
    folder = tmp_path_factory.mktemp("no-report")
    copy = folder / "copy"
    for name in ("a4", "solutions", "notebooks", "tests/exercises"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.rmtree(copy / "a4/checks/ssc")
    drop_questions(copy)
    run(copy, "grading", "init", folder / "first")
    run(copy, "grading", "demo", folder / "demo", "--students", 5)
    return folder / "demo/course"


def test_the_code_is_the_whole_grade(course):
    right, wrong, blank, late, absent = read_rows(course / "pca-grades.csv")
    assert (right["grade"], right["status"], right["report_score"]) == ("10.0", "final", "")
    assert float(wrong["grade"]) == pytest.approx(10 * float(wrong["code_score"]) / 8, abs=0.051)
    assert (blank["grade"], late["status"], late["late_penalty"]) == ("0.0", "final", "1")
    assert (absent["grade"], absent["status"]) == ("0.0", "missing code")


def test_collect_asks_for_no_report(course, tmp_path):
    (tmp_path / RIGHT).mkdir()
    (tmp_path / RIGHT / "notes.docx").write_text("not a report in the wrong format")
    said = run(course, "grading", "collect", "pca", tmp_path, "--no-git")
    assert "pca: 4 complete, 1 late, 1 missing." in said


def test_no_page_speaks_of_a_report(course):
    feedback = page(course / "feedback" / RIGHT / "pca/pca.html")
    assert "Code, 100%" in feedback.text
    overview = page(course / "pca-class.html")
    assert len(overview.select("#exercises .stack")) == len(PCA.exercises)
    nbgrader(course, "generate_assignment", "pca")
    cover = (course / "release/pca/pca.ipynb").read_text()
    for text in (feedback.body.text, overview.body.text, cover):
        assert "report" not in text.lower()


def test_there_is_no_mark_sheet(course):
    assert "has no report" in run(course, "grading", "marks", "pca", "--output", "m.csv", code=1)


def test_the_marking_page_has_only_the_exercises(course, tmp_path):
    address = f"formgrader/submissions/{submission_id(Course(course), PCA, RIGHT)}/"
    with (
        jupyter_lab(course, tmp_path) as (url, token),
        urllib.request.urlopen(f"{url}{address}?token={token}") as reply,
    ):
        shown = BeautifulSoup(reply.read(), "html.parser")
    assert [tab.text for tab in shown.select("nav button")] == ["Code", "Notebook", "Exercises"]


def test_a4_report_makes_no_pdf_and_still_checks_the_code(course):
    clone = course.parent / "repositories/s1000003"
    said = run(clone, "a4kit", "report", "pca")
    assert "pca has no report" in said
    assert "are not started" in said
    assert not list(clone.glob("*.pdf"))
