"""A student's code as text, with what can be told about it without running it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from a4kit.assignment import assignments
from a4kit.runner.submission import libraries
from a4kit.runner.submission.program import Program
from a4kit.runner.submission.statements import Statement

PACKAGE = "a4"  # wherever the graded file lies, it runs as a module of this package


class Parsed(dict[tuple[str, str], Program]):
    """Programs by source and file name. Each is parsed once, when it is first asked for."""

    def __missing__(self, key: tuple[str, str]) -> Program:
        return self.setdefault(key, Program(*key))


@dataclass(frozen=True)
class Submission:
    file: str  # posix path within the submission, as shown to people
    source: str  # line numbers are the student's own
    modules: dict[str, str] = field(default_factory=dict)  # own helper modules, by import name
    notes: tuple[str, ...] = ()  # for the student
    flags: tuple[str, ...] = ()  # for the instructor
    paths: dict[str, str] = field(default_factory=dict)  # where each of `modules` lies
    parsed: Parsed = field(default_factory=Parsed, compare=False, repr=False)

    @property
    def program(self) -> Program:
        return self.parsed[self.source, self.file]

    def helper(self, module: str) -> Program:
        return self.parsed[self.modules[module], self.path_of(module)]

    def path_of(self, module: str) -> str:
        return self.paths.get(module, module.replace(".", "/") + ".py")

    @cached_property
    def aliases(self) -> set[str]:
        """The names under which an import means the graded file itself."""
        stem = PurePosixPath(self.file).stem
        own = {name for name in (stem, f"{PACKAGE}.{stem}") if not libraries.is_provided(name)}
        return (
            {f"{PACKAGE}.{a.module}" for a in assignments().values()} | own
        ) - self.modules.keys()

    @cached_property
    def imported(self) -> set[str]:
        """All that the file and its helpers import, `from a import b` giving a and a.b."""
        return imported_names(self.program.imports(PACKAGE)) | self._imported_by_helpers

    def uses(self, functions: Iterable[str]) -> frozenset[str]:
        """Return all global names that these functions can reach, defined or not."""
        statements, _ = self.program.needed(functions, self.reads)
        return frozenset(name for statement in statements for name in self.reads(statement))

    def reads(self, statement: Statement) -> set[str]:
        """Return the globals that a statement leads to, also by way of the helper modules."""
        imports = list(statement.imports(PACKAGE))
        imported, names = imported_names(imports), statement.reads
        for module, name in imports:
            if module in self.modules:  # an exercise that lies there may call an earlier one
                _, reached = self.helper(module).needed([name], lambda other: other.reads)
                names = names | (reached & self._taken_from_helpers)
        if imported & self.modules.keys() and self._imported_by_helpers & self.aliases:
            mentioned = (self.helper(module).mentions for module in self.modules)
            names = names.union(*(self.program.bindings.keys() & found for found in mentioned))
        if (
            names & {"globals", "eval", "exec"}
            or {"modules", "__name__"} <= statement.mentions
            or (imported & self.aliases and statement.binds - self.borrowed)
        ):  # it looks names up as it runs, so it may want any of them
            spelled = (statement.quoted_words | statement.mentions) & self.program.bindings.keys()
            names = names | self.program.definitions | spelled
        return names

    def line_of(self, function: str) -> int | None:
        definition = self.program.definition(function)
        return definition.line if definition else None

    def is_stub(self, function: str) -> bool:
        """Tell whether `function` is missing or has no work in it."""
        definition = self.program.definition(function)
        if definition and not definition.is_stub:
            return function in self.borrowed
        for statement in self.program.open_ended:
            if definition and statement.line < definition.line:
                continue
            if function in statement.quoted_words:  # globals()["name"] = ...
                return False
            for module, _ in statement.imports(PACKAGE):
                if module in self.modules and (found := self.helper(module).definition(function)):
                    return found.is_stub
        return True

    @cached_property
    def borrowed(self) -> set[str]:
        """The names that the file only imports from the handout's module."""
        return {
            name
            for name, (*_, last) in self.program.bindings.items()
            if last.is_import
            and any(
                module in self.aliases and attribute == name
                for module, attribute in last.imports(PACKAGE)
            )
        }

    @cached_property
    def _taken_from_helpers(self) -> set[str]:
        return {name for module, name in self.program.imports(PACKAGE) if module in self.modules}

    @cached_property
    def _imported_by_helpers(self) -> set[str]:
        return imported_names(
            pair
            for module in self.modules
            for pair in self.helper(module).imports(package_of(module, self.path_of(module)))
        )


def package_of(module: str, path: str) -> str:
    return module if path.endswith("__init__.py") else module.rpartition(".")[0]


def imported_names(imports: Iterable[tuple[str, str]]) -> set[str]:
    return {name for module, item in imports for name in (module, f"{module}.{item}".rstrip(".*"))}


def plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
