"""`test_copies.py` puts them all through `a4-grade verify`."""

from a4kit.checks.catalogue import select
from grading.authoring.answers import known_answers


def test_there_are_enough_known_answers():
    right = [answer.right for pair in select(None) for answer in known_answers(*pair)]
    assert right.count(True) >= 30
    assert right.count(False) >= 80
