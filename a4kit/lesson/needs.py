"""Which exercises a cell of the lesson needs, and whether it can run on them."""

import ast
from collections.abc import Collection
from dataclasses import dataclass

from a4kit.assignment import assignments
from a4kit.checks.local import check, saved_work
from a4kit.runner.worker import Failed


@dataclass(frozen=True)
class Standing:
    """The exercises that do not pass, by name, each as a note should call it."""

    waiting: dict[str, str]  # they cannot be used at all
    failing: dict[str, str]  # they return something, which may be wrong

    @property
    def reason_to_wait(self) -> str:
        return f"This cell waits for {_listed(self.waiting)}."

    @property
    def notice(self) -> str:
        return f"Not passing yet: {_listed(self.failing)}. What follows may be wrong."


def exercises_called(tree: ast.Module) -> set[str]:
    """The exercises that `module.function` leads to, wherever a cell has that."""
    attributes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    found = set()
    for assignment in assignments().values():
        called = {
            node.attr
            for node in attributes
            if ast.unparse(node.value).rpartition(".")[2] == assignment.module
        }
        if called:
            reached = called | saved_work(assignment).submission.uses(called)
            found |= {each.name for each in assignment.exercises if reached & set(each.functions)}
    return found


def standing_of(exercises: Collection[str]) -> Standing:
    standing = Standing({}, {})
    sections = [section for name in exercises for section in check(name).sections]
    results = [(result, section) for section in sections for result in section.results]
    for result, section in sorted(results, key=lambda pair: pair[0].number):
        label = f"exercise {result.number}, `{result.name}`"
        if result.status == "not started":
            standing.waiting[result.name] = f"{label} (not started)"
        elif result.status != "passed":
            attempt = section.attempts.get(result.name)
            problems = [finding.problem for finding in attempt.findings] if attempt else []
            # What hung or ended the check's process would do the same to the kernel.
            if any(isinstance(problem, Failed) and problem.is_fatal for problem in problems):
                standing.waiting[result.name] = f"{label} (its check had to stop it)"
            else:
                standing.failing[result.name] = label
    return standing


def _listed(exercises: dict[str, str]) -> str:
    labels = list(exercises.values())
    if len(labels) > 2:
        labels[1:] = [f"{len(labels) - 1} more"]
    return " and ".join(labels)
