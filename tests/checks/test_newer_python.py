"""What only a later Python can read holds the grade. A mistake costs what reaches it."""

import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from a4.checks.pca import assignment as PCA
from a4kit.checks.local import warm_launcher
from a4kit.errors import A4Error
from grading.reference import solution_with
from grading.scoring import newer_python
from grading.scoring.newer_python import NEWEST_MINOR
from tests.checks.conftest import grader_of

ANSWER = "def only_num(X, non_num_idx):\n{}\n    return np.delete(X, non_num_idx, axis=1)\n"
NOVELTIES = [
    (12, '    print(f"{"".join([])}")'),
    (12, "    type Row = list"),
    (13, "    def first[T = int](row: T): pass"),
    (14, "    try: pass\n    except KeyError, IndexError: pass"),
    (14, '    t"{X}"'),
]
NEWEST = ANSWER.format(NOVELTIES[-1][1])
on_an_older_python = pytest.mark.skipif(
    sys.version_info.minor >= NEWEST_MINOR, reason="no Python is newer"
)


def score(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return grader_of(PCA).grade(folder, warm_launcher()).score


@pytest.mark.parametrize(("minor", "line"), NOVELTIES)
def test_newer_syntax_never_costs_points(tmp_path, minor, line):
    files = {"A4.py": solution_with(PCA, ANSWER.format(line))}
    if sys.version_info.minor >= minor:
        assert score(tmp_path, files) == 8
    else:
        with pytest.raises(A4Error, match=rf"A4.py, line \d+, .* Python 3.{minor} or later"):
            score(tmp_path, files)


@on_an_older_python
@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"A4.py": f"%time x = 1\ndef broken(:\n    pass\n{NEWEST}"}, "A4.py, line 5"),
        ({"A4.py": "from mine import only_num", "mine.py": NEWEST}, "mine.py, line 2"),
        ({"pca.ipynb": nbformat.writes(new_notebook(cells=[new_code_cell(NEWEST)]))}, "line 2"),
    ],
)
def test_it_is_found_wherever_the_work_is(tmp_path, files, place):
    with pytest.raises(A4Error, match=place):
        score(tmp_path, files)


@pytest.mark.parametrize(
    "line", ["    if X", '    print(f"{X")', "    print 'X'", "    " + "-" * 20_000 + "1"], ids=len
)
def test_a_true_mistake_costs_its_exercise(tmp_path, line):
    assert score(tmp_path, {"A4.py": solution_with(PCA, ANSWER.format(line))}) == 7


@pytest.mark.parametrize("line", ["    from itertools import newer", "    import math; math.newer"])
def test_a_name_that_an_older_grader_lacks_holds_the_grade(tmp_path, monkeypatch, line):
    files = {"A4.py": solution_with(PCA, ANSWER.format(line))}
    monkeypatch.setattr(newer_python, "PYTHON", f"3.{sys.version_info.minor}")
    assert score(tmp_path, files) == 7
    monkeypatch.setattr(newer_python, "PYTHON", f"3.{sys.version_info.minor + 1}")
    with pytest.raises(A4Error, match="only_num uses a name"):
        score(tmp_path, files)
    assert score(tmp_path, {"A4.py": solution_with(PCA, ANSWER.format("    np.typo"))}) == 7
