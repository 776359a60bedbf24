"""Find the line of the student's code to look at, when a call did not return."""

import ast
from dataclasses import dataclass

from a4kit.checks.records import given_functions
from a4kit.checks.trial import Finding
from a4kit.exercise import Exercise
from a4kit.runner.submission import Submission
from a4kit.runner.submission.statements import DEFINITIONS
from a4kit.runner.worker import Failed, Frame

_MAX_ORIGINS = 3


@dataclass(frozen=True)
class Spot:
    file: str
    line: int
    callee: str = ""  # the other exercise or the given function in which it ended
    origins: tuple[int, ...] = ()  # the lines that made the arguments for `callee`


def place_of(finding: Finding, exercise: Exercise, submission: Submission) -> Spot | None:
    """The innermost line that was written for this exercise, in a helper if need be."""
    if not isinstance(finding.problem, Failed) or finding.case.secret:
        return None
    frames = finding.problem.frames
    owners = [_owner(frame, submission) for frame in frames]
    names = [getattr(owner, "name", "") for owner in owners]
    others = {*submission.assignment.functions, *given_functions(exercise)} - {*exercise.functions}
    own = [depth for depth, name in enumerate(names) if name in exercise.functions]
    for depth in range(own[-1], len(frames) - 1) if own else ():
        if (callee := names[depth + 1]) in others:
            file, line, _ = frames[depth]
            return Spot(file, line, callee, _origins(owners[depth], line, callee))
    return Spot(frames[-1].file, frames[-1].line) if frames else None


def _owner(frame: Frame, submission: Submission) -> ast.stmt | None:
    """The function or class at the top of its file that the line is part of."""
    for program in submission.programs:
        for node in (each.node for each in program.statements if program.file == frame.file):
            if isinstance(node, DEFINITIONS) and 0 <= frame.line - node.lineno <= _height(node):
                return node
    return None


def _height(node: ast.stmt | ast.expr) -> int:
    return (node.end_lineno or node.lineno) - node.lineno


def _origins(function: ast.stmt | None, line: int, callee: str) -> tuple[int, ...]:
    nodes = list(ast.walk(function)) if function else []
    passed = {
        name.id
        for call in nodes
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == callee
        if 0 <= line - call.lineno <= _height(call)
        for name in ast.walk(call)
        if isinstance(name, ast.Name)
    }
    stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    last = {
        name.id: name.lineno
        for name in sorted(stores, key=lambda name: name.lineno)
        if name.id in passed and name.lineno < line
    }
    return tuple(sorted({*last.values()})[-_MAX_ORIGINS:])
