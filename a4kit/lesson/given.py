"""Run the lesson's own cells, which are those with the line `import a4.lesson`.

They use the notebook's variables, like any cell, and say so when one has the student's value. They
run on the student's functions once those are started, and otherwise say what they wait for.
"""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from textwrap import shorten
from traceback import walk_tb
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from a4kit.assignment import assignments
from a4kit.basics.colours import BLUE, ORANGE
from a4kit.errors import A4Error
from a4kit.lesson.names import names_in, reached_from
from a4kit.lesson.needs import exercises_called, given_code_lost, readiness_of
from a4kit.lesson.notes import show_note
from a4kit.lesson.origins import Origin, Origins, fingerprint
from a4kit.material import PACKAGE
from a4kit.notebooks.cells import STARTED

_IMPORT = rf"(?:import|%reload_ext) (?:{STARTED}, )?{PACKAGE}\.lesson"
_MARK = re.compile(rf"^{_IMPORT}(?: +# needs ([^#\n]+))? *(?:#.*)?$", re.M)
# Jupyter gives a cell that the student adds or copies a random id.
_STUDENTS_ID = re.compile(r"[\da-f-]{36}|.+-answer-\d+-.+")
_IS_COLAB = "google.colab" in sys.modules
_MENU = "Runtime > Run before" if _IS_COLAB else "Run > Run All Above Selected Cell"
_RUN_ABOVE = f"Choose {_MENU}, then run this cell again."


@magics_class
class GivenCells(Magics):
    shell: InteractiveShell

    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self._origins = Origins(shell)
        self._unfinished: set[str] = set()  # the cells whose last run ended in an error
        self._texts: dict[tuple[str, frozenset[str]], str] = {}  # of the cells, as they first ran
        self._cell: ExecutionInfo | None = None  # None during the cell that starts the lesson
        shell.input_transformers_cleanup.append(_as_magic)
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)
        shell.set_custom_exc((NameError,), self._explain_name)

    @no_var_expand
    @cell_magic
    def needs(self, line: str, cell: str) -> Any:
        """Run a cell of the lesson. `line` may name exercises besides those that it calls."""
        __tracebackhide__ = True
        # Only `%%needs` takes up a line of the cell. The mark keeps its place as a comment.
        is_typed = self._cell is not None and str(self._cell.raw_cell).lstrip().startswith("%%")
        source = ("\n" if is_typed else "") + self.shell.transform_cell(cell)
        tree, variables = ast.parse(source, "this cell"), self.shell.user_ns
        variables[PACKAGE] = sys.modules[PACKAGE]  # as the mark's import would
        read, written = names_in(compile(tree, "this cell", "exec"))
        read = reached_from(read, variables)
        origin = self._origins.behind(read)
        try:
            needed = origin.exercises.union(exercises_called(tree), line.split())
            readiness, lost = readiness_of(needed), given_code_lost(tree)
        except A4Error as error:
            raise UsageError(error.message) from None
        if self._is_copy(cell, written):
            read = written = set()  # what a copy of the cell makes is the student's

        made = origin | Origin(needed, frozenset(readiness.failing), to_run=(_name_of(cell),))
        for name in written:
            self._origins.expect(name, made)
        if readiness.waiting:
            show_note(readiness.reason_to_wait)
            return None

        if mended := origin.failing - readiness.failing.keys():
            show_note(f"This uses results from before `{min(mended)}` passed. {_RUN_ABOVE}", ORANGE)
        if readiness.failing or lost:
            show_note(lost or readiness.notice, ORANGE)
        if origin.yours:
            show_note(_whose(origin, set(filter(self._origins.is_students, read))), BLUE)
        # A change in place is the lesson's own doing, unless a failing exercise had a hand in it.
        untouched = [] if readiness.failing else list(filter(self._origins.is_lessons, read))
        self._unfinished.discard(_name_of(cell))
        try:
            with self._making(written, made, read):
                return self._run(tree, source)
        except Exception as error:
            self._unfinished.add(_name_of(cell))
            return self._explain(error, is_expected=bool(readiness.failing or lost or origin.yours))
        finally:
            self._origins.accept(untouched)

    def _is_copy(self, cell: str, written: set[str]) -> bool:
        """Where ids tell nothing, a copy begins as an earlier cell does, but has other text."""
        id_ = (self._cell and self._cell.cell_id) or ""
        if _STUDENTS_ID.fullmatch(id_):
            return True
        first = self._texts.setdefault((_name_of(cell), frozenset(written)), cell)
        return first != cell and not any(id_.startswith(f"{name}-") for name in assignments())

    @contextmanager
    def _making(self, names: set[str], origin: Origin, read: set[str]) -> Iterator[None]:
        """Note which of these variables the cell gets to make, and which were the student's."""
        variables, is_finished = self.shell.user_ns, False
        before = {name: variables[name] for name in names & variables.keys()}
        yours = set(filter(self._origins.is_students, names - read))
        try:
            yield
            is_finished = True
        finally:
            for name in names & variables.keys():
                if is_finished or name not in before or before[name] is not variables[name]:
                    self._origins.made(name, origin)
            gone = [n for n in yours if fingerprint(before[n]) != fingerprint(variables.get(n))]
            if gone:
                show_note(f"This cell has replaced your {_listed(gone)} with the lesson's.", BLUE)

    def _run(self, tree: ast.Module, source: str) -> Any:
        """As in any cell, the value of a closing expression is the cell's result."""
        __tracebackhide__ = True
        file = self.shell.compile.cache(source, self.shell.execution_count - 1)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            return exec(compile(tree, file, "exec"), self.shell.user_ns)
        exec(compile(ast.Module(tree.body[:-1], []), file, "exec"), self.shell.user_ns)
        value = eval(compile(ast.Expression(last.value), file, "eval"), self.shell.user_ns)
        return None if _is_silenced(last, source) else value

    def _explain(self, error: Exception, is_expected: bool) -> None:
        """An error whose cause has been named above it gets one line, and stops no other cell."""
        __tracebackhide__ = True
        if name := _missing_in_a_cell(error):
            show_note(self._where_to_get(name))
        elif is_expected:
            problem = f"{type(error).__name__}: {str(error).strip()}".partition("\n")[0]
            show_note(f"The cell could not finish. {problem}", ORANGE)
        else:
            raise error

    def _where_to_get(self, name: str) -> str:
        origin = self._origins.of(name)
        if origin is None:
            return (
                f"`{name}` has no value yet. If a cell above sets it, and has not run since the "
                f"last restart, choose {_MENU}."
            )
        readiness = readiness_of(origin.exercises)
        if readiness.waiting or readiness.failing:
            return f"`{name}` comes from a cell above, which waits for {readiness.unfinished}."
        if (maker := origin.to_run[-1]) in self._unfinished:
            return f"`{name}` comes from {maker}, which could not finish. See why there."
        return f"To get `{name}`, run {_in_turn(origin.to_run)}."

    def _before_cell(self, cell: ExecutionInfo) -> None:
        self._cell = cell

    def _after_cell(self, result: ExecutionResult | None) -> None:
        """The cell that starts the lesson was under way as an ordinary one, so catch up with it."""
        if self._cell is None and result is not None and result.info is not None:
            if isinstance(error := result.error_in_exec, NameError) and _missing_in_a_cell(error):
                result.error_in_exec = None  # it has been explained
            if _MARK.search(source := result.info.raw_cell):
                cell = _MARK.sub("", source)
                _, written = names_in(compile(self.shell.transform_cell(cell), "", "exec"))
                for name in written:
                    self._origins.made(name, Origin(to_run=(_name_of(cell),)))

    def _explain_name(self, _shell: Any, *problem: Any, tb_offset: int | None = None) -> None:
        name = _missing_in_a_cell(problem[1])
        if name and self._cell is None:
            show_note(f"This kernel is new, so it does not know `{name}` yet. {_RUN_ABOVE}")
            return
        self.shell.showtraceback(problem, tb_offset=tb_offset)
        if name:
            show_note(self._where_to_get(name))


