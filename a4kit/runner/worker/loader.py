"""Inside the worker: build the student's modules from a plan, and explain their exceptions."""

import errno
import marshal
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from a4kit.runner.submission.libraries import is_refused
from a4kit.runner.worker.outcomes import Failed, Frame, Limits, over_limit
from a4kit.runner.worker.plan import ModulePlan, Plan, Step

MAX_FRAMES = 12


class Refused(ImportError):
    pass


class Loader:
    """One exercise's modules. While it is installed, it also answers the student's imports."""

    def __init__(self, plan: Plan, name: str, limits: Limits) -> None:
        self._plan, self._limits = plan, limits
        self._files = {plan.main.file, *(helper.file for helper in plan.helpers.values())}
        self._undefined: dict[str, Failed] = {}  # why the statement for a name did not run
        self._stand_ins: dict[str, Callable[..., Any]] = {}
        self.module = ModuleType(name)

    def install(self, stand_in: Callable[[str], Callable[..., Any]]) -> Failed | None:
        plan, namespace = self._plan, vars(self.module)
        sys.meta_path.insert(0, self)
        for alias in {self.module.__name__, *plan.aliases}:
            if alias.startswith("a4.") or alias not in sys.modules:
                _register(alias, self.module)
        self._run(plan.given, plan.main, self.module, {})
        pinned = {name: namespace[name] for name in plan.restored if name in namespace}
        self._stand_ins = {name: stand_in(name) for name in plan.stand_ins}
        pinned |= self._stand_ins
        namespace.update(pinned)
        self._run(plan.main.steps, plan.main, self.module, pinned)
        return next(filter(None, map(self.why_not_callable, plan.functions)), None)

    def uninstall(self) -> None:
        with suppress(ValueError):
            sys.meta_path.remove(self)
        for name in {self.module.__name__, *self._plan.aliases, *self._plan.helpers}:
            module = sys.modules.get(name)
            if module is self.module or getattr(module, "__loader__", None) is self:
                del sys.modules[name]
                parent, _, child = name.rpartition(".")
                if parent in sys.modules:
                    vars(sys.modules[parent]).pop(child, None)

    def why_not_callable(self, name: str) -> Failed | None:
        namespace, file = vars(self.module), self._plan.main.file
        if callable(namespace.get(name)):
            return None
        if name in namespace:
            message = f"`{name}` is no longer a function: {file} gives that name another value."
            return Failed("missing", message=message, name=name)
        missing = Failed("missing", message=f"{file} has no function `{name}`.", name=name)
        return self._undefined.get(name, missing)

    def explain(self, error: BaseException) -> Failed:
        frames = self.frames(traceback.walk_tb(error.__traceback__))
        if isinstance(error, MemoryError):
            return over_limit("memory", self._limits, frames)
        if isinstance(error, SystemExit):
            return over_limit("exit", self._limits, frames)
        if isinstance(error, OSError) and error.errno == errno.EFBIG:
            return over_limit("files", self._limits, frames)
        if isinstance(error, Refused):
            return Failed("forbidden", message=str(error), name=error.name, frames=frames)
        name = _name_in(error)
        if name in self._undefined:
            return self._undefined[name]
        try:
            message = str(error)
        except Exception:
            message = ""
        name = name if isinstance(error, NameError | ImportError) else None
        return Failed("exception", type(error).__name__, message[:2000], name, frames)

    def frames(self, stack: Iterable[tuple[FrameType, int]]) -> tuple[Frame, ...]:
        own = [
            Frame(frame.f_code.co_filename, line or 0, frame.f_code.co_name)
            for frame, line in stack
            if frame.f_code.co_filename in self._files
        ]
        return tuple(own if len(own) <= MAX_FRAMES else [own[0], *own[1 - MAX_FRAMES :]])

    def _run(
        self, steps: list[Step], plan: ModulePlan, module: ModuleType, pinned: dict[str, Any]
    ) -> None:
        namespace = vars(module)
        namespace.update(__file__=plan.file, __package__=plan.package)
        for step in steps:
            if step.error:
                for name in step.binds:
                    namespace.pop(name, None)  # the last definition counts, broken or not
                    where = (Frame(plan.file, step.line, name),)
                    message = f"Python cannot read `{name}`: {step.error}."
                    self._undefined[name] = Failed("syntax", "SyntaxError", message, name, where)
            else:
                try:
                    exec(marshal.loads(step.code), namespace)
                except BaseException as error:  # it matters only if the name is used after all
                    self._undefined |= dict.fromkeys(step.binds, self.explain(error))
            namespace.update(pinned)

    # The three methods by which Python's import system talks to a finder and loader.

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if is_refused(name):
            raise Refused(f"`{name}` may not be used in an answer.", name=name)
        if helper := self._plan.helpers.get(name):
            return ModuleSpec(name, self, is_package=helper.package == name)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        helper = self._plan.helpers[module.__name__]
        defined = {name for step in helper.steps for name in step.binds}
        pinned = {name: value for name, value in self._stand_ins.items() if name in defined}
        self._run(helper.steps, helper, module, pinned)


def _register(name: str, module: ModuleType) -> None:
    sys.modules[name] = module
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


def _name_in(error: BaseException) -> str | None:
    """Return the global name whose absence caused `error`."""
    if isinstance(error, ImportError) and str(error).startswith("cannot import name '"):
        return str(error).split("'")[1]
    if isinstance(error, AttributeError) and not isinstance(error.obj, ModuleType):
        return None
    name = error.name if isinstance(error, NameError | AttributeError | ImportError) else None
    return name if isinstance(name, str) else None
