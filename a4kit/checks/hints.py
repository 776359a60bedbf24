"""Hand out an exercise's hints, one more each time."""

from collections import Counter

from a4kit.checks.catalogue import select
from a4kit.checks.corrections import follow_corrections
from a4kit.checks.report import Hint
from a4kit.errors import A4Error
from a4kit.exercise import Exercise

_asked: Counter[str] = Counter()


def one_exercise(name: str) -> Exercise:
    follow_corrections()
    chosen = [exercise for _, exercise in select(name)]
    if len(chosen) > 1:
        raise A4Error(f"Name one exercise, such as {chosen[0].name!r}.")
    return chosen[0]


def next_hint(name: str) -> Hint:
    exercise = one_exercise(name)
    _asked[exercise.name] += 1
    return Hint(exercise, _asked[exercise.name])
