"""What an exercise may use, and what can come of running it."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from a4kit.basics.files import MEGABYTE
from a4kit.errors import A4Error

FailureKind = Literal[
    "exception", "syntax", "missing", "forbidden",
    "cpu", "wall", "memory", "output", "files", "input", "exit", "crash",
]  # fmt: skip
HARMLESS = ("exception", "syntax", "missing", "forbidden")  # the process carries on after these
MAX_PRINTED = 4000  # characters that are kept of what one call prints


class WorkerFault(A4Error):
    """The checker itself has failed. This must never become a student's score."""


class ForbiddenImport(ImportError):
    """An import that an answer may not make."""


@dataclass(frozen=True)
class Limits:
    """The budget for loading a file, and for one function's calls. Sizes are in bytes."""

    cpu_seconds: float = 10.0
    wall_seconds: float | None = None  # asleep or blocked, not just waiting for a busy CPU
    memory: int = 1024 * MEGABYTE  # beyond what the loaded libraries take
    output: int = 32 * MEGABYTE
    disk: int = 64 * MEGABYTE
    files: int = 1000
    result: int = 16 * MEGABYTE

    @property
    def idle_seconds(self) -> float:
        return self.cpu_seconds if self.wall_seconds is None else self.wall_seconds

    def scaled(self, factor: int) -> Self:
        """With more time, and more to print."""
        cpu, wall = factor * self.cpu_seconds, factor * self.idle_seconds
        return replace(self, cpu_seconds=cpu, wall_seconds=wall, output=factor * self.output)


@dataclass(frozen=True)
class Opaque:
    """Stands for a returned object that is not plain data."""

    type_name: str


class Frame(NamedTuple):
    file: str
    line: int
    function: str


@dataclass(frozen=True)
class Returned:
    value: Any
    changed: tuple[str, ...] = ()  # parameters whose argument the call changed
    shared: tuple[str, ...] = ()  # parameters with which the result shares memory
    printed: str = ""  # the start of it, on a student's own machine


@dataclass(frozen=True)
class Failed:
    kind: FailureKind
    error: str = ""  # the exception's class
    message: str = ""  # the exception's text, or else a sentence for the student
    name: str | None = None  # the undefined name, the broken function or the refused module
    frames: tuple[Frame, ...] = ()  # in the student's files, outermost first
    printed: str = ""

    @property
    def is_fatal(self) -> bool:
        return self.kind not in HARMLESS

    @property
    def summary(self) -> str:
        return ": ".join(filter(None, [self.error, self.message.partition("\n")[0]]))

    @property
    def is_timeout(self) -> bool:
        return self.kind in ("cpu", "wall")


def over_limit(kind: FailureKind, limits: Limits, frames: tuple[Frame, ...] = ()) -> Failed:
    """Explain to the student which limit the code ran into."""
    message = {
        "cpu": f"Your code was stopped after {limits.cpu_seconds:g} s of computing. "
        "Is there a loop that never ends?",
        "wall": f"Your code was stopped after {limits.idle_seconds:g} s of doing nothing. "
        "Does it sleep, or wait for something?",
        "memory": f"Your code asked for more than {limits.memory / MEGABYTE:g} MB of memory. "
        "Is an array much larger than you meant?",
        "output": "Your code was stopped because it kept printing. "
        "Is there a print in a loop that never ends?",
        "files": f"Your code wrote more than {limits.files} files or "
        f"{limits.disk / MEGABYTE:g} MB. It does not need to write any.",
        "input": "Your code waits for input(), but nobody is there to type. "
        "Use the function's arguments.",
        "exit": "Your code ended Python with exit(). A function hands back its result with return.",
        "crash": "Your code crashed Python itself.",
    }[kind]
    return Failed(kind, message=message, frames=frames)
