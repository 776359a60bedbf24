"""Work out, on the trusted side, exactly which statements the worker runs for an exercise."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from a4kit.runner.submission import Submission
from a4kit.runner.submission.model import PACKAGE, package_of
from a4kit.runner.submission.program import Program
from a4kit.runner.submission.statements import Statement


class Step(NamedTuple):
    code: bytes  # marshalled; empty if the statement does not compile
    binds: set[str]
    line: int
    error: str


class ModulePlan(NamedTuple):
    file: str
    package: str
    steps: list[Step]


class Plan(NamedTuple):
    main: ModulePlan
    aliases: set[str]
    helpers: dict[str, ModulePlan]
    functions: Sequence[str]
    given: list[Step]  # run first, in the student's namespace
    restored: set[str]
    stand_ins: list[str]


def make_plan(
    submission: Submission,
    functions: Sequence[str],
    given: str,
    restore: Collection[str],
    stand_ins: Collection[str],
) -> Plan:
    program, handout = submission.program, _parse_given(given)
    borrowed = set(submission.borrowed)
    if any(m in submission.aliases for s in program.open_ended for m, _ in s.imports(PACKAGE)):
        borrowed |= handout.bindings.keys() - program.bindings.keys()
    replaced = ({*restore, *borrowed} & handout.bindings.keys()) - set(stand_ins)

    # The given code calls the student's functions and the other way round, so go back and forth.
    roots = set(functions)
    while True:
        statements, names = program.needed(roots, submission.reads, skip={*replaced, *stand_ins})
        restored = names & replaced
        wanted = {n for name in restored for s in handout.bindings[name] for n in s.reads}
        imported = {name for name in wanted if (s := handout.definition(name)) and s.is_import}
        if wanted - imported <= roots:
            break
        roots |= wanted - imported

    from_handout = [s for s in handout.statements if s.binds & (restored | imported)]
    return Plan(
        main=ModulePlan(submission.file, PACKAGE, _steps(statements)),
        aliases=submission.aliases,
        helpers={
            module: _helper_plan(submission, module, functions) for module in submission.modules
        },
        functions=list(functions),
        given=_steps(from_handout),
        restored=restored,
        stand_ins=list(stand_ins),
    )


@lru_cache(maxsize=4)
def _parse_given(source: str) -> Program:
    return Program(source, "<given>")


def _helper_plan(submission: Submission, module: str, functions: Sequence[str]) -> ModulePlan:
    """A helper module runs its definitions, and whatever else the other files name."""
    helper, file = submission.helper(module), submission.path_of(module)
    others = [submission.helper(other) for other in submission.modules if other != module]
    mentioned = {name for other in others for name in other.mentions & helper.bindings.keys()}
    mentioned |= set(functions)
    defined = {name for name in helper.definitions if not helper.bindings[name][-1].is_import}
    statements, _ = helper.needed(
        defined | mentioned | submission.program.mentions, lambda statement: statement.reads
    )
    return ModulePlan(file, package_of(module, file), _steps(statements))


def _steps(statements: list[Statement]) -> list[Step]:
    return [Step(s.code, s.binds, s.line, s.error) for s in statements]
