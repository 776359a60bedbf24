"""Where each of the lesson's variables came from, and whether the student has changed it since."""

import builtins
import io
import pickle
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType, ModuleType

from IPython.core.interactiveshell import InteractiveShell
from ipywidgets import Widget

from a4kit.basics.files import digest

_CODE = (FunctionType, ModuleType, type)


@dataclass(frozen=True)
class Origin:
    """What went into a variable."""

    exercises: frozenset[str] = frozenset()
    failing: frozenset[str] = frozenset()  # those exercises that did not pass at the time
    yours: frozenset[str] = frozenset()  # the variables that had the student's value
    to_run: tuple[str, ...] = ()  # in this order, to get the lesson's own value

    def __or__(self, other: "Origin") -> "Origin":
        return Origin(
            self.exercises | other.exercises,
            self.failing | other.failing,
            self.yours | other.yours,
            tuple(dict.fromkeys(self.to_run + other.to_run)),
        )


class Origins:
    """It holds no values: the lesson and the student share the notebook's variables."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._variables, self._ipythons_own = shell.user_ns, shell.user_ns_hidden
        self._origins: dict[str, Origin] = {}  # also of what a cell would have made, had it run
        self._fingerprints: dict[str, str] = {}

    def of(self, name: str) -> Origin | None:
        return self._origins.get(name)

    def is_students(self, name: str) -> bool:
        """Whether the variable has a value other than the one that the lesson last left in it."""
        if name not in self._variables or name in self._ipythons_own or name.startswith("_"):
            return False
        return self._fingerprints.get(name) != fingerprint(self._variables[name])

    def is_lessons(self, name: str) -> bool:
        return name in self._origins and not self.is_students(name)

    def behind(self, names: Iterable[str]) -> Origin:
        """What goes into a cell that reads these variables."""
        together = Origin()
        for name in sorted(names):
            together |= self._behind(name)
        return together

    def _behind(self, name: str) -> Origin:
        origin = self.of(name)
        if origin and self.is_students(name):
            return Origin(yours=frozenset({name}), to_run=origin.to_run)
        if self.is_students(name) and hasattr(builtins, name):
            return Origin(yours=frozenset({name}), to_run=(f"`del {name}`",))
        # A function holds no data, whatever else its cell worked with.
        if origin and (not origin.yours or isinstance(self._variables.get(name), _CODE)):
            return Origin(origin.exercises, origin.failing)
        return origin or Origin()

    def expect(self, name: str, origin: Origin) -> None:
        """A cell is to make this variable. If it does not get that far, an earlier value stands."""
        if name not in self._fingerprints:
            self._origins[name] = origin

    def made(self, name: str, origin: Origin) -> None:
        self._origins[name] = origin
        self.accept([name])

    def accept(self, names: Iterable[str]) -> None:
        """Take what these variables hold now for the lesson's own values."""
        for name in self._variables.keys() & names:
            self._fingerprints[name] = fingerprint(self._variables[name])


class _Contents(pickle.Pickler):
    def persistent_id(self, value: object) -> int | None:
        """Pickle would know code by its name alone, and would follow a widget into the kernel."""
        return id(value) if isinstance(value, (*_CODE, Widget)) else None


def fingerprint(value: object) -> str:
    """It differs after a change in place too, for all that pickles alike twice running."""
    first, second = io.BytesIO(), io.BytesIO()
    with suppress(Exception):  # a file, a generator or a lock, each in its own way
        _Contents(first).dump(value)
        _Contents(second).dump(value)
        if first.getvalue() == second.getvalue():
            return digest(first.getvalue())
    return str(id(value))
