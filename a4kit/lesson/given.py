"""Run the lesson's own cells, which are those with the line `import a4.lesson`.

They keep their variables apart from the student's, who gets copies. They run on the student's
functions once those are started, and otherwise say what they wait for.
"""

import ast
import re
import sys
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from symtable import symtable
from traceback import walk_tb
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from a4kit.cells import STARTED
from a4kit.colours import ORANGE
from a4kit.errors import A4Error
from a4kit.lesson.needs import Standing, exercises_called, standing_of
from a4kit.lesson.notes import show_note
from a4kit.material import PACKAGE

_IMPORT = rf"(?:import|%reload_ext) (?:{STARTED}, )?{PACKAGE}\.lesson"
_MARK = re.compile(rf"^{_IMPORT}(?: +# needs ([^#\n]+))? *(?:#.*)?$", re.M)
# Jupyter gives a cell that the student adds or copies a random id.
_STUDENTS_ID = re.compile(r"[\da-f-]{36}|.+-answer-\d+-.+")
_IS_COLAB = "google.colab" in sys.modules
_MENU = "Runtime > Run before" if _IS_COLAB else "Run > Run All Above Selected Cell"
_RUN_ABOVE = f"Choose {_MENU}, then run this cell again."


@dataclass(frozen=True)
class Origin:
    """The exercises behind a variable, and those of them that did not pass when it was made."""

    exercises: frozenset[str] = frozenset()
    failing: frozenset[str] = frozenset()


@magics_class
class GivenCells(Magics):
    shell: InteractiveShell

    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self._values: dict[str, Any] = {}
        self._origins: dict[str, Origin] = {}  # also of what a waiting cell would have made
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
        source = "\n" * is_typed + self.shell.transform_cell(cell)
        tree = ast.parse(source, "this cell")
        used, written = _names(source)
        origins = [self._origins[name] for name in used - written if name in self._origins]
        try:
            needed = exercises_called(tree).union(line.split(), *(o.exercises for o in origins))
            standing = standing_of(needed)
        except A4Error as error:
            raise UsageError(error.message) from None

        if self._cell and _STUDENTS_ID.fullmatch(self._cell.cell_id or ""):
            return self._run(tree, source, self.shell.user_ns, standing)
        namespace = {name: _copy(self._values[name]) for name in used & self._values.keys()}
        namespace |= {"__name__": "__main__", "get_ipython": self.shell.get_ipython}
        was_failing = frozenset(standing.failing).union(*(origin.failing for origin in origins))
        if not standing.waiting and (mended := was_failing - standing.failing.keys()):
            show_note(f"This uses results from before `{min(mended)}` passed. {_RUN_ABOVE}", ORANGE)
        exec(f"import {PACKAGE}", namespace)
        try:
            return self._run(tree, source, namespace, standing)
        finally:
            self._origins |= dict.fromkeys(written, Origin(frozenset(needed), was_failing))
            self._keep(written | {PACKAGE}, namespace)

    def _run(
        self, tree: ast.Module, source: str, namespace: dict[str, Any], standing: Standing
    ) -> Any:
        __tracebackhide__ = True
        if standing.waiting:
            show_note(standing.reason_to_wait)
            return None
        if standing.failing:
            show_note(standing.notice, ORANGE)

        # As in any cell, the value of a closing expression is the cell's result.
        file = self.shell.compile.cache(source, self.shell.execution_count - 1)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        try:
            exec(compile(tree, file, "exec"), namespace)
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), file, "eval"), namespace)
                return None if _is_silenced(last, source) else value
        except Exception as error:
            if name := _missing_in_a_cell(error):
                show_note(f"This cell needs `{name}` from a lesson cell above. {_RUN_ABOVE}")
            elif standing.failing:
                problem = f"{type(error).__name__}: {error}".partition("\n")[0]
                show_note(f"The cell could not finish with that code. {problem}", ORANGE)
            else:
                raise
        return None

    def _keep(self, names: Iterable[str], namespace: dict[str, Any]) -> None:
        for name in names:
            self._values.pop(name, None)
            if name in namespace:
                self._values[name] = _copy(namespace[name])
                self.shell.user_ns[name] = _copy(namespace[name])

    def _before_cell(self, cell: ExecutionInfo) -> None:
        self._cell = cell

    def _after_cell(self, result: ExecutionResult | None) -> None:
        """The cell that starts the lesson was under way as an ordinary one, so catch up with it."""
        if self._cell is None and result is not None and result.info is not None:
            if isinstance(error := result.error_in_exec, NameError) and _missing_in_a_cell(error):
                result.error_in_exec = None  # it has been explained
            if _MARK.search(source := result.info.raw_cell):
                _, written = _names(self.shell.transform_cell(_MARK.sub("", source)))
                self._keep(written, self.shell.user_ns)

    def _explain_name(self, _shell: Any, *problem: Any, tb_offset: int | None = None) -> None:
        name = _missing_in_a_cell(problem[1])
        if name and self._cell is None:
            show_note(f"This kernel is new, so it does not know `{name}` yet. {_RUN_ABOVE}")
            return
        self.shell.showtraceback(problem, tb_offset=tb_offset)
        if name is None:
            return
        standing = standing_of(self._origins.get(name, Origin()).exercises)
        if standing.waiting:
            show_note(f"`{name}` comes from a cell above. {standing.reason_to_wait}")
        else:
            show_note(f"Is `{name}` made in a cell above? {_RUN_ABOVE}")


def _as_magic(lines: list[str]) -> list[str]:
    source = "".join(lines)
    mark = _MARK.search(source)
    if mark is None or source.lstrip().startswith("%%"):
        return lines
    return [f"%%needs {mark[1] or ''}\n", *_MARK.sub("#", source).splitlines(keepends=True)]


def _is_silenced(last: ast.Expr, source: str) -> bool:
    """By a semicolon. Colab's IPython is too old to see to that for a magic."""
    line = source.split("\n")[(last.end_lineno or last.lineno) - 1]
    return line.encode()[last.end_col_offset :].lstrip().startswith(b";")


def _missing_in_a_cell(error: Exception) -> str | None:
    """The name that a cell lacks. One that a module lacks is a mistake in that module."""
    *_, (frame, _line) = walk_tb(error.__traceback__)
    is_in_cell = frame.f_globals.get("__name__") == "__main__"
    return error.name if is_in_cell and isinstance(error, NameError) else None


def _copy(value: Any) -> Any:
    """A copy where there can be one, so that a change in place harms no other cell."""
    try:
        return deepcopy(value)
    except Exception:  # a module, a file or a widget, each in its own way
        return value


def _names(source: str) -> tuple[set[str], set[str]]:
    """The variables that a cell uses, also within its functions, and those that it assigns."""
    scopes = [symtable(source, "this cell", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
    variables = [each for scope in scopes for each in scope.get_symbols() if each.is_global()]
    return (
        {each.get_name() for each in variables},
        {each.get_name() for each in variables if each.is_assigned() or each.is_imported()},
    )
