"""Likely causes, in words, of the things that can go wrong in any exercise."""

import re
from collections.abc import Collection

from a4kit.assignment import find_assignment
from a4kit.exercise import Exercise, Mismatch
from a4kit.runner.submission.program import Program
from a4kit.runner.worker import Failed

COMMON_MISTAKES = {
    "nothing returned": "Does every path through your function end in `return`, with a value?",
    "number of results": (
        "Return everything that the docstring lists, in that order: `return a, b`."
    ),
    "order of results": "These are the right results in another order. Follow the docstring's.",
    "not an array": "Return the numbers themselves, in the form that the docstring gives.",
    "complex numbers": "The result must be real. Which step gives complex numbers?",
    "transposed": (
        "Rows and columns have changed places. What does one row of the result stand for?"
    ),
    "lost axis": (
        "An axis of length 1 has gone. `A[:, 0]` drops an axis, while `A[:, :1]` keeps it."
    ),
    "extra axis": "The result has one axis too many. Is there a pair of brackets to spare?",
    "not a number": "Is a NaN part of a sum? Or is there a division by 0?",
    "order of values": "The right values are there, but in other places.",
    "rounded": "The result was rounded. Round when you print, not when you compute.",
    "constant factor": "Every value is off by the same factor. Look at signs and denominators.",
    "missing key": (
        "There is no such key. What is passed in has only the keys that the handout describes."
    ),
    "not of length 1": "The columns of an orthonormal basis have length 1. Did you rescale them?",
    "not orthogonal": "The columns must be at right angles. Which solver promises that?",
    "changed argument": (
        "Your function must leave what it was passed as it is. `B = A` makes no copy, and "
        "`A -= ...` and `A[...] = ...` change `A` itself."
    ),
    "not a copy": (
        "The result must be a copy. As it is, changing one of the two changes the other."
    ),
    "no seed": (
        "Perhaps something random has no fixed seed, or something is kept from the call before. "
        "A list keeps its items if it is a default argument or a global variable."
    ),
    "integers": (
        "This fails on integer arrays, which cut off the decimals of all you store in them."
    ),
    "lists": "A list has no `.shape`, and does not compute like an array. Can you make it one?",
    "units": "Rounding, a small constant or a fixed threshold matters once the units are small.",
    "undefined name": "`{name}` is not defined in {file}. {where}",
    "unfinished": "The code reaches a `raise NotImplementedError`, which was meant to be replaced.",
    "shapes do not fit": "Two arrays do not fit together here. Write down the shape of each.",
    "index out of range": (
        "An index is out of range here. Does the code assume a size, or an order?"
    ),
    "wrong arguments": "Does this call pass what the other function's docstring asks for?",
    "signature": "Keep the parameters of the `def` line as they were handed out.",
    "syntax error": "Look at the line below, and the one before it.",
    "too slow": "A right answer needs well under a second for all these cases.",
    "endless recursion": "The function calls itself without end, perhaps through a given function.",
}

_CELLS = "your exercise cells"
_BY_KIND = {"syntax": "syntax error", "cpu": "too slow", "wall": "too slow"}
_BY_ERROR = {
    "NameError": "undefined name",
    "KeyError": "missing key",
    "IndexError": "index out of range",
    "RecursionError": "endless recursion",
}
_BY_TEXT = {
    r"^NotImplementedError: $": "unfinished",  # a library's has a text
    r"Cannot cast ufunc .* to dtype\('int": "integers",
    r"'list'|list indices|multiply sequence": "lists",
    r"broadcast|mismatch in its core|not aligned|must match exactly|same number of dim": (
        "shapes do not fit"
    ),
    r"positional arguments? but|missing \d+ required": "signature",
}


def advice_on(exercise: Exercise) -> dict[str, str]:
    """What to say about each mistake. The exercise knows best, and then its assignment."""
    declared = {each.mistake: each.text for each in find_assignment(exercise.assignment).advice}
    return {**COMMON_MISTAKES, **declared, **exercise.mistakes}


def mistake_behind(
    problem: Mismatch | Failed, exercise: Exercise, names: Collection[str]
) -> str | None:
    """Name the likely cause from the problem's text. `names` are those in the student's code."""
    if isinstance(problem, Failed) and problem.kind != "exception":
        return _BY_KIND.get(problem.kind)
    declared = find_assignment(exercise.assignment).advice
    patterns = {a.error: a.mistake for a in declared if a.error and {*a.uses} <= {*names}}
    if isinstance(problem, Mismatch):
        return _first_match(patterns, str(problem)) or problem.mistake
    patterns |= {f"^{name}:": mistake for name, mistake in _BY_ERROR.items()} | _BY_TEXT
    mistake = _first_match(patterns, f"{problem.error}: {problem.message}")
    is_own_call = mistake == "signature" and problem.frames  # and not the check's call
    return "wrong arguments" if is_own_call else mistake


def _first_match(patterns: dict[str, str], text: str) -> str | None:
    return next((mistake for each, mistake in patterns.items() if re.search(each, text)), None)


def undefined_name(name: str, program: Program, in_notebook: Collection[str]) -> str:
    if program.is_from_cells:
        where = "They cannot see your other cells. Define or import it above your function."
        return COMMON_MISTAKES["undefined name"].format(name=name, file=_CELLS, where=where)
    where = (
        "It exists only in your notebook, which the file cannot see: use the function's own "
        "arguments, or import it in the file."
        if name in in_notebook
        else "Is it misspelt, not imported, or a variable that exists only in your notebook?"
    )
    return COMMON_MISTAKES["undefined name"].format(name=name, file=program.file, where=where)
