"""Which exercises a cell of the lesson needs, and whether it can run on them."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from a4kit.assignment import assignments
from a4kit.checks.local import check, saved_work
from a4kit.checks.overwritten import overwritten
from a4kit.runner.submission import Submission
from a4kit.runner.worker import Failed


@dataclass(frozen=True)
class Readiness:
    """The exercises that do not pass, by name, each as a note should call it."""

    waiting: dict[str, str]  # they cannot be used at all
    failing: dict[str, str]  # they return something, which may be wrong

    @property
    def reason_to_wait(self) -> str:
        return f"This cell waits for {_listed(self.waiting)}."

    @property
    def unfinished(self) -> str:
        return _listed(self.waiting | self.failing)

    @property
    def notice(self) -> str:
        return f"Not passing yet: {_listed(self.failing)}. What follows may be wrong."


def exercises_called(tree: ast.Module) -> set[str]:
    return {
        exercise.name
        for submission, reached in _reached(tree)
        for exercise in submission.assignment.exercises
        if reached.intersection(exercise.functions)
    }


def given_code_lost(tree: ast.Module) -> str | None:
    """What to say if the cell needs a given function that the student's code has overwritten."""
    for submission, reached in _reached(tree):
        for name, where in overwritten(submission).items():
            if name in reached:
                return overwriting_notice(name, where)
    return None


def overwriting_notice(name: str, where: str) -> str:
    return f"The given function `{name}` is overwritten in {where}. Use another name there."


def _reached(tree: ast.Module) -> Iterator[tuple[Submission, set[str]]]:
    """The student's modules that a cell calls as `module.function`, and the names that it needs."""
    attributes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    for assignment in assignments().values():
        called = {
            node.attr
            for node in attributes
            if ast.unparse(node.value).rpartition(".")[2] == assignment.module
        }
        if called:
            submission = saved_work(assignment).submission
            yield submission, called | submission.uses(called)


def readiness_of(exercises: Collection[str]) -> Readiness:
    readiness = Readiness({}, {})
    sections = [section for name in exercises for section in check(name).sections]
    results = [(result, section) for section in sections for result in section.results]
    for result, section in sorted(results, key=lambda pair: pair[0].number):
        label = f"exercise {result.number}, `{result.name}`"
        if result.status == "not started":
            readiness.waiting[result.name] = f"{label} (not started)"
        elif result.status != "passed":
            trial = section.trials.get(result.name)
            problems = [finding.problem for finding in trial.findings] if trial else []
            # What hung or ended the check's process would do the same to the kernel.
            if any(isinstance(problem, Failed) and problem.is_fatal for problem in problems):
                readiness.waiting[result.name] = f"{label} (its check had to stop it)"
            else:
                readiness.failing[result.name] = label
    return readiness


def _listed(exercises: dict[str, str]) -> str:
    labels = list(exercises.values())
    if len(labels) > 2:
        labels[1:] = [f"{len(labels) - 1} more"]
    return " and ".join(labels)
