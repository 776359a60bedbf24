"""What a worker is told about a submission: its files, and their statements ready to run."""

import __future__

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from a4kit.runner.submission import Submission
from a4kit.runner.submission.companions import home_of, import_folders
from a4kit.runner.submission.statements import DEFINITIONS, Statement, compile_statement
from a4kit.runner.worker.outcomes import Failed, Frame
from a4kit.runner.worker.proxies import methods_of

MAX_STOPPED = 3  # statements that may end a worker, before only definitions are run

StatementId = tuple[str, int]  # a file, and the position of a statement in it


class Step(NamedTuple):
    code: bytes  # marshalled
    binds: set[str]
    is_inert: bool
    failure: Failed | None  # why it is not run


@dataclass(frozen=True, eq=False)
class Mending:
    """Right code to put in the place of the student's, so that a mistake costs only once."""

    handout: bytes  # the module as it was handed out, compiled and marshalled
    given: frozenset[str]  # the names to take from that
    stand_ins: Mapping[str, Callable[..., Any]]  # these run in the checker, so their source stays
    examples: Mapping[str, Any] = field(default_factory=dict)  # the arguments that each is used to
    hidden: Sequence[Path] = ()  # files of the course that are closed to the student
    students_own: frozenset[str] = frozenset()  # left to the student, as every exercise is


class Plan(NamedTuple):
    names: list[str]  # under which the graded file is imported
    home: str
    import_folders: list[str]
    files: dict[str, bytes]
    steps: dict[str, list[Step]]  # by file, the graded one first
    guards_helpers: bool
    libraries: tuple[str, ...] | None = None  # the only ones allowed
    handout: bytes = b""
    given: frozenset[str] = frozenset()
    stand_ins: Mapping[str, list[str] | None] = {}  # for a class, with its methods
    students_own: frozenset[str] = frozenset()  # the names that the given code takes from them


@dataclass
class Recovery:
    """What loading has taught about one submission. It holds for all its later workers.

    The first try is Python's own, but for the guard around each statement of the graded file.
    """

    submission: Submission
    stopped: dict[StatementId, Failed] = field(default_factory=dict)  # these ended a process
    left_out: Mapping[StatementId, Failed] = field(default_factory=dict)  # others not to run
    lazily_annotated: set[StatementId] = field(default_factory=set)
    guards_helpers: bool = False

    def statement(self, place: StatementId) -> Statement:
        file, position = place
        return self.submission.program_in(file).statements[position]

    def where(self, place: StatementId) -> str:
        return self.submission.program_in(place[0]).where(self.statement(place).line)

    def learn_from(self, failures: Mapping[StatementId, Failed]) -> bool:
        """Tell whether another try could get more of the file to work."""
        before = self.guards_helpers, len(self.lazily_annotated)
        for place, failure in failures.items():
            self.guards_helpers |= any(
                frame.function == "<module>" and frame.file != self.submission.file
                for frame in failure.frames
            )
            statement = self.statement(place)
            if failure.kind == "exception" and isinstance(statement.node, DEFINITIONS):
                self.lazily_annotated.add(place)  # such as `x: NDArray`, with no import of it
        return before != (self.guards_helpers, len(self.lazily_annotated))

    def plan(
        self, libraries: tuple[str, ...] | None = None, mending: Mending | None = None
    ) -> Plan:
        submission = self.submission
        sources = {p.file: p.source.encode(errors="replace") for p in submission.programs}
        steps = {
            p.file: [self._step((p.file, at), each) for at, each in enumerate(p.statements)]
            for p in submission.programs
        }
        plan = Plan(
            submission.module_names,
            home_of(submission.file),
            import_folders(submission.file),
            sources | submission.data,
            steps,
            self.guards_helpers,
            libraries,
        )
        if mending is None:
            return plan
        return plan._replace(
            handout=mending.handout,
            given=mending.given,
            stand_ins={name: methods_of(each) for name, each in mending.stand_ins.items()},
            students_own=mending.students_own.union(submission.assignment.functions),
        )

    def _step(self, place: StatementId, statement: Statement) -> Step:
        failure = self.stopped.get(place) or self.left_out.get(place)
        node, code = statement.node, statement.code
        if node is None:
            name = min(statement.binds, default="")
            message = f"Python cannot read `{name}`: {statement.error}."
            where = (Frame(place[0], statement.line, name),)
            failure = Failed("syntax", "SyntaxError", message, name, where)
        elif place in self.lazily_annotated:
            code = compile_statement(node, place[0], __future__.annotations.compiler_flag).code
        elif len(self.stopped) >= MAX_STOPPED and not _is_definition(statement):
            failure = failure or _GIVEN_UP
        return Step(code, statement.binds, statement.is_inert, failure)


_GIVEN_UP = Failed(
    "missing",
    message=f"After {MAX_STOPPED} statements outside your functions had to be stopped, the others "
    "were not run.",
)


def _is_definition(statement: Statement) -> bool:
    return statement.is_inert or statement.is_import or isinstance(statement.node, DEFINITIONS)
