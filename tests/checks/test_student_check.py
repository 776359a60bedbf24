import pytest
from click.testing import CliRunner
from IPython import InteractiveShell

import a4
from a4.checks.pca import assignment as PCA
from a4kit.cli import main
from a4kit.errors import A4Error
from a4kit.workspace.folder import MANIFEST
from grading.reference import solution_with, stub_source

LEAKY = """
def mean_impute(X_train, X_test):
    return [np.where(np.isnan(X), np.nanmean(X, axis=0), X) for X in (X_train, X_test)]
"""


@pytest.fixture
def notebook():
    yield InteractiveShell.instance()
    InteractiveShell.clear_instance()


def test_a_failure_shows_the_case_the_difference_the_cause_and_the_line(save):
    source = solution_with(PCA, LEAKY)
    save(source)
    line = len(source.splitlines()) - 1
    assert a4.check("mean_impute").results[0].message.splitlines()[:6] == [
        "✗ Exercise 4, mean_impute: 2 of 5 checks pass",
        "  The test set's gaps must be filled from the training set.",
        "    X_train = [[1.], [nan], [2.], [9.]]    X_test = [[nan], [10.]]",
        "    X_test_filled[0, 0]: expected 4, got 10",
        "  The test set's mean was used. Which data may you look at before the final evaluation?",
        f"  See your function in a4/reduction.py, line {line}",
    ]


def test_a_later_exercise_waits_for_the_one_that_it_uses(save):
    save(solution_with(PCA, LEAKY))
    (result,) = a4.check("repeated_cross_validation").results
    assert result.status == "waiting"
    assert "exercise 4 (mean_impute)" in result.message


def test_it_waits_again_once_a_helper_of_the_earlier_exercise_is_broken(save):
    work = """
def only_num(X, idx): return dropped(X, idx)
def approx_X_from_X_with_score(X, fitted, idx): return only_num(X, idx)
def dropped(X, idx): return np.delete(X, idx, axis=1)
"""
    for axis, status in [("axis=1", "failed"), ("axis=0", "waiting"), ("axis=1", "failed")]:
        save(solution_with(PCA, work.replace("axis=1", axis)))
        assert a4.check("approx_X_from_X_with_score").results[0].status == status


def test_a_saved_edit_is_seen(save):
    save(stub_source(PCA))
    assert {result.status for result in a4.check("pca").results} == {"not started"}
    save(solution_with(PCA))
    assert a4.check("pca").passed


def test_work_that_is_only_in_the_notebook_is_pointed_out(save, notebook):
    save(stub_source(PCA) + "def only_num(X, idx): return X[:, kept]")
    notebook.run_cell("kept = [1]\ndef mean_impute(a, b): return a, b")
    assert "in the notebook, but a4/reduction.py still has the stub" in str(a4.check("mean_impute"))
    assert "It exists only in your notebook, which" in str(a4.check("only_num"))


def test_the_check_says_first_if_the_grader_would_take_another_file(save, tmp_path):
    (tmp_path / MANIFEST).write_text("{}")
    (tmp_path / "A4.py").write_text(solution_with(PCA), encoding="utf-8")
    save(stub_source(PCA) + LEAKY)
    assert "the grader would take A4.py" in str(a4.check("mean_impute")).splitlines()[0]


def test_the_students_text_stays_text_in_the_notebook(save):
    save(solution_with(PCA, "def only_num(X, idx): raise ValueError('<script>x</script>')"))
    page = a4.check("only_num")._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_a_wrong_array_is_drawn_beside_the_expected_one(save):
    save(solution_with(PCA, "def only_num(X, idx): return np.delete(X, idx, 1)[:, ::-1]"))
    assert a4.check("only_num")._repr_html_().count("<caption>") == 2


def test_a_missing_nicety_gets_advice_and_costs_nothing(save):
    plain = "def center_and_scale(X): return (X - X.mean(0)) / X.std(0), X.mean(0), X.std(0)"
    save(solution_with(PCA, plain))
    report = a4.check("center_and_scale")
    assert report.passed
    assert "Optional, for no points: a constant column" in str(report)


def test_hints_come_one_at_a_time():
    shown = [str(a4.hint("affinity_matrix")).splitlines() for _ in range(3)]
    assert [len(lines) - 1 for lines in shown] == [1, 2, 2]


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(A4Error, match="Did you mean 'mean_impute'"):
        a4.check("mean_inpute")


@pytest.mark.parametrize(
    ("source", "plain", "ci", "summary"),
    [
        (stub_source(PCA), 1, 0, "pca: not started"),
        (solution_with(PCA, LEAKY), 1, 1, "`mean_impute` | ❌ failing"),
        (
            stub_source(PCA) + "def only_num(X, i): return np.delete(X, i, 1)",
            1,
            1,
            "⚪ not started",
        ),
        (solution_with(PCA), 0, 0, "pca: 8 of 8 exercises pass"),
    ],
    ids=["blank", "wrong", "partial", "right"],
)
def test_exit_codes_and_the_job_summary(save, tmp_path, source, plain, ci, summary):
    save(source)
    path = tmp_path / "summary.md"
    runner = CliRunner(env={"GITHUB_STEP_SUMMARY": str(path)})
    assert runner.invoke(main, ["check", "pca"]).exit_code == plain
    assert runner.invoke(main, ["check", "--ci"]).exit_code == ci
    assert summary in path.read_text(encoding="utf-8")
