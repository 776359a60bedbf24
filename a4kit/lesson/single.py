"""The kernel of the one-notebook edition, in which running an exercise's cell writes the module."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from a4kit.assignment import Assignment, find_assignment
from a4kit.basics.colours import ORANGE
from a4kit.checks.files import use_file
from a4kit.checks.local import saved_work
from a4kit.checks.overwritten import overwritten
from a4kit.lesson.needs import overwriting_notice
from a4kit.lesson.notes import show_note
from a4kit.lesson.progress import cells_with_errors
from a4kit.material import PACKAGE, material_root
from a4kit.notebooks.cells import STARTED
from a4kit.runner.submission.exercise_cells import EDITION, ExerciseCell, ExerciseCells

_GONE = (
    "The code that counted for `{}` is gone: its cell was deleted or typed over, or the stub "
    "follows it in that cell. If you only moved the cell, run it again. If you still want the "
    "code, undo the change."
)
_NO_WORK = (
    "This cell has no work in it, so the checks keep the version that ran before. To call that "
    "version in your own cells, run its cell again."
)
_TWICE = (
    "Another cell that ran defines `{}` too. Of two such cells only the lower one is graded, so "
    "delete the one that you do not want."
)


class _ModuleWriter:
    """An exercise's cell runs like any other. This only takes a copy of its text."""

    def __init__(self, shell: InteractiveShell, assignment: Assignment) -> None:
        self._shell, self._assignment, self._cells = shell, assignment, ExerciseCells(assignment)
        self._ran: dict[str, str] = {}  # each exercise cell's text, by its id, the last one last
        self._last = ""  # the text of the cell that ran last
        # The stub stays where it is, since the given code is read from it.
        self.path, self._written = material_root() / "yours" / assignment.file, ""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._write()

    def before_cell(self, info: ExecutionInfo) -> None:
        text, last = info.raw_cell or "", self._last
        if not info.store_history and last.startswith("%%") and text.strip() in last:
            return  # a magic such as `%%capture` runs its cell's body as another cell
        self._last = text
        request = getattr(self._shell, "parent_header", {}).get("metadata", {})
        before, id_ = self._cells.work, info.cell_id or text  # not every front end has ids
        self._forget([*request.get("deletedCells", ()), id_])
        if cell := self._cells.add(text):
            self._ran[id_] = text
        self._write()
        for name, _ in sorted(before.items() - self._cells.work.items()):
            if not (cell and name in cell.worked_on):
                show_note(_GONE.format(name), ORANGE)
        if cell:
            self._tell_of(cell, has_id=bool(info.cell_id))

    def _forget(self, ids: list[str]) -> None:
        """What was deleted or typed over will not be handed in, so it must pass no check."""
        if self._ran.keys() & ids:
            self._ran = {id_: text for id_, text in self._ran.items() if id_ not in ids}
            self._cells = ExerciseCells(self._assignment)
            for text in self._ran.values():
                self._cells.add(text)

    def _tell_of(self, cell: ExerciseCell, has_id: bool) -> None:
        if cell.worked_on:
            show_note(f"This now counts as {cell.name}.")
            for name in sorted(cell.worked_on):
                if has_id and self._cells.has_rival(name):
                    show_note(_TWICE.format(name), ORANGE)
        elif any(self._cells.in_force[name] is not cell for name in cell.functions):
            show_note(_NO_WORK, ORANGE)
        for name, where in overwritten(saved_work(self._assignment).submission).items():
            if where.startswith(f"{cell.name},"):
                show_note(overwriting_notice(name, where), ORANGE)

    def _write(self) -> None:
        if (source := self._cells.source) != self._written:
            self.path.write_text(source, encoding="utf-8")
            self._written = source


def _go_on_after_an_error(result: ExecutionResult | None) -> None:
    """The error has been shown by now. The cells below hold the report, so they must still run."""
    if result is None or result.info is None or EDITION in result.info.raw_cell:
        return
    cell = result.info.cell_id or result.info.raw_cell
    cells_with_errors.pop(cell, None)
    error = result.error_before_exec or result.error_in_exec
    if error is not None and not isinstance(error, KeyboardInterrupt):
        kind = "SyntaxError" if isinstance(error, SyntaxError) else type(error).__name__
        cells_with_errors[cell] = f"[{result.execution_count}] ({kind})"
        result.error_before_exec = result.error_in_exec = None


def _share(
    shell: InteractiveShell, module: dict[str, object], shared: dict[str, object], _: ExecutionInfo
) -> None:
    """Given code that is made from an exercise exists only once that has run, and follows it."""
    for name in shared.keys() & module.keys():
        if shell.user_ns.get(name, shared[name]) is shared[name]:
            shell.user_ns[name] = shared[name] = module[name]


def start_notebook(shell: InteractiveShell, assignment_name: str) -> None:
    """Call this once, with the course unpacked in a folder of this kernel's own."""
    assignment = find_assignment(assignment_name)
    writer = _ModuleWriter(shell, assignment)
    use_file(assignment.name, writer.path)  # not that of a handout in the notebook's folder
    shell.events.register("pre_run_cell", writer.before_cell)
    shell.events.register("post_run_cell", _go_on_after_an_error)
    sys.modules[STARTED] = ModuleType(STARTED)
    import_module(f"{PACKAGE}.lesson")
    given = vars(import_module(f"{PACKAGE}.{assignment.module}"))
    shell.push({name: value for name, value in given.items() if not name.startswith("__")})
    late = ExerciseCells(assignment).given_names - given.keys()
    shell.events.register("pre_run_cell", partial(_share, shell, given, dict.fromkeys(late)))
    shell.push({PACKAGE: import_module(PACKAGE)})
