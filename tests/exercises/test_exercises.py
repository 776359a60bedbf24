"""One test per exercise: the same checks as `a4 check`. Pick some with `pytest -k mean_impute`."""

import pytest

import a4
from a4kit.assignment import assignments

EXERCISES = [
    pytest.param(exercise.name, id=f"{assignment.name}-{exercise.name}")
    for assignment in assignments().values()
    for exercise in assignment.exercises
]


@pytest.mark.parametrize("name", EXERCISES)
def test_exercise(name):
    report = a4.check(name)
    if not report.passed:
        pytest.fail(str(report), pytrace=False)
