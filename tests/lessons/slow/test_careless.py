"""The one notebook in a careless student's hands: in real JupyterLab, and many times at random."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect, sync_playwright

from grading.authoring.single_notebook import write_single_notebook
from grading.nbgrader.setup import init_course
from tests.collecting.helpers import PCA
from tests.edition.front_end import graded, held_for_a_pass
from tests.edition.helpers import exercise_cell, with_answers, with_code
from tests.edition.test_at_random import hold_the_promise
from tests.handout.test_lab import CHROMIUM, PATIENCE, run, select

SCRATCH = "def only_num(X, mine):\n    return np.delete(X, mine, axis=1)"


@pytest.fixture
def blank(tmp_path):
    write_single_notebook(PCA, tmp_path / "pca.ipynb")
    return nbformat.read(tmp_path / "pca.ipynb", 4)


@pytest.fixture
def page(blank, tmp_path):
    """The last cell is a right try of an exercise, whose own cell is wrong."""
    notebook = with_answers(with_code(blank, PCA), PCA)
    exercise_cell(notebook, "only_num").source = "def only_num(X, wrong):\n    return X"
    notebook.cells += [new_code_cell(SCRATCH), new_code_cell('a4.lesson.board("pca")')]
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = ["--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1"]
    with (
        subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=tmp_path,
            env={**os.environ, **{name: str(tmp_path / name) for name in homes}},
            stderr=subprocess.PIPE,
            text=True,
        ) as server,
        sync_playwright() as playwright,
    ):
        try:
            links = (re.search(r"http://127\S+token=\w+", line) for line in server.stderr)
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            page.set_default_timeout(PATIENCE)
            page.goto(next(filter(None, links))[0].replace("/lab?", "/lab/tree/mine.ipynb?"))
            page.locator(".jp-Notebook .jp-Cell").first.wait_for()
            yield page
        finally:
            server.terminate()
            server.communicate()


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
def test_a_right_scratch_cell_is_run_and_deleted(page, tmp_path):
    def says(cell, text):
        expect(run(page, cell)).to_contain_text(text, timeout=PATIENCE)

    says("def start_here", "Ready")
    says("def only_num(X, wrong)", "This now counts")
    says(SCRATCH, "Another cell that ran defines only_num too")
    says('a4.check("only_num")', "✓")
    says('a4.lesson.board("pca")', "In mine.ipynb, as last saved:\n- Several cells define only_num")
    page.screenshot(path=tmp_path / "two tries.png")
    select(page, SCRATCH)
    page.evaluate("jupyterapp.commands.execute('notebook:delete-cell')")
    says('a4.lesson.board("pca")', "The code that counted for only_num is gone")
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")

    [standing] = graded(init_course(tmp_path / "course"), [(tmp_path / "mine.ipynb").read_bytes()])
    assert standing.result.score == 7 and "with other code" in held_for_a_pass(standing).details[0]


def test_the_board_holds_for_many_more_students(blank, tmp_path):
    solved, seeds = with_answers(with_code(blank, PCA), PCA), range(4, 24)
    n_lower = hold_the_promise(seeds, solved, blank, init_course(tmp_path / "course"), tmp_path)
    print(f"{n_lower} of {len(seeds)} were graded below their board, and held")
    assert 0 < n_lower < len(seeds)
