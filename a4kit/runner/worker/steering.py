"""A stand-in runs with the teacher's rights, and text from a student can name a file or be code.

So while it works on such text, it may read only what the student's own code may, and write nothing.
"""

import os
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from a4kit.material import SOLUTIONS, material_root
from a4kit.runner.worker.access import SYSTEM_PATHS, course_paths

_NEVER = ("os.", "shutil.", "subprocess.", "socket.", "sqlite3.", "pickle.", "glob.")
_call = threading.local()


class Steered(BaseException):
    """No `Exception`, which the reference might catch."""


@contextmanager
def guarded(arguments: Any, hidden: Iterable[Path]) -> Iterator[None]:
    _call.closed = (material_root() / SOLUTIONS, *hidden)
    _call.is_guarded = not _is_numbers(arguments) and bool(_readable())
    try:
        yield
    finally:
        _call.is_guarded = False


def _is_numbers(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_numbers, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biufc"
    return value is None or isinstance(value, Number)


@cache
def _readable() -> list[Path]:
    """The first call starts the watch, which cannot be ended and slows the process a little."""
    sys.addaudithook(_on_event)
    paths = (sys.prefix, sys.base_prefix, *map(str, course_paths()), *SYSTEM_PATHS)
    return [Path(path).resolve() for path in paths]


def _on_event(event: str, details: tuple[Any, ...]) -> None:
    if getattr(_call, "is_guarded", False) and _is_forbidden(event, details):
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
        if not any(file.startswith("<frozen importlib") for file in files):  # an import may
            raise Steered


def _is_forbidden(event: str, details: tuple[Any, ...]) -> bool:
    solutions = os.path.join(material_root(), SOLUTIONS, "")  # noqa: PTH118
    if event == "exec":  # by `eval` too. Libraries use both on text of their own
        return sys._getframe(2).f_code.co_filename.startswith(solutions)
    if event != "open":
        return event.startswith(_NEVER)
    if isinstance(details[0], int) or details[2] & (os.O_WRONLY | os.O_RDWR):
        return True
    path = Path(os.fsdecode(details[0])).resolve()
    is_closed = any(map(path.is_relative_to, _call.closed))
    return is_closed or not any(map(path.is_relative_to, _readable()))
