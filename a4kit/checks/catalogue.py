"""Find the exercises that a name stands for."""

from difflib import get_close_matches

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from a4kit.exercise import Exercise
from a4kit.runner.submission import Submission


def earlier_used(submission: Submission, exercise: Exercise) -> list[Exercise]:
    """The exercises before this one that the student's code for it leads to."""
    names = submission.uses(exercise.functions)
    return [
        earlier
        for earlier in submission.assignment.exercises
        if earlier.number < exercise.number and names.intersection(earlier.functions)
    ]


def select(name: str | None) -> list[tuple[Assignment, Exercise]]:
    """The exercises that `name` stands for: an assignment's, a function's, or all for None."""
    everything = [(a, exercise) for a in assignments().values() for exercise in a.exercises]
    if not everything:  # the checks are closed to an answer
        raise A4Error("A check cannot run inside an answer. Give it a cell of its own.")
    if name is None:
        return everything
    wanted = str(getattr(name, "__name__", name))  # passing the function itself works too
    choices: dict[str, list[tuple[Assignment, Exercise]]] = {}
    for assignment, exercise in everything:
        for key in (assignment.name, *exercise.functions):
            choices.setdefault(key.lower(), []).append((assignment, exercise))
    if wanted.lower() in choices:
        return choices[wanted.lower()]
    near = get_close_matches(wanted.lower(), choices, n=1)
    advice = f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(choices)}."
    raise A4Error(f"There is no assignment or exercise {wanted!r}. {advice}")
