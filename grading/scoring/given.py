"""The given code, which a second try of an exercise takes from today's handout."""

import ast
import marshal
from dataclasses import dataclass
from functools import cache

from a4kit.assignment import Assignment
from a4kit.runner.submission import Submission
from a4kit.runner.submission.statements import DEFINITIONS, bound_names
from grading.reference import given_names, solution_with, stub_source

_NAMING = (*DEFINITIONS, ast.Assign, ast.AnnAssign)


@dataclass(frozen=True)
class RestoredCode:
    compiled: bytes  # the whole stub, marshalled
    names: frozenset[str]  # that replace the student's
    students_own: frozenset[str]  # the other names that it defines
    sources: dict[str, str]  # of its functions and classes
    constants: frozenset[str]

    def rewritten_in(self, submission: Submission) -> set[str]:
        """Those that the student may have changed. Any statement can add to a constant."""
        theirs = {name: submission.program.definition(name) for name in self.sources}
        changed = (n for n, e in theirs.items() if e and not e.has_code_of(self.sources[n]))
        return {*changed, *self.constants}


@cache
def restored_code(assignment: Assignment) -> RestoredCode:
    """What is made from an exercise, as a subclass is, has to be made from the student's."""
    stub = stub_source(assignment)
    in_solution = {ast.dump(node) for node in ast.parse(solution_with(assignment)).body}
    own, given = set(assignment.functions), dict[str, ast.stmt]()
    for node in (node for node in ast.parse(stub).body if isinstance(node, _NAMING)):
        if ast.dump(node) in in_solution and own.isdisjoint(_read_at_once(node)):
            given |= dict.fromkeys(bound_names(node), node)
        else:
            own.update(bound_names(node))
    given = {name: node for name, node in given.items() if name not in own}
    sources = {name: ast.unparse(n) for name, n in given.items() if isinstance(n, DEFINITIONS)}
    compiled = marshal.dumps(compile(stub, "<given>", "exec", dont_inherit=True))
    names = (given_names(assignment) - own).union(given)
    return RestoredCode(compiled, names, frozenset(own), sources, frozenset(given.keys() - sources))


def _read_at_once(node: ast.AST) -> set[str]:
    """The names whose values a statement takes as it runs. An annotation's does not matter."""
    match node:
        case ast.Name(name, ast.Load()):
            return {name}
        case ast.FunctionDef(args=arguments, decorator_list=decorators):
            parts = [*decorators, *arguments.defaults, *arguments.kw_defaults]
        case ast.AnnAssign(value=value):
            parts = [value]
        case _:
            return set().union(*map(_read_at_once, ast.iter_child_nodes(node)))
    return set().union(*map(_read_at_once, filter(None, parts)))
