"""A student's code as text, with what can be told about it without running it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from a4kit.assignment import Assignment
from a4kit.exercise import Exercise
from a4kit.material import PACKAGE
from a4kit.runner.submission.program import Program, imported_by
from a4kit.runner.submission.provided import is_provided


@dataclass(frozen=True)
class Submission:
    assignment: Assignment
    program: Program  # the graded file
    helpers: tuple[Program, ...] = ()  # the student's own modules that it may import
    data: dict[str, bytes] = field(default_factory=dict)  # other files that it may read, by path
    notes: tuple[str, ...] = ()  # for the student
    flags: tuple[str, ...] = ()  # for the instructor

    @property
    def file(self) -> str:
        """The graded file's path within the hand-in."""
        return self.program.file

    @property
    def source(self) -> str:
        return self.program.source

    @property
    def programs(self) -> tuple[Program, ...]:
        return self.program, *self.helpers

    @property
    def paths(self) -> list[str]:
        """The graded file, then all others that belong to it."""
        return [*(program.file for program in self.programs), *self.data]

    @cached_property
    def module_names(self) -> list[str]:
        """The names under which an import means the graded file itself, its own name first."""
        stem = PurePosixPath(self.file).name.partition(".")[0]
        usual = f"{PACKAGE}.{self.assignment.module}"
        own = [n for n in (f"{PACKAGE}.{stem}", stem) if stem.isidentifier() and not is_provided(n)]
        is_taken = any(f"/{h.file}".endswith(f"/{self.assignment.file}") for h in self.helpers)
        if is_taken:  # a file of that name was handed in too, and this one imports it
            return [name for name in own if name != usual] or ["answers"]
        return list(dict.fromkeys([usual, *own]))

    @cached_property
    def imported(self) -> set[str]:
        return set().union(*(program.imported for program in self.programs))

    @cached_property
    def is_inert(self) -> bool:
        """Whether loading it does nothing but define names and import libraries."""
        statements = self.program.statements
        return not self.helpers and all(s.is_inert or s.is_import for s in statements)

    def uses(self, functions: Iterable[str]) -> frozenset[str]:
        """The names that the text of these functions leads to. It never decides what runs."""
        reached: set[str] = set()
        pending = list(functions)
        for name in pending:
            for program in self.programs:
                if definition := program.definition(name):
                    pending += definition.names - reached
                    reached |= definition.names
        return frozenset(reached)

    def code_for(self, functions: Collection[str]) -> list[bytes]:
        """All statements, but for the plain definitions of what these functions do not lead to."""
        statements = [each for program in self.programs for each in program.statements]
        at_the_top = (name for each in statements if not each.is_inert for name in each.names)
        roots = {*functions, *at_the_top}
        reached = roots | self.uses(roots)
        return [each.code for each in statements if not each.is_inert or each.binds & reached]

    def program_in(self, file: str) -> Program:
        """A worker names the file, so it may be none of these."""
        return next((p for p in self.programs if p.file == file), None) or Program("", file)

    def line_of(self, function: str) -> int | None:
        definition = self.program.definition(function)
        return definition.line if definition else None

    def is_stub(self, function: str) -> bool:
        """Tell whether the text shows no work on this function or class."""
        methods = self.assignment.methods_of(function)
        starters = [each[function] for each in self.assignment.starters if function in each]
        for program in self.programs:
            definition = program.definition(function)
            if definition and any(map(definition.has_code_of, starters)):
                continue
            if definition is None or definition.is_stub(methods):
                if function in program.strings and "globals" in program.names:
                    return False
            elif not definition.is_import or imported_by(definition).isdisjoint(self.module_names):
                return False
        return True

    def looks_unstarted(self, exercise: Exercise) -> bool:
        return all(map(self.is_stub, exercise.functions))

    def is_unstarted(self, exercise: Exercise) -> bool:
        """Whether that is certain, so that running the file would tell no more."""
        return self.is_inert and self.looks_unstarted(exercise)
