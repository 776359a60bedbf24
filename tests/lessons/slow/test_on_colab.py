"""The one notebook, in a kernel with the libraries that Colab has. It installs them first."""

import json
import re
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from a4kit.assignment import assignments
from a4kit.checks.passes import check_ids
from grading.authoring.single_notebook import write_single_notebook
from grading.nbgrader.setup import init_course
from grading.scoring.grader import Grader
from tests.collecting.helpers import PCA
from tests.edition.front_end import FrontEnd, graded, held_for_a_pass
from tests.edition.helpers import cell_with, with_answers, with_code
from tests.lessons.helpers import Kernel, pictures_of, text_of
from tests.lessons.slow.colab_answers import ANSWERS

COLAB = """
numpy==2.1.3 pandas==2.2.3 scikit-learn==1.6.1 numba==0.61.2 cvxpy==1.6.7 scipy<1.17
ipython==7.34.0 ipykernel==6.17.1 ipywidgets==7.7.1 matplotlib<3.11 click psutil rich lxml
"""
CHANGES = {  # a student's cell, and the lesson's cell that it is put above
    "pca": ("big_X = big_X.round(1)", "Run the third arm"),
    "ssc": ("Y_wine = scale(Y_wine, axis=1)", "The sweep over λ"),
}


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    """A folder in which Jupyter finds the kernel "colab"."""
    folder = tmp_path_factory.mktemp("colab")
    subprocess.run(["uv", "venv", "--python", sys.executable, folder / "venv"], check=True)
    subprocess.run(["uv", "pip", "install", "-p", folder / "venv", *COLAB.split()], check=True)
    start = [str(folder / "venv/bin/python"), "-m", "ipykernel", "-f", "{connection_file}"]
    (spec := folder / "kernels/colab").mkdir(parents=True)
    (spec / "kernel.json").write_text(json.dumps({"argv": start, "display_name": "Colab"}))
    return folder


def solved_notebook(assignment, folder):
    write_single_notebook(assignment, folder / "lesson.ipynb")
    notebook = nbformat.read(folder / "lesson.ipynb", 4)
    return with_answers(with_code(notebook, assignment), assignment)


@pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())
def test_a_solved_lesson_runs_to_its_end(assignment, colab, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", str(colab))
    notebook = solved_notebook(assignment, tmp_path)
    change, above = CHANGES[assignment.name]
    user = cell_with(notebook, above)
    place = notebook.cells.index(user)
    notebook.cells[place:place] = new_code_cell("1 / 0"), new_code_cell(change)

    resources = {"metadata": {"path": str(tmp_path)}}
    NotebookClient(notebook, kernel_name="colab", resources=resources).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    said = text_of(outputs)
    assert [each.ename for each in outputs if "ename" in each] == ["ZeroDivisionError"]
    assert re.search(r"8 of 8 exercises pass\.\n.*error: \[\d+\] \(ZeroDivisionError\)\.$", said)
    assert set(re.findall(r"works with your (.*?), not", said)) == {f"`{change.split()[0]}`"}
    assert "works with your" in text_of(user.outputs) and pictures_of(user.outputs)
    assert not re.search("could not finish|waits for|has replaced|will stop working", said)

    # The grader knows each check by the name that the board recorded for it there.
    cases = Grader(assignment, b"any secret").public_cases
    recorded = re.findall(r"checks=([\w,]+)", outputs[-1].data["text/html"])
    assert recorded == [",".join(check_ids(each, cases).values()) for each in assignment.exercises]


def test_answers_that_work_only_there_are_held_here(colab, tmp_path, monkeypatch):
    """With `-s`, it prints which of them the student was not warned of."""
    monkeypatch.setenv("JUPYTER_PATH", str(colab))
    solved, notebooks, unwarned = solved_notebook(PCA, tmp_path), [], []
    with Kernel(tmp_path, "colab") as kernel:
        for name, code in ANSWERS.items():
            front = FrontEnd(kernel, solved, has_ids=False).start()
            function = re.search(r"def (\w+)", code)[1]
            front.exercises[function].source = code
            front.run(front.exercises[function])
            said = front.run(front.checks[function])
            assert "✓" in said, (name, said)
            unwarned += [] if "will stop working" in said else [name]
            notebooks.append(front.save(tmp_path))
        said = front.run(front.board)
        assert "has a code cell that was not run" in said and "Without the package" not in said
    print(f"Warned of {len(ANSWERS) - len(unwarned)} of {len(ANSWERS)}, but not of {unwarned}")

    course = init_course(tmp_path / "course")
    standings = dict(zip(ANSWERS, graded(course, notebooks), strict=True))
    assert [name for name, each in standings.items() if not held_for_a_pass(each)] == []
    for each in standings.values():
        assert each.grade is None and each.result.score < 8
        assert "the cell as it was handed in, on " in each.reason and "numpy 2.1.3" in each.reason
    assert len(standings) == 20
