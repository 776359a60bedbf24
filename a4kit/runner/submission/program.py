"""Which of a file's statements a function needs. The others are never run."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from a4kit.runner.submission.conflicts import first_marker, parse_both_sides
from a4kit.runner.submission.parsing import parse_statements
from a4kit.runner.submission.statements import Statement

MAX_STAR_IMPORTS = 50  # each is a possible source of every undefined name


class Program:
    def __init__(self, source: str, file: str) -> None:
        self.source = source
        self.conflict_line = first_marker(source)
        parse = parse_both_sides if self.conflict_line else parse_statements
        self.statements, self.repairs = parse(source, file)
        self.open_ended = [s for s in self.statements if s.is_open_ended][-MAX_STAR_IMPORTS:]
        self.bindings: dict[str, list[Statement]] = {}
        for statement in self.statements:
            for name in statement.binds:
                self.bindings.setdefault(name, []).append(statement)

    def imports(self, package: str) -> list[tuple[str, str]]:
        return [pair for statement in self.statements for pair in statement.imports(package)]

    def definition(self, name: str) -> Statement | None:
        """Return the last statement that defines `name`."""
        return self.bindings[name][-1] if name in self.bindings else None

    @cached_property
    def definitions(self) -> set[str]:
        """The names of functions, classes, imports and values that take no call to make."""
        return {name for s in self.statements if s.is_definition for name in s.binds}

    @cached_property
    def mentions(self) -> set[str]:
        return {name for statement in self.statements for name in statement.mentions}

    @property
    def loose_lines(self) -> list[int]:
        """The lines of top-level code that does something and that no function needs."""
        loose = [s for s in self.statements if s.reads_now and not (s.is_function or s.has_import)]
        if loose:
            used = set(self.needed(self.definitions, lambda statement: statement.reads)[0])
            loose = [statement for statement in loose if statement not in used]
        return sorted({statement.line for statement in loose})

    def needed(
        self, roots: Iterable[str], reads: Callable[[Statement], set[str]], skip: Iterable[str] = ()
    ) -> tuple[list[Statement], set[str]]:
        """Return the statements that `roots` need, in order, and all names reached on the way.

        `reads` gives the names that a statement leads to. Names in `skip` are defined elsewhere.
        """
        chosen: set[Statement] = set()
        skipped = set(skip)

        def choose(statements: Iterable[Statement]) -> set[str]:
            fresh = set(statements) - chosen
            chosen.update(fresh)
            return {name for statement in fresh for name in reads(statement)}

        def follow(name: str) -> set[str]:
            return set() if name in skipped else choose(self._makers(name))

        names = _closure(roots, follow)
        # A call such as `set_up()` is needed if it fills in a global. A demo call of the
        # exercise itself is not, even if the exercise keeps a cache or a counter.
        writers = {name for name, made in self._effects.items() if made & names} - names
        if writers:
            callers = _closure(writers, lambda name: self._called_by[name] - names)
            names |= _closure(choose(s for s in self.statements if s.reads_now & callers), follow)
        # What runs while the file loads may use a definition that a later one replaces.
        early = _closure({name for s in chosen for name in s.reads_now}, self._read_by_any_version)
        names |= _closure(
            choose(s for n in early - skipped for s in self.bindings.get(n, ())), follow
        )
        return [statement for statement in self.statements if statement in chosen], names

    def _makers(self, name: str) -> list[Statement]:
        """Return the statements that give `name` its final value."""
        makers = self.bindings.get(name, self.open_ended)
        if name in self.bindings:
            last = max((i for i, s in enumerate(makers) if s.is_function or s.error), default=0)
            makers = makers[last:]
        if makers and makers[-1].is_stub:  # `from my_answers import *` may follow the stubs
            makers = makers + self.open_ended
        return makers + self._changers.get(name, [])

    def _read_by_any_version(self, name: str) -> set[str]:
        return {other for statement in self.bindings.get(name, ()) for other in statement.reads}

    @cached_property
    def _containers(self) -> set[str]:
        """The names of values that a call could change: not modules, functions or literals."""
        return {
            name
            for statement in self.statements
            if not (statement.is_function or statement.has_import)
            and not isinstance(getattr(statement.node, "value", None), ast.Constant)
            for name in statement.binds
        }

    def _changed_by(self, statement: Statement) -> set[str]:
        return statement.changes | (statement.may_change & self._containers)

    @cached_property
    def _changers(self) -> dict[str, list[Statement]]:
        changers = defaultdict(list)
        for statement in self.statements:
            if statement.is_function:
                own = (name for name in statement.registers_with if name in self.bindings)
                names = {name for name in own if not self.bindings[name][-1].has_import}
            else:
                names = self._changed_by(statement) if statement.reads else set()
            for name in names:
                changers[name].append(statement)
        return changers

    @cached_property
    def _effects(self) -> dict[str, set[str]]:
        """For each function, the globals that calling it changes."""
        return {
            name: s.rebinds | (self._changed_by(s) if s.reads & self._containers else set())
            for s in self.statements
            if s.is_function
            for name in s.binds
        }

    @cached_property
    def _called_by(self) -> dict[str, set[str]]:
        callers: dict[str, set[str]] = defaultdict(set)
        for statement in self.statements:
            for name in statement.reads if statement.is_function else ():
                callers[name] |= statement.binds
        return callers


def _closure(start: Iterable[str], follow: Callable[[str], set[str]]) -> set[str]:
    reached = set(start)
    pending = list(reached)
    while pending:
        fresh = follow(pending.pop()) - reached
        reached |= fresh
        pending += fresh
    return reached
