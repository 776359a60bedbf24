"""The kernel of the one-notebook edition, in which running an exercise's cell writes the module."""

import sys
from importlib import import_module
from types import ModuleType

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from a4kit.assignment import Assignment, find_assignment
from a4kit.cells import STARTED
from a4kit.checks.files import use_file
from a4kit.checks.local import saved_work
from a4kit.checks.overwritten import overwritten
from a4kit.colours import ORANGE
from a4kit.lesson.needs import overwriting_notice
from a4kit.lesson.notes import show_note
from a4kit.lesson.progress import cells_with_errors
from a4kit.material import PACKAGE, material_root
from a4kit.runner.submission.exercise_cells import EDITION, ExerciseCells


class _ModuleWriter:
    """An exercise's cell runs like any other. This only takes a copy of its text."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._cells = assignment, ExerciseCells(assignment)
        self.path = material_root() / assignment.file
        self._write()

    def before_cell(self, info: ExecutionInfo) -> None:
        cell = self._cells.add(info.raw_cell or "")
        if cell is None:
            return
        self._write()
        if cell.worked_on:
            show_note(f"This now counts as {cell.name}.")
        elif any(self._cells.in_force[name] is not cell for name in cell.functions):
            show_note("This cell has no work in it, so the version that ran before stays.", ORANGE)
        for name, where in overwritten(saved_work(self._assignment).submission).items():
            if where.startswith(f"{cell.name},"):
                show_note(overwriting_notice(name, where), ORANGE)

    def _write(self) -> None:
        self.path.write_text(self._cells.source, encoding="utf-8")


def _go_on_after_an_error(result: ExecutionResult | None) -> None:
    """The error has been shown by now. The cells below hold the report, so they must still run."""
    if result is None or result.info is None or EDITION in result.info.raw_cell:
        return
    cell = result.info.cell_id or result.info.raw_cell
    cells_with_errors.pop(cell, None)
    error = result.error_before_exec or result.error_in_exec
    if error is not None and not isinstance(error, KeyboardInterrupt):
        cells_with_errors[cell] = f"[{result.execution_count}] ({type(error).__name__})"
        result.error_before_exec = result.error_in_exec = None


def start_notebook(shell: InteractiveShell, assignment_name: str) -> None:
    """Call this once, with the course unpacked in a folder of this kernel's own."""
    assignment = find_assignment(assignment_name)
    writer = _ModuleWriter(assignment)
    use_file(assignment.name, writer.path)  # not that of a handout in the notebook's folder
    shell.events.register("pre_run_cell", writer.before_cell)
    shell.events.register("post_run_cell", _go_on_after_an_error)
    sys.modules[STARTED] = ModuleType(STARTED)
    import_module(f"{PACKAGE}.lesson")
    given = vars(import_module(f"{PACKAGE}.{assignment.module}"))
    shell.push({name: value for name, value in given.items() if not name.startswith("__")})
    shell.push({PACKAGE: import_module(PACKAGE)})
