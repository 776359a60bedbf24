"""Tolerances, and the retry with the reference, on a lecturer's own exercises."""

import json

import pytest

from tests.authoring.courses import add_assignment, marked, scores
from tests.authoring.helpers import succeed

GIVEN = """
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

Point = namedtuple("Point", "x y")


class BadInput(Exception):
    def __init__(self, text, place):
        super().__init__(text)
"""
REFUSING = "if not text:\n        raise BadInput('empty', 0)\n    return int(text)"
CATCHING = "try:\n        return parse(text)\n    except BadInput:\n        return 0"
# The reference, the check's case and options, and a wrong answer.
EXERCISES = {
    "kelvin(c)": ("return c + 273.15", "{'c': 272908.6}, margin=0.01", "return c + 275"),
    "about(n)": ("return 10**n", "{'n': 7}, margin=1", "return 10**n + 50"),
    "price(n)": ("return Decimal('1999.99') * n", "{'n': 1}", "return Decimal('2000.00')"),
    "third(n)": ("return Fraction(n, 3)", "{'n': 1}", "return 0.333333"),
    "flip(a)": ("a.reverse()\n    return a", "{'a': [1, 2]}, changes='a'", None),
    "flipped(a)": ("return flip(a[:])", "{'a': [1, 2]}, keeps_arguments=True", "return flip(a)"),
    "corner(n)": ("return Point(n, 2 * n)", "{'n': 1}", "return Point(n, n)"),
    "height(n)": ("return corner(n).y", "{'n': 1}", None),
    "parse(text)": (REFUSING, "{'text': ''}, raises='BadInput'", "return int(text)"),
    "or_zero(text)": (CATCHING, "{'text': ''}", None),
    "slope()": ("return 4217", "", "return 1"),
    "predict(x)": ("return slope() * x", "{'x': 3}, private=True", None),
    "rises(x)": ("return predict(x) > 0", "{'x': 1}", "return predict(x)"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    course = tmp_path_factory.mktemp("fair")
    right = GIVEN + "".join(marked(head, own[0]) for head, own in EXERCISES.items())
    wrong = GIVEN + "".join(marked(head, own[2] or own[0]) for head, own in EXERCISES.items())
    checks = {h.partition("(")[0]: f"exercise.expect('A', {e[1]})" for h, e in EXERCISES.items()}
    add_assignment(course, "week", right, checks)
    succeed(course, "a4-grade build")
    reference, student = scores(course, "week", right, wrong.replace("return 1\n", "return 7\n"))
    assert {each["score"] for each in reference.values()} == {1}
    return student


@pytest.mark.parametrize("name", ["kelvin", "about", "price", "third"])
def test_a_margin_or_an_exact_number_gets_no_share_on_top(results, name):
    assert results[name]["score"] == 0


def test_a_retry_hides_no_change_to_an_argument(results):
    assert (results["flip"]["score"], results["flipped"]["score"]) == (1, 0)


def test_a_mistake_costs_once_with_the_modules_own_classes(results):
    names = "corner", "height", "parse", "or_zero"
    assert [results[name]["score"] for name in names] == [0, 1, 0, 1]


def test_a_private_value_is_not_lent_through_another_exercise(results):
    assert "expected True, got 7" in results["rises"]["message"]
    assert "4217" not in json.dumps(results)
