import pytest

from a4.checks.pca import assignment as PCA
from a4kit.checks.catalogue import select
from a4kit.checks.local import warm_launcher
from grading.authoring.answers import Answer, known_answers
from grading.authoring.verify import misjudgements, problems_of
from grading.reference import solution_with
from tests.checks.conftest import grader_of

EVERYTHING = [pytest.param(*pair, id=pair[1].name) for pair in select(None)]


@pytest.mark.parametrize(("assignment", "exercise"), EVERYTHING)
def test_every_known_answer_gets_its_verdict_and_its_message(assignment, exercise):
    problems = problems_of(grader_of(assignment), exercise, warm_launcher())
    assert list(problems) == []


def test_there_are_enough_known_answers():
    right = [answer.right for pair in select(None) for answer in known_answers(*pair)]
    assert right.count(True) >= 30
    assert right.count(False) >= 80


@pytest.mark.parametrize(
    ("right", "name", "body", "complaint"),
    [
        (True, "any", "return X", "loses points"),
        (False, "any", "return np.delete(X, idx, axis=1)", "gets full marks"),
        (False, "rows dropped", "return X[:, idx]", "does not get its own message"),
    ],
)
def test_a_misjudged_answer_is_reported(grade, right, name, body, complaint):
    answer = Answer("only_num", right, name, f"def only_num(X, idx): {body}")
    (problem,) = misjudgements(answer, grade(solution_with(PCA, answer.code)))
    assert complaint in problem
