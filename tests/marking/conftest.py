import io
import shutil
from datetime import datetime

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from pypdfium2 import PdfDocument
from traitlets.config.loader import PyFileConfigLoader

from a4.checks.pca import assignment as PCA
from a4kit.report import render_pdf
from grading.course import Course
from grading.demo.download import SimulatedUpload, write_brightspace_zip
from grading.nbgrader.setup import init_course
from grading.reference import solution_path
from tests.marking.helpers import (
    ADA,
    ATTACK,
    BOB,
    CY,
    DEE,
    ROSTER,
    a4_grade,
    mark,
    nbgrader,
    set_rules,
)

RIGHT = solution_path(PCA).read_text(encoding="utf-8")
# Exercise 5 earns nothing, which leaves 7 of 8.
WRONG = f"{RIGHT}\n\ndef only_num(X, non_num_idx):\n    raise ValueError({ATTACK!r})\n"
KNOWN_MISTAKE = f"{RIGHT}\n\ndef only_num(X, non_num_idx):\n    return X[:, list(non_num_idx)]\n"


def _hostile_notebook():
    outputs = [
        new_output("display_data", {"text/html": ATTACK, "text/plain": "a table"}),
        new_output("display_data", {"application/javascript": "alert(3)"}),
        new_output("display_data", {"image/svg+xml": '<svg onload="alert(4)"/>'}),
        new_output("stream", text=f"</pre>{ATTACK}"),
    ]
    prose = f"{ATTACK} [a](javascript:alert(5)) [b](page.html) ![x](/leak.png) $\\text{{{ATTACK}}}$"
    cells = [
        new_markdown_cell(f"### Question 2: my answer\n{prose}"),
        new_code_cell(f"print({ATTACK!r})", outputs=outputs),
    ]
    return nbformat.writes(new_notebook(cells=cells)).encode()


def _without_bookmarks(pdf):
    copy = PdfDocument.new()
    copy.import_pages(PdfDocument(pdf))
    copy.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.fixture(scope="session")
def download(tmp_path_factory):
    """Ada is all right, Bob has one mistake, Cy lacks the report and Dee the code."""
    answers = {q.number: f"Answer {q.number}. " + "It depends. " * 90 for q in PCA.questions}
    pdf, other = (
        render_pdf(PCA, ADA, {n: text for n, text in answers.items() if n != skipped})
        for skipped in (6, 4)
    )
    files = {
        "Ada Voorbeeld": {"A4.py": RIGHT.encode(), f"A4_{ADA}.pdf": pdf},
        "Bob van der Berg": {
            "A4.py": WRONG.encode(),
            f"A4_{BOB}.pdf": _without_bookmarks(other),
            "pca.ipynb": _hostile_notebook(),
            "page.html": ATTACK.encode(),
        },
        "Cy Codeonly": {f"A4_{CY}.py": KNOWN_MISTAKE.encode()},
        "Dee Reportonly": {f"A4_{DEE}.pdf": pdf},
    }
    uploads = [
        SimulatedUpload(user, name, datetime(2024, 3, 30, 21, 26), theirs)
        for user, (name, theirs) in enumerate(files.items(), start=41001)
    ]
    return write_brightspace_zip(tmp_path_factory.mktemp("download") / "pca.zip", uploads)


@pytest.fixture(scope="session")
def _autograded(tmp_path_factory, download):
    course = init_course(tmp_path_factory.mktemp("autograded"))
    set_rules(course, "[grading]\njobs = 1")
    (course.root / "roster.csv").write_text(ROSTER, encoding="utf-8")
    a4_grade(course.root, "roster", "roster.csv")
    a4_grade(course.root, "collect", "pca", download)
    nbgrader(course.root, "autograde", "pca")
    return course


@pytest.fixture
def course(_autograded, tmp_path):
    """The class, autograded and not marked."""
    return Course(shutil.copytree(_autograded.root, tmp_path / "course"))


@pytest.fixture
def marked(course):
    """Ada has 10.0: everything but the bonus. Bob has 6.5: 7 of 8, and 4.5 of 9."""
    mark(course, ADA, [1, 1, 1, 1, 1, 0, 1, 1, 2])
    mark(course, BOB, [1, 0.5, 0, 1, 0, 0, 1, 0, 1])
    return course


@pytest.fixture
def api(course):
    """nbgrader as formgrader's buttons call it, which spares the seconds of a new process."""
    config = PyFileConfigLoader(str(course.root / "nbgrader_config.py")).load_config()
    return NbGraderAPI(CourseDirectory(config=config), config=config)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()
