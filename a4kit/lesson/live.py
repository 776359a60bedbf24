"""Keep the student's modules in step with the saved files, whatever state those are in.

An ordinary import reads a file once, and fails as a whole on one bad line. In a lesson that would
mean a restart after every edit, and a notebook that breaks on a half-written function. So the
notebook loads the file as the checks do, without the statements that they had to pass over.
"""

import sys
from contextlib import chdir, nullcontext
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from a4kit.assignment import Assignment, assignments
from a4kit.basics.colours import ORANGE
from a4kit.checks.files import checked_file
from a4kit.checks.local import SavedWork, saved_work
from a4kit.errors import A4Error
from a4kit.lesson.notes import show_note
from a4kit.material import PACKAGE
from a4kit.runner.worker import Limits
from a4kit.runner.worker.loader import Loader
from a4kit.runner.worker.plan import Recovery


class _SavedFiles:
    """Answers the import of a student's module, and runs it again whenever it has changed."""

    def __init__(self) -> None:
        self._assignments = {f"{PACKAGE}.{each.module}": each for each in assignments().values()}
        self._loaded: dict[str, SavedWork | str] = {}
        self._loaders: dict[str, Loader] = {}

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._assignments else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType, quietly: bool = False) -> None:
        name, assignment = module.__name__, self._assignments[module.__name__]
        work = self._loaded[name] = _read(assignment)
        if isinstance(work, str):
            show_note(work, ORANGE)
            return
        if name in self._loaders:
            self._loaders[name].uninstall()
        for stale in [key for key in vars(module) if not key.startswith("__")]:
            delattr(module, stale)  # a function that was deleted or renamed must not live on

        recovery, path = work.recovery(), checked_file(assignment)
        root = path.parents[work.submission.file.count("/")].resolve()
        loader = self._loaders[name] = Loader(recovery.plan(), root, Limits(), module=module)
        loader.install()
        was_shown = work.submission.program.is_from_cells  # prints and errors, by the cells
        with chdir(root), capture_output() if was_shown else nullcontext():
            loader.run(module, str(root / loader.file))
        for note in [] if quietly or was_shown else _losses(recovery, loader):
            show_note(note, ORANGE)

    def refresh(self, cell: Any) -> None:
        is_check = f"{PACKAGE}.check(" in (cell.raw_cell or "")  # which tells of the losses itself
        for name, assignment in self._assignments.items():
            if name in sys.modules and self._loaded.get(name) != _read(assignment):
                self.exec_module(sys.modules[name], quietly=is_check)


def follow_saved_files(shell: InteractiveShell) -> None:
    files = _SavedFiles()
    sys.meta_path.insert(0, files)
    shell.events.register("pre_run_cell", files.refresh)


def _read(assignment: Assignment) -> SavedWork | str:
    """The saved work, or else the reason why there is none."""
    try:
        return saved_work(assignment)
    except A4Error as error:
        return error.message


def _losses(recovery: Recovery, loader: Loader) -> list[str]:
    notes = []
    for file, steps in loader.plan.steps.items():
        for position, step in enumerate(steps):
            if failure := step.failure or loader.failures.get((file, position)):
                statement = recovery.statement((file, position))
                lost = f"`{min(step.binds)}`" if step.binds else "that line"
                problem = statement.error or failure.summary
                where = recovery.where((file, position))
                notes.append(f"{where}: {problem}\nThe rest works, but {lost} does not.")
    return notes
