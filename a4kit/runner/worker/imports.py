"""Inside the worker: the imports that an answer may not make."""

import builtins
import importlib
import sys
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any

from a4kit.material import PACKAGE
from a4kit.runner.submission.provided import is_closed, library_names
from a4kit.runner.worker.outcomes import ForbiddenImport


class _Closed:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if is_closed(name):
            raise ForbiddenImport(f"`{name}` may not be used in an answer.", name=name)


def close_modules() -> None:
    """From here on, nothing in this process can import the checks or the solutions."""
    for name in [name for name in sys.modules if is_closed(name)]:
        del sys.modules[name]
        vars(sys.modules[PACKAGE]).pop(name.removeprefix(f"{PACKAGE}."), None)
    sys.meta_path.insert(0, _Closed)


def allow_only(libraries: Collection[str], own_files: Collection[str]) -> Callable[..., None]:
    """Refuse the student's own code every other library. The course's modules may still use them.

    The file's import of one fails, which costs nothing until the exercise needs that name.
    Returns a trace function for the calls.
    """
    allowed = " and ".join(libraries) or "Python's own modules"

    def refuse(module: str, user: FrameType | None) -> None:
        top = module.partition(".")[0]
        is_own_code = user is not None and user.f_code.co_filename in own_files
        if is_own_code and top not in libraries and _is_installed(top):
            raise ForbiddenImport(f"This exercise allows only {allowed}, so not `{top}`.", name=top)

    def guarded(load: Callable[..., Any]) -> Callable[..., Any]:
        def guard(name: str, *rest: Any, **options: Any) -> Any:
            module = load(name, *rest, **options)
            refuse(module.__name__, sys._getframe(1))
            return module

        return guard

    def on_call(frame: FrameType, *_: object) -> None:
        """For a library that was reached without an import. Arrays have methods in NumPy."""
        module = frame.f_globals.get("__name__") or ""
        if module.partition(".")[0] in watched:
            refuse(module, frame.f_back)

    watched = library_names() - {"numpy", "a4kit", *libraries}
    builtins.__import__ = guarded(builtins.__import__)
    importlib.import_module = guarded(importlib.import_module)
    return on_call


def _is_installed(top: str) -> bool:
    place = str(getattr(sys.modules.get(top), "__file__", ""))
    return top in library_names() or (top != PACKAGE and "-packages" in place)
