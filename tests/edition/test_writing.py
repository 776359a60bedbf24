import base64
import io
import re
import zipfile

import nbformat
import pytest

from a4kit.assignment import assignments
from grading.authoring.handout import handout_files
from grading.authoring.lessons import marking_guide, student_notebook
from tests.authoring.helpers import append, refuse, snapshot, succeed
from tests.edition.helpers import exercise_cell, saved
from tests.handout.test_contents import ROOT
from tests.lessons.helpers import Kernel, text_of


def unpacked(notebook):
    text = re.search(r'start_here\("""(.*?)"""', notebook.cells[1].source, re.S)[1]
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(text))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("name", assignments())
def test_it_carries_the_engine_and_its_own_part_of_the_handout_and_no_answer(editions, name):
    files, notebook = unpacked(editions[name]), editions[name]
    engine = {f"a4kit/{path}": content for path, content in snapshot(ROOT / "a4kit").items()}
    assert engine.items() <= files.items() <= (handout_files() | engine).items()
    assert [a.name for a in assignments().values() if a.file in files] == [name]
    everything = b" ".join([*files.values(), *(c.source.encode() for c in notebook.cells)])
    assert b"BEGIN SOLUTION" not in everything
    for guide in marking_guide(assignments()[name]).values():
        lines = [line for line in guide.model_answer.splitlines() if len(line.split()) > 12]
        assert not [line for line in lines if line.encode() in everything]


@pytest.mark.parametrize("name", assignments())
def test_its_text_is_true_without_files_and_its_cells_fold_in_both_front_ends(editions, name):
    notebook = editions[name]
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells[2:])
    untrue = r"a4 (lab|check|report|hint)|\bgit\b|and push|terminal|[Ss]ave the file|attachment:"
    assert not re.findall(untrue, text)
    assert not re.findall(r"\]\((?!https?:|#|data:)[^)]*\.\w+\)", text)
    folded = [cell for cell in notebook.cells if "jupyter" in cell.metadata]
    assert folded[0] is notebook.cells[1]
    assert all(c.metadata.cellView == "form" and c.source.startswith("#@title ") for c in folded)
    assert "Download .ipynb" not in str(student_notebook(assignments()[name]))


def test_an_added_assignment_runs_and_is_scored_as_one_notebook(tmp_path):
    succeed(tmp_path, "a4-grade new . --only pca")
    succeed(tmp_path, "a4-grade add rows")
    succeed(tmp_path, "a4-grade notebook rows --output out/rows.ipynb")
    notebook = nbformat.read(tmp_path / "out" / "rows.ipynb", 4)
    cell = exercise_cell(notebook, "rows_example")
    cell.source = cell.source.replace("raise NotImplementedError", "return X.mean(axis=0)")
    with Kernel(tmp_path) as kernel:  # a folder with another `a4` in it
        ran = kernel.run(notebook)
    said = text_of([output for cell in ran.cells for output in cell.get("outputs", [])])
    assert "✓ Exercise 1, rows_example" in said
    assert "array([68.,  3.])" in said
    assert "return X.mean" not in (tmp_path / "a4" / "rows.py").read_text()
    (tmp_path / "out" / "mine.ipynb").write_bytes(saved(ran))
    assert "mine.ipynb: 1 of 1" in succeed(
        tmp_path, "a4-grade score --assignment rows out/mine.ipynb"
    )

    assert "someone's work" in refuse(tmp_path, "a4-grade notebook rows --output out/mine.ipynb")
    succeed(tmp_path, "a4-grade notebook rows --output out/rows.ipynb")
    assert "End its name in .ipynb" in refuse(tmp_path, "a4-grade notebook rows --output rows.txt")
    append(tmp_path / "a4" / "rows.py", "\nimport math\n")
    assert "a4-grade build" in refuse(tmp_path, "a4-grade notebook rows --output rows.ipynb")
