import inspect
import pickle
import re

import pytest

from a4.checks.pca import assignment as PCA
from a4kit.checks.records import public_cases
from grading.reference import solution_with, stub_source
from grading.scoring.grader import Grader
from solutions import reduction
from tests.checks.conftest import grader_of

IMPUTE = PCA.exercises[3]


def losing(results):
    return [name for name, result in results.items() if result.score < result.max_score]


def test_the_last_exercises_count_although_all_before_them_are_stubs(grade):
    late = (reduction.repeated_cross_validation, reduction.approx_X_from_X_with_score)
    results = grade("\n".join([stub_source(PCA), *map(inspect.getsource, late)]))
    assert [result.score for result in results.values()] == [0, 0, 0, 0, 0, 0, 1, 1]
    assert "a mistake costs only once" in results["repeated_cross_validation"].message


@pytest.mark.parametrize(
    "shortcut",
    [
        "def mean_impute(a, b): return preprocess(a, b, [])[:2]",
        "def mean_impute(a, b):\n from solutions.reduction import mean_impute as f\n return f(a,b)",
        "from a4.reduction import mean_impute",
    ],
)
def test_no_route_leads_from_an_exercise_to_its_own_reference(grade, shortcut):
    results = grade(solution_with(PCA, shortcut))
    assert losing(results) == ["mean_impute"]
    assert results["mean_impute"].score == 0


def test_a_damaged_given_function_is_restored(grade):
    assert losing(grade(solution_with(PCA, "def preprocess(*arguments): return None"))) == []


def test_a_helper_of_ones_own_under_a_given_name_does_not_double_a_mistake(grade):
    helper = inspect.getsource(reduction.preprocess).replace(
        "def preprocess(", "def preprocess(_, "
    )
    user = inspect.getsource(reduction.repeated_cross_validation)
    user = user.replace("= preprocess(", "= preprocess(0, ")
    wrong = "def only_num(X, idx): return np.delete(X, idx, axis=0)"
    assert losing(grade(solution_with(PCA, helper, user, wrong))) == ["only_num"]


def test_a_syntax_error_costs_its_own_exercise_only(grade):
    results = grade(solution_with(PCA, "def only_num(X, non_num_idx):\n    return X[:, (\n"))
    assert losing(results) == ["only_num"]
    assert results["only_num"].mistakes == ("syntax error",)


def test_memorised_outputs_earn_nothing_and_the_feedback_keeps_the_secret(grade):
    table = {
        repr(tuple(case.arguments.values())): [a.tolist() for a in case.expected.values()]
        for check in IMPUTE.checks
        for case in public_cases(IMPUTE, check).values()
    }
    memoriser = f"TABLE = {table}\ndef mean_impute(a, b): return TABLE[repr((a, b))]"
    result = grade(solution_with(PCA, memoriser))["mean_impute"]
    assert result.score == 0
    assert "not for fresh inputs" in result.message
    assert "array(" not in result.message  # the KeyError would have spelt out the secret inputs


def test_secret_cases_follow_the_secret():
    def drawn(grader):
        return pickle.dumps([*grader.secret_cases(IMPUTE, IMPUTE.checks[0]).values()][-1].arguments)

    assert drawn(Grader(PCA, b"a secret for the tests")) == drawn(grader_of(PCA))
    assert drawn(Grader(PCA, b"another")) != drawn(grader_of(PCA))


def test_feedback_gives_no_instructions_for_work_that_is_over(grade):
    half = "def center_and_scale(X):\n print('a thought')\n return X, X.mean(0), X.std(0)"
    results = grade(stub_source(PCA) + half)
    assert "`uncenter_and_unscale` is not started." in results["center_and_scale"].message
    for result in results.values():
        assert not re.search("Write|save|paste|hint|a thought", result.message)
