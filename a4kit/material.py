"""The course material in use: a folder with the package `a4` and, for instructors, `solutions`.

Every course uses those two names, so one process works with one course.
"""

import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

from a4kit.errors import A4Error

PACKAGE = "a4"
SOLUTIONS = "solutions"


class _Finder:
    """Imports the course's two packages from `root`, and leaves the rest of it off the path."""

    root: Path | None = None

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(cls.root)]) if name in (PACKAGE, SOLUTIONS) else None


def use_material(root: Path) -> None:
    """Make `root` the course of this process, whatever else is installed."""
    if PACKAGE in sys.modules and material_root() != root.resolve():
        raise A4Error(
            f"This program already works with the course in {material_root()}. "
            f"Start another one for {root}."
        )
    _Finder.root = root.resolve()
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def material_root() -> Path:
    """The folder in use. Unless one was chosen, it is where Python finds `a4`."""
    if _Finder.root is None:
        spec = find_spec(PACKAGE)
        if spec is None or spec.origin is None:
            raise A4Error("There is no course here. Go to the folder that you cloned.")
        _Finder.root = Path(spec.origin).parents[1].resolve()
    return _Finder.root


@contextmanager
def explained(place: str, what: str = "") -> Iterator[None]:
    """Run the course's own code. An error names its last line in the course, or else `place`."""
    try:
        yield
    except Exception as error:
        lines = [(step.filename, step.lineno) for step in traceback.extract_tb(error.__traceback__)]
        problem = str(error)
        if isinstance(error, SyntaxError):
            lines.append((error.filename or "", error.lineno))
            problem = error.msg
        root = material_root()
        own = [
            f"{Path(file).relative_to(root).as_posix()}, line {line}"
            for file, line in lines
            if any(Path(file).is_relative_to(root / name) for name in (PACKAGE, SOLUTIONS))
        ]
        kind = "" if isinstance(error, A4Error) else f"{type(error).__name__}: "
        raise A4Error(f"{own[-1] if own else place}: {what}{kind}{problem}") from error
