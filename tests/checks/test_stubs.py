import pytest

from a4.checks.pca import assignment as PCA
from a4kit.errors import A4Error
from grading import reference
from grading.authoring import stubs


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    # BEGIN SOLUTION\n    return 42\n",
        "def f():\n    #begin solution\n    return 42\n    # END SOLUTION\n",
        "def f():\n    # BEGIN SOLUTION\n    return 42\n  # END SOLUTION\n",
    ],
)
def test_mistyped_markers_never_let_a_solution_through(source):
    with pytest.raises(A4Error, match="END SOLUTION"):
        reference.strip_solutions(source)


def test_the_generator_renews_a_stub_but_never_overwrites_work(tmp_path, monkeypatch):
    path = tmp_path / "reduction.py"
    monkeypatch.setattr(stubs, "stub_path", lambda assignment: path)
    path.write_text(stubs.stub_source(PCA).replace("Exercise 5.", "Old text."), encoding="utf-8")
    stubs.write_stubs(PCA)
    assert path.read_text(encoding="utf-8") == stubs.stub_source(PCA)

    work = stubs.stub_source(PCA).replace("raise NotImplementedError", "return X", 1)
    path.write_text(work, encoding="utf-8")
    with pytest.raises(A4Error, match="holds work in `center_and_scale`"):
        stubs.write_stubs(PCA)
    assert path.read_text(encoding="utf-8") == work
