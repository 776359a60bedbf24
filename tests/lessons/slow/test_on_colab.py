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
from grading.authoring.single_notebook import write_single_notebook
from tests.edition.helpers import cell_with, with_answers, with_code
from tests.lessons.helpers import pictures_of, text_of

COLAB = """
numpy==2.1.3 pandas==2.2.3 scikit-learn==1.6.1 numba==0.61.2 cvxpy==1.6.7 scipy<1.17
ipython==7.34.0 ipykernel==6.17.1 ipywidgets==7.7.1 matplotlib<3.11 click psutil rich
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


@pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())
def test_a_solved_lesson_runs_to_its_end(assignment, colab, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", str(colab))
    write_single_notebook(assignment, tmp_path / "lesson.ipynb")
    notebook = nbformat.read(tmp_path / "lesson.ipynb", 4)
    notebook = with_answers(with_code(notebook, assignment), assignment)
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
    assert not re.search("could not finish|waits for|has replaced", said)
