"""Given code is restored around the student's, and earlier exercises run on our side."""

import numpy as np
import pytest

from a4kit.runner.worker import Limits
from tests.runner.helpers import call, linux_only, mending, run, submit, value

GIVEN = """
import math
from a4.evaluation import NFolds
def only_num(x):
    raise NotImplementedError
def given(x):
    return math.floor(only_num(x))
"""


def test_given_code_calls_the_students_functions_and_keeps_its_own_imports(launcher):
    source = """
        def only_num(x):
            return x + OFFSET
        OFFSET, math = 1.5, None
        def given(x):
            return "edited"
        def f():
            return given(1), NFolds.__name__
    """
    assert value(launcher, source, mending=mending(GIVEN, ["given", "NFolds"])) == (2, "NFolds")


@pytest.mark.parametrize("names", ["given", "*"])
def test_given_code_may_be_imported_from_the_handout(spawned, names):
    source = f"from a4.reduction import {names}\nonly_num = abs\ndef f(): return given(-2.5)\n"
    assert value(spawned, source, mending=mending(GIVEN, ["given"])) == 2


def test_stand_ins_replace_every_route_to_an_earlier_exercise(launcher):
    source = """
        import numpy as np
        def only_num(x:
        alias = only_num
        def f(default=only_num):
            return only_num(np.ones(1))[0], alias(x=2), default(3), given(4)
    """
    mended = mending(GIVEN, ["given"], only_num=lambda x: 2 * x)
    assert value(launcher, source, mending=mended) == (2, 4, 6, 8)


def test_a_stand_in_is_gone_afterwards(launcher):
    submission = submit("def first():\n    return 0\ndef f():\n    return first()\n")
    with launcher.worker(submission) as worker:
        assert call(worker, mending=mending(first=lambda: 1)).value == 1
        assert call(worker).value == 0


class Mean:
    def __init__(self, start=0):
        self.total_, self._secret = start, "kept"

    def fit(self, X):
        self.total_ += sum(X)
        return self


def test_a_class_stands_in_through_its_public_names_alone(launcher):
    source = """
        def f():
            one, other = Mean(), Mean(start=10)
            return one.fit([1, 2]).fit([3]).total_, other.total_, total(one)
        def g():
            mean = Mean()
            return mean._proxies.ask(".", mean, "_secret", False)
    """
    mended = mending(Mean=Mean, total=lambda mean: mean.total_)
    assert value(launcher, source, mending=mended) == (6, 10, 6)
    assert run(launcher, source, "g", mending=mended).error == "AttributeError"


def test_an_exception_crosses_over_without_its_source(launcher):
    source = "def f():\n    return first([[0]])\n"
    failure = run(launcher, source, mending=mending(first=np.linalg.inv))
    assert (failure.error, failure.message) == ("LinAlgError", "Singular matrix")
    assert failure.frames == (("A4.py", 2, "f"),)


def test_large_data_that_the_checker_gave_may_be_handed_on(local):
    source = "def f(X):\n    return first(X)\n"
    assert value(local, source, mending=mending(first=np.sum), X=np.ones((6000, 30))) == 180_000


def endless(_):
    while True:
        np.mean([1])


@pytest.mark.parametrize(
    ("stand_in", "body", "kind"),
    [
        (abs, "while True: first(1)", "cpu"),
        (abs, "while True: first(1), time.sleep(0.01)", "wall"),
        (endless, "first(1)", "cpu"),
        (np.ones_like, "first(np.ones((1000, 1000)))", "memory"),
        (np.ones_like, "first(np.ones((0, 10**6)))", "memory"),
        (np.ones_like, "first([[0] * 300] * 300)", "memory"),
        (np.zeros, "first(10**7)", "memory"),
        pytest.param(np.ones, "first(10**9)", "memory", marks=linux_only),
    ],
)
def test_stand_ins_cannot_exhaust_the_checker(local, stand_in, body, kind):
    source = f"import time, numpy as np\ndef f():\n    {body}\n"
    assert (
        run(local, source, limits=Limits(cpu_seconds=0.3), mending=mending(first=stand_in)).kind
        == kind
    )
