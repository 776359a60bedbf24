"""Simulated students who each write in a way of their own."""

import random
import re

from a4.checks.pca import assignment as PCA
from grading.reference import STUB_LINE, stub_source
from tests.marking.helpers import a4_grade

STUB = stub_source(PCA)
_CALLS = ("abs", "sqrt", "ravel", "cumsum", "sort", "exp", "tanh", "flip", "sign", "square")


def body(seed, length=4):
    """Lines of code that nobody else has."""
    chance, names, lines = random.Random(seed), ["X"], []
    for number in range(length):
        terms = [f"np.{chance.choice(_CALLS)}({chance.choice(names)})" for _ in range(2)]
        names.append(f"part_{number}")
        operator, factor = chance.choice("+-*/@"), chance.randrange(999)
        lines.append(f"{names[-1]} = {terms[0]} {operator} {factor} * {terms[1]}")
    return "\n    ".join(lines)


def module(seed, functions=None, stub=STUB):
    """The stub with its first `functions` filled in, or with all."""
    for number in range(functions or stub.count(STUB_LINE)):
        stub = stub.replace(STUB_LINE, body(f"{seed} {number}"), 1)
    return stub


def prose(seed, sentences=6):
    chance = random.Random(seed)
    words = ("".join(chance.choices("aeioubdgklmnprst", k=5)) for _ in range(sentences * 14))
    return " ".join(word + "." * (at % 14 == 0) for at, word in enumerate(words, start=1))


def hand_in(course, student, code=None, report=None):
    folder = course.submitted(student, "pca")
    folder.mkdir(parents=True)
    if code:
        (folder / "A4.py").write_text(code, encoding="utf-8")
    if report:
        (folder / "report.pdf").write_bytes(report)


def similar(course, *options):
    """What is said of each pair, in the order of the list."""
    said = a4_grade(course.root, "similar", "pca", *options)
    return dict(re.findall(r"(?m)^ ?\d+\. (.*? and .*?): (.*(?:\n {6}.*)*)", said))
