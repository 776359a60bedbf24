import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from a4.checks.pca import assignment as PCA
from a4kit.checks import notebook


def test_the_names_that_a_saved_notebook_defines(tmp_path, monkeypatch):
    monkeypatch.setattr(notebook, "work_folder", lambda: tmp_path)
    (saved := tmp_path / PCA.notebook).parent.mkdir()
    saved.write_text("<<<<<<< HEAD")
    assert notebook.defined_in_notebook(PCA) == set()

    code = "def f(\n    x,\n):\n    local = 1\nclass C: ...\nk=3\nother == 4"
    cells = [new_code_cell(code), new_markdown_cell("prose = no code")]
    nbformat.write(new_notebook(cells=cells), saved)
    assert notebook.defined_in_notebook(PCA) == {"f", "C", "k"}