def _as_magic(lines: list[str]) -> list[str]:
    source = "".join(lines)
    mark = _MARK.search(source)
    if mark is None or source.lstrip().startswith("%%"):
        return lines
    return [f"%%needs {mark[1] or ''}\n", *_MARK.sub("#", source).splitlines(keepends=True)]


def _name_of(cell: str) -> str:
    """By its first line, which is all that a folded cell shows."""
    lines = (line.removeprefix("#@title").strip("# ") for line in cell.splitlines())
    return f"the cell “{shorten(next(filter(None, lines), ''), 60, placeholder='…')}”"


def _whose(origin: Origin, direct: set[str]) -> str:
    subject = "This cell" if origin.yours <= direct else "This cell, or one that it builds on,"
    return (
        f"{subject} works with your {_listed(origin.yours)}, not the lesson's. "
        f"To go back, run {_in_turn(origin.to_run)}."
    )


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(names))


def _in_turn(steps: Iterable[str]) -> str:
    return ", then ".join(steps)


def _is_silenced(last: ast.Expr, source: str) -> bool:
    """By a semicolon. Colab's IPython is too old to see to that for a magic."""
    line = source.split("\n")[(last.end_lineno or last.lineno) - 1]
    return line.encode()[last.end_col_offset :].lstrip().startswith(b";")


def _missing_in_a_cell(error: Exception) -> str | None:
    """The name that a cell lacks. One that a module lacks is a mistake in that module."""
    *_, (frame, _line) = walk_tb(error.__traceback__)
    is_in_cell = frame.f_globals.get("__name__") == "__main__"
    return error.name if is_in_cell and isinstance(error, NameError) else None
