"""The parts of an exercise: its checks, their cases, and the ways in which a case can fail."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # every command loads this module, and few of them need NumPy
    import numpy as np

Values = dict[str, Any]  # the arguments or the results of one call, by name
Cases = Iterable[Values]
Draw = Callable[["np.random.RandomState"], Cases]


@dataclass(frozen=True)
class Case:
    """One call of the student's function, and what the reference returns for it."""

    arguments: Values
    expected: Values
    secret: bool = False

    @cached_property
    def pickled(self) -> bytes:
        """The arguments, ready for every student. From protocol 5, arrays can stay read-only."""
        return pickle.dumps(self.arguments, protocol=4)


class Mismatch(Exception):
    """A result is not what the docstring promises.

    `mistake` names the cause where it is certain. `arrays` is the pair (got, expected), where
    seeing them side by side helps.
    """

    def __init__(
        self,
        difference: str,
        mistake: str | None = None,
        arrays: "tuple[np.ndarray, np.ndarray] | None" = None,
    ) -> None:
        super().__init__(difference)
        self.mistake, self.arrays = mistake, arrays


Judge = Callable[[Values, Case], None]  # raises Mismatch


@dataclass(frozen=True, eq=False)
class Check:
    """One promise of a docstring. It holds if every case that `draw` yields passes `judge`."""

    description: str
    function: str
    draw: Draw
    results: tuple[str, ...]  # the names of what the call returns
    calls: tuple[str, ...] = ()  # lines to run instead of calling `function`; see `make_call`
    judge: Judge | None = None  # by default, the exercise's judge
    only: tuple[str, ...] = ()  # judge these results alone, so that the others can earn credit
    keeps_arguments: bool = False  # the call must leave its arguments as they were
    new_arrays: bool = False  # and its results must not be views of them
    repeatable: bool = False  # a second call must give the same result
    optional: bool = False  # worth advice, but no points
    mistake: str | None = None  # the likely cause, if this fails while the first check passes


@dataclass
class Exercise:
    number: int
    title: str
    results: Mapping[
        str, tuple[str, ...]
    ]  # for each function or class, the names of what it returns
    hints: tuple[str, ...]
    mistakes: Mapping[str, str]  # the advice for each known mistake, by name
    judge: Judge | None = None  # by default, the results must equal the reference's
    points: float = 1
    methods: tuple[str, ...] = ()  # of a class: those that students write
    calls: tuple[str, ...] = ()  # how its checks use a class, unless they say otherwise
    libraries: tuple[str, ...] | None = None  # the only ones allowed, besides Python's own
    jumps: bool = False  # results change in steps, so secret cases near a step are drawn again
    checks: list[Check] = field(default_factory=list)
    assignment: str = field(default="", init=False)  # its name, set when the course is loaded

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(self.results)

    @property
    def name(self) -> str:
        return self.functions[0]

    @property
    def label(self) -> str:
        return f"Exercise {self.number}, {self.name}"

    def check(
        self, description: str, function: str | None = None, **options: Any
    ) -> Callable[[Draw], Draw]:
        """Register the decorated generator of arguments as a check; see `Check` for `options`."""

        def register(draw: Draw) -> Draw:
            name = function or self.name
            usual: Values = {"results": self.results[name], "calls": self.calls}
            self.checks.append(Check(description, name, draw, **usual | options))
            return draw

        return register


def make_call(namespace: Values, function: str, calls: tuple[str, ...], arguments: Values) -> Any:
    """Call `function` with the arguments in order or, given `calls`, run those lines on them.

    The value of the last line is the result. The reference and students' code are called alike.
    """
    __tracebackhide__ = True
    if not calls:
        return namespace[function](*arguments.values())
    scope = namespace | arguments
    exec("\n".join(calls[:-1]), scope)
    return eval(calls[-1], scope)
