"""Keep the student's modules in step with the saved files, whatever state they are in.

An ordinary import reads a file once, and fails as a whole on one bad line. In a lesson that would
mean a restart after every edit, and a notebook that breaks on a half-written function. So the
notebook runs the same statements as the checks do, one by one.
"""

import linecache
import marshal
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from a4kit.assignment import Assignment, assignments
from a4kit.checks.local import saved_work
from a4kit.colours import ORANGE
from a4kit.errors import A4Error
from a4kit.lesson.notes import show_note
from a4kit.runner.submission import Submission
from a4kit.runner.worker.plan import ModulePlan, make_plan

_ASSIGNMENT_OF = {f"a4.{assignment.module}": assignment for assignment in assignments().values()}


class _SavedFiles(MetaPathFinder, Loader):
    """Imports the student's modules, and the helper modules of their own that those import."""

    def __init__(self) -> None:
        self.loaded: dict[str, Submission | str] = {}
        self.helpers: dict[str, tuple[ModulePlan, str]] = {}

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name in self.helpers:
            return ModuleSpec(name, self, is_package=self.helpers[name][0].package == name)
        return ModuleSpec(name, self) if name in _ASSIGNMENT_OF else None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in self.helpers:
            _run(module, *self.helpers[module.__name__])
            return
        assignment = _ASSIGNMENT_OF[module.__name__]
        work = self.loaded[module.__name__] = _read(assignment)
        if isinstance(work, str):
            show_note(work, ORANGE)
            return
        asked = {name for exercise in assignment.exercises for name in exercise.functions}
        plan = make_plan(work, sorted(asked | work.program.definitions), "", (), ())
        for name, helper in plan.helpers.items():
            self.helpers[name] = helper, work.modules[name]
            _forget(name)
        _run(module, plan.main, work.source)

    def refresh(self, _cell: Any = None) -> None:
        for name, assignment in _ASSIGNMENT_OF.items():
            if name in sys.modules and self.loaded.get(name) != _read(assignment):
                self.exec_module(sys.modules[name])


def follow_saved_files(shell: InteractiveShell) -> None:
    files = _SavedFiles()
    sys.meta_path.insert(0, files)
    shell.events.register("pre_run_cell", files.refresh)


def _read(assignment: Assignment) -> Submission | str:
    """The saved work, or else the reason why there is none."""
    try:
        return saved_work(assignment)
    except A4Error as error:
        return error.message


def _run(module: ModuleType, plan: ModulePlan, source: str) -> None:
    namespace = vars(module)
    for name in [name for name in namespace if not name.startswith("__")]:
        del namespace[name]  # a function that was deleted or renamed must not live on
    module.__file__ = plan.file
    # Tracebacks quote from here; `None` tells the cache not to look for the file on disk.
    linecache.cache[plan.file] = (len(source), None, source.splitlines(keepends=True), plan.file)
    for step in plan.steps:
        problem = step.error
        if not problem:
            try:
                exec(marshal.loads(step.code), namespace)
            except Exception as error:
                problem = f"{type(error).__name__}: {error}"
        if problem:
            lost = f"`{min(step.binds)}`" if step.binds else "that line"
            where = f"{plan.file}, line {step.line}"
            show_note(f"{where}: {problem}\nThe rest works, but {lost} does not.", ORANGE)


def _forget(name: str) -> None:
    """Make the next import of a module read it again."""
    parent, _, child = name.rpartition(".")
    sys.modules.pop(name, None)
    if parent in sys.modules:
        vars(sys.modules[parent]).pop(child, None)
