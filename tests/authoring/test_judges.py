"""A check that could not be fair stops its author, and not a student."""

import pytest

from tests.authoring.courses import add_assignment, marked
from tests.authoring.helpers import refuse, succeed

FILE = "a4/checks/week/f.py"
TRIPS = "def judge(results, case):\n    len(results['result'])\n"


@pytest.mark.parametrize(
    ("body", "check", "complaint"),
    [
        (
            "return n",
            TRIPS + "exercise.expect('A', {'n': 1}, judge=judge)",
            f"{FILE}, line 5: the reference fails this check: TypeError",
        ),
        (
            "return n",
            "exercise.expect('A', {'n': 1}, judge=lambda r, case: r['result'] > 1, private=True)",
            f"{FILE}, line 4: the reference fails this check",
        ),
        (
            "return n",
            "exercise.expect('A', {'n': 1}, raises=KeyError)",
            "expected the call to raise KeyError",
        ),
        (
            "n.sort()",
            "exercise.expect('A', {'n': [2, 1]}, changes='n', keeps_arguments=True)",
            "the reference fails this check: Side",
        ),
        (
            "return n",
            "exercise.expect('A', {'n': {1: 'a'}}, judge=lambda r, case: r['result'].get(1))",
            "its judge must give True or False",
        ),
        ("return n", "exercise.expect('A', {'m': 1, 'n': 2})", "`n` is argument 2 of this case"),
        (
            "return 1",
            "from types import SimpleNamespace as S\n"
            "exercise.expect('A', {'n': [S(a=1)]}, keeps_arguments=True)",
            "`n` is not plain data",
        ),
        ("return {'mean': n + 0.2 - 0.3}", "exercise.expect('A', {'n': 0.1})", "rounding error"),
        ("return iter([n])", "exercise.expect('A', {'n': 1})", "list_iterator, which is not plain"),
        ("return [0] * n", "exercise.expect('A', {'n': 10**6})", "The result is too large"),
        ("return n", "exercise.expect('A', 1)", f"{FILE}, line 4: A case is a dict"),
    ],
)
def test_the_build_stops_with_the_cause(tmp_path, body, check, complaint):
    add_assignment(tmp_path, "week", marked("f(n)", body), {"f": check})
    assert complaint in refuse(tmp_path, "a4-grade build")


def test_verify_refuses_to_demand_the_references_random_numbers(tmp_path):
    solution = "import numpy as np" + marked("f(n)", "return np.random.rand(n)")
    add_assignment(tmp_path, "week", solution, {"f": "exercise.expect('A', {'n': 3})"})
    succeed(tmp_path, "a4-grade build")
    said = refuse(tmp_path, "a4-grade verify")
    assert "fails the reference itself with other random numbers" in said
    assert "Students see all its cases" in said
    assert "The reference loses points" not in said
