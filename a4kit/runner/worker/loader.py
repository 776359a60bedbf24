"""Import a student's files as Python would, but carry on after a statement that fails."""

import builtins
import errno
import importlib
import marshal
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from a4kit.material import PACKAGE
from a4kit.runner.submission.provided import is_provided
from a4kit.runner.worker.outcomes import Failed, ForbiddenImport, Frame, Limits, over_limit
from a4kit.runner.worker.plan import Plan, StatementId

MAX_FRAMES = 12


class Loader:
    """One submission's modules, whose files lie in `root`. It also answers their imports."""

    def __init__(
        self,
        plan: Plan,
        root: Path,
        limits: Limits,
        announce: Callable[[StatementId], None] = lambda place: None,
        module: ModuleType | None = None,
    ) -> None:
        self.plan, self._root, self._limits, self._announce = plan, root, limits, announce
        self.file = next(iter(plan.steps))
        self.own_files = {str(root / file): file for file in plan.steps}  # by absolute path
        self.failures: dict[StatementId, Failed] = {}
        self.pinned: dict[str, Any] = {}  # names that no statement can rebind
        self._folders = [str(root / folder) for folder in plan.import_folders]
        self._undefined: dict[str, Failed] = {}  # why the statement for a name did not run
        self._running: list[StatementId] = []
        self.module = module or self._new_module(plan.names[0], str(root / self.file))
        self.module.__file__ = str(root / self.file)

    def install(self) -> None:
        vars(builtins).setdefault("display", _display)
        importlib.invalidate_caches()
        sys.meta_path.insert(0, self)
        sys.path += self._folders
        importlib.import_module(PACKAGE).__path__.extend(self._folders)
        for name in self.plan.names:
            register(name, self.module)

    def uninstall(self) -> dict[str, ModuleType]:
        """Make the next import of any of these modules read it again. Return them by name."""
        removed = {}
        with suppress(ValueError):
            sys.meta_path.remove(self)
            for folder in self._folders:
                sys.modules[PACKAGE].__path__.remove(folder)
                sys.path.remove(folder)
        for name, module in list(sys.modules.items()):
            if getattr(module, "__dict__", {}).get("__file__") in self.own_files:
                removed[name] = sys.modules.pop(name)
                parent, _, child = name.rpartition(".")
                getattr(sys.modules.get(parent), "__dict__", {}).pop(child, None)
        return removed

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        """Python's import system asks this first. The student's own modules are answered here."""
        if is_provided(name):
            return None
        first = self._folders if name.rpartition(".")[0] in ("", PACKAGE) else []
        spec = PathFinder.find_spec(name, [*first, *(sys.path if path is None else path)])
        origin = os.path.realpath(spec.origin) if spec and spec.origin else ""
        if spec is None or origin not in self.own_files:
            return None
        spec.loader = _StepLoader(name, origin, self)
        return spec

    def run(self, module: ModuleType, path: str) -> None:
        """Run the statements of the file at `path` in `module`."""
        file, namespace = self.own_files[path], vars(module)
        is_graded = module is self.module
        namespace.update(self.pinned if is_graded else {})
        for position, step in enumerate(self.plan.steps[file]):
            failure = step.failure
            if failure is None:
                try:
                    code = _located(marshal.loads(step.code), path)
                    self._execute(code, namespace, None if step.is_inert else (file, position))
                except BaseException as error:
                    if not (is_graded or self.plan.guards_helpers):
                        raise  # the importer may well expect that
                    failure = self.failures[file, position] = self.explain(error)
            for name in step.binds:
                if failure:  # it matters only if the name is used after all
                    self._undefined[name] = failure
                if failure and failure.kind == "syntax":  # the last definition counts
                    namespace.pop(name, None)
            rebound = self.pinned.keys() if is_graded else step.binds & set(self.plan.stand_ins)
            namespace.update({name: self.pinned[name] for name in rebound})

    def why_not_callable(self, name: str) -> Failed | None:
        namespace = vars(self.module)
        if callable(namespace.get(name)):
            return None
        if name in namespace:
            message = f"`{name}` is no longer a function: your code gives it another value."
            return Failed("missing", message=message, name=name)
        missing = Failed("missing", message=f"{self.file} has no function `{name}`.", name=name)
        return self._undefined.get(name, missing)

    def explain(self, error: BaseException) -> Failed:
        frames = self.frames(traceback.walk_tb(error.__traceback__))
        if isinstance(error, MemoryError):
            return over_limit("memory", self._limits, frames)
        if isinstance(error, SystemExit):
            return over_limit("exit", self._limits, frames)
        if isinstance(error, OSError) and error.errno == errno.EFBIG:
            return over_limit("files", self._limits, frames)
        if isinstance(error, ForbiddenImport):
            return Failed("forbidden", message=str(error), name=error.name, frames=frames)
        name = _name_in(error)
        if name in self._undefined:
            return self._undefined[name]
        try:
            message = str(error).replace(f"{self._root}{os.sep}", "")
        except Exception:
            message = ""
        name = name if isinstance(error, NameError | ImportError) else None
        return Failed("exception", type(error).__name__, message[:2000], name, frames)

    def frames(self, stack: Iterable[tuple[FrameType, int]]) -> tuple[Frame, ...]:
        own = [
            Frame(self.own_files[frame.f_code.co_filename], line or 0, frame.f_code.co_name)
            for frame, line in stack
            if frame.f_code.co_filename in self.own_files
        ]
        return tuple(own if len(own) <= MAX_FRAMES else [own[0], *own[1 - MAX_FRAMES :]])

    def _new_module(self, name: str, path: str) -> ModuleType:
        spec = spec_from_file_location(name, path, loader=_StepLoader(name, path, self))
        assert spec
        return module_from_spec(spec)

    def _execute(
        self, code: CodeType, namespace: dict[str, Any], place: StatementId | None
    ) -> None:
        """If this ends the process, the checker must know which statement it was."""
        if place is None:
            exec(code, namespace)
            return
        self._running.append(place)
        self._announce(place)
        try:
            exec(code, namespace)
        finally:
            self._running.pop()
            if self._running:  # back in the statement that imported this module
                self._announce(self._running[-1])


class _StepLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, loader: Loader) -> None:
        super().__init__(name, path)
        self._loader = loader

    def exec_module(self, module: ModuleType) -> None:
        self._loader.run(module, self.path)


def _display(*values: object, **options: object) -> None:
    """A notebook has this without an import, so code that was tried in one may count on it."""
    print(*values, sep="\n")


def register(name: str, module: ModuleType) -> None:
    """Make an import of `name` give this module."""
    parent, _, child = name.rpartition(".")
    sys.modules[name] = module
    if parent in sys.modules:
        setattr(sys.modules[parent], child, module)


def _located(code: CodeType, path: str) -> CodeType:
    """Tell the code where its file is, as tools that read or cache source expect."""
    constants = (_located(c, path) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=path, co_consts=tuple(constants))


def _name_in(error: BaseException) -> str | None:
    """Return the global name whose absence caused `error`."""
    if isinstance(error, ImportError) and str(error).startswith("cannot import name '"):
        return str(error).split("'")[1]
    if isinstance(error, AttributeError) and not isinstance(error.obj, ModuleType):
        return None
    name = error.name if isinstance(error, NameError | AttributeError | ImportError) else None
    return name if isinstance(name, str) else None
