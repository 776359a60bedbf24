"""The code of simulated students, for the demo, the tests and the benchmarks."""

import ast
import random
import re
from typing import Literal

from a4kit.assignment import Assignment
from grading.authoring.answers import known_answers
from grading.reference import solution_with, stub_source

AnswerKind = Literal["right", "wrong", "blank"]


def simulated_source(assignment: Assignment, kind: AnswerKind, seed: int) -> str:
    """A module in which each exercise is solved in one of the known ways.

    A "wrong" one holds one to three of the known mistakes; a "blank" one is the untouched stub.
    """
    signature = f"# Simulated student {seed}\n"
    if kind == "blank":
        return stub_source(assignment) + signature
    chance = random.Random(seed)
    everything = assignment.exercises
    mistaken = chance.sample(everything, chance.randint(1, 3)) if kind == "wrong" else []
    source = re.sub(r"(?m)^ *# (BEGIN|END) SOLUTION\n", "", solution_with(assignment))
    for exercise in everything:
        right = exercise not in mistaken
        options = [a.code for a in known_answers(assignment, exercise) if a.right == right]
        # Like real mistakes, a few are far more common than the rest.
        weights = [1 / rank for rank in range(1, len(options) + 1)]
        if options and (not right or chance.random() < 0.5):
            source = _rewritten(source, *chance.choices(options, None if right else weights))
    return source + signature


def _rewritten(source: str, answer: str) -> str:
    """Put `answer` in the place of the function that it defines."""
    defined = re.findall(r"(?m)^def (\w+)", answer)
    old = next(node for node in ast.parse(source).body if getattr(node, "name", "") in defined)
    lines = source.splitlines(keepends=True)
    return "".join([*lines[: old.lineno - 1], answer, *lines[old.end_lineno :]])
