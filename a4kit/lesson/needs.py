"""`%%needs EXERCISE ...`: run a cell only once those exercises pass."""

import ast
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import (
    Magics,
    cell_magic,
    magics_class,
    no_var_expand,
    output_can_be_silenced,
)

from a4kit.checks.local import check
from a4kit.errors import A4Error
from a4kit.lesson.notes import show_note
from a4kit.lesson.progress import LABELS


@magics_class
class Needs(Magics):
    shell: InteractiveShell

    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self.postponed: set[str] = set()  # the names that skipped cells would have defined

    @no_var_expand
    @output_can_be_silenced
    @cell_magic
    def needs(self, line: str, cell: str) -> Any:
        """Run this cell if the exercises named on its first line pass, or say what it waits for."""
        __tracebackhide__ = True
        source = "\n" + self.shell.transform_cell(cell)  # line 1 is the %%needs line
        tree = ast.parse(source, "this cell")
        read, written = _names(tree, ast.Load), _names(tree, ast.Store)
        reason = _unfinished_exercises(line.split()) or self._skipped_cells(read - written)
        if reason:
            self.postponed |= written
            show_note(reason)
            return None

        # As in any cell, the value of a closing expression is the cell's result.
        file = self.shell.compile.cache(source, self.shell.execution_count - 1)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, file, "exec"), self.shell.user_ns)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), file, "eval"), self.shell.user_ns)
        return None

    def _skipped_cells(self, names: set[str]) -> str | None:
        missing = sorted(name for name in names & self.postponed if name not in self.shell.user_ns)
        if not missing:
            return None
        return (
            f"This cell needs `{missing[0]}` from an earlier cell, which was still waiting when it "
            "last ran. Choose Run > Run All Above Selected Cell, then run this one again."
        )


def _unfinished_exercises(names: list[str]) -> str | None:
    try:
        results = [result for name in names for result in check(name).results]
    except A4Error as error:
        raise UsageError(error.message) from None
    unfinished = [
        f"exercise {result.number}, `{result.name}` ({LABELS[result.status]})"
        for result in results
        if result.status != "passed"
    ]
    if len(unfinished) > 2:
        unfinished[1:] = [f"{len(unfinished) - 1} more"]
    return f"This cell waits for {' and '.join(unfinished)}." if unfinished else None


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    nodes = list(ast.walk(tree))
    names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, use)}
    if use is ast.Store:
        names |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
        names |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    return names
