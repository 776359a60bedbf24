"""Given code is restored in the student's namespace, and earlier exercises run on our side."""

import numpy as np
import pytest

from a4kit.runner.worker import Limits
from tests.runner.helpers import linux_only, run, submit, value

GIVEN = """
import math
from a4.evaluation import NFolds
def first(x):
    raise NotImplementedError
def given(x):
    return math.floor(first(x))
"""


def test_restored_code_calls_the_students_functions(launcher):
    source = """
        def first(x):
            return x + OFFSET
        OFFSET = 1.5
        def given(x):
            return "edited"
        def f():
            return given(1), NFolds.__name__
    """
    context = {"given": GIVEN, "restore": ["given", "NFolds"]}
    assert value(launcher, source, context=context) == (2, "NFolds")


@pytest.mark.parametrize("names", ["given", "*"])
def test_given_code_may_be_imported_from_the_handout(spawned, names):
    source = f"from a4.reduction import {names}\nfirst = abs\ndef f():\n    return given(-2.5)\n"
    assert value(spawned, source, context={"given": GIVEN}) == 2


def test_stand_ins_replace_every_route_to_an_earlier_exercise(launcher):
    source = """
        import numpy as np
        def first(x:
        alias = first
        def f(default=first):
            return first(np.ones(1))[0], alias(x=2), default(3), given(4)
    """
    context = {"given": GIVEN, "restore": ["given"], "stand_ins": {"first": lambda x: 2 * x}}
    assert value(launcher, source, context=context) == (2, 4, 6, 8)


def test_a_stand_in_is_gone_at_the_next_load(launcher):
    submission = submit("def first():\n    return 0\ndef f():\n    return first()\n")
    with launcher.worker() as worker:
        worker.load(submission, ["f"], stand_ins={"first": lambda: 1})
        assert worker.call("f", {}).value == 1
        worker.load(submission, ["f"])
        assert worker.call("f", {}).value == 0


def test_an_exception_crosses_over_without_its_source(launcher):
    context = {"stand_ins": {"first": np.linalg.inv}}
    failure = run(launcher, "def f():\n    return first([[0]])\n", context=context)
    assert (failure.error, failure.message) == ("LinAlgError", "Singular matrix")
    assert failure.frames == (("A4.py", 2, "f"),)


def test_large_data_that_the_checker_gave_may_be_handed_on(local):
    context = {"stand_ins": {"first": np.sum}}
    source = "def f(X):\n    return first(X)\n"
    assert value(local, source, context=context, X=np.ones((6000, 30))) == 180_000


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
    context = {"stand_ins": {"first": stand_in}}
    assert run(local, source, limits=Limits(cpu_seconds=0.3), context=context).kind == kind
