"""The parts of an exercise: its checks, their cases, and the ways in which a case can fail."""

import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from a4kit.errors import A4Error
from a4kit.material import PACKAGE

if TYPE_CHECKING:  # every command loads this module, and few of them need NumPy
    import numpy as np

Values = dict[str, Any]  # the arguments or the results of one call, by name
Cases = Iterable[Values]
Draw = Callable[["np.random.RandomState"], Cases]

TOLERANCE = 1e-5


def pickled(value: Any) -> bytes:
    """A worker cannot import the checks, so their functions travel whole."""
    import cloudpickle

    if checks := sys.modules.get(f"{PACKAGE}.checks"):
        cloudpickle.register_pickle_by_value(checks)
    return cloudpickle.dumps(value, protocol=4)  # from 5 on, read-only arrays stay read-only


def passed_on(arguments: Values) -> Values:
    """A name that starts with `_` is for the judge alone."""
    return {name: value for name, value in arguments.items() if not name.startswith("_")}


@dataclass(frozen=True)
class Case:
    """One call of the student's function, and what the reference returns for it."""

    arguments: Values
    expected: Values
    secret: bool = False

    @cached_property
    def pickled(self) -> bytes:
        """The arguments, ready for every student."""
        return pickled(passed_on(self.arguments))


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


Judge = Callable[[Values, Case], bool | None]  # refuses with Mismatch, an assert or False


@dataclass(frozen=True)
class Usage:
    """How a case's arguments become its result. The reference and students' code are used alike."""

    calls: tuple[str, ...] = ()  # lines to run, of which the last gives the result
    probe: Callable[..., Any] | None = None  # is given the function, and then the arguments
    changes: str = ""  # the result is this argument, after the call
    raises: str = ""  # the result is whether the call raises the exception of this name

    @cached_property
    def pickled(self) -> bytes:
        return pickled(self)

    def result(self, namespace: Values, function: str, arguments: Values) -> Any:
        __tracebackhide__ = True
        try:
            value = self._call(namespace, function, arguments)
        except Exception as error:
            # A stub's error is a RuntimeError too, and must not pass for one.
            kinds = type(error).__mro__[: 1 if isinstance(error, NotImplementedError) else None]
            if self.raises in (kind.__name__ for kind in kinds):
                return True
            raise
        if self.raises:
            return False
        return arguments[self.changes] if self.changes else value

    def _call(self, namespace: Values, function: str, arguments: Values) -> Any:
        __tracebackhide__ = True
        if self.probe:
            return self.probe(namespace[function], *arguments.values())
        if not self.calls:
            return namespace[function](*arguments.values())
        scope = namespace | arguments
        exec("\n".join(self.calls[:-1]), scope)
        return eval(self.calls[-1], scope)


@dataclass(frozen=True, eq=False)
class Check:
    """One promise of a docstring. It holds if every case that `draw` yields passes `judge`."""

    description: str
    function: str
    draw: Draw
    name: str  # of its cases, which are drawn from it
    line: int  # of the statement that made it, in the exercise's file
    results: tuple[str, ...]  # the names of what the call gives
    usage: Usage = field(default_factory=Usage)
    judge: Judge | None = None  # by default, the exercise's judge
    tolerance: float = TOLERANCE  # without a judge: the share by which a float may be off
    margin: float = 0  # or the amount. With both, the larger counts
    only: tuple[str, ...] = ()  # judge these results alone, so that the others can earn credit
    keeps_arguments: bool = False  # the call must leave its arguments as they were
    new_arrays: bool = False  # and its results must not be views of them
    repeatable: bool = False  # a second call must give the same result
    optional: bool = False  # worth advice, but no points
    weight: float = 1  # its share of the exercise's points, beside the other checks'
    private: bool | None = None  # by default, only if it has no arguments
    mistake: str | None = None  # the likely cause, if this fails while the first check passes

    def shares_calls(self, other: "Check") -> bool:
        ours, theirs = ((c.function, c.name, c.usage, c.results) for c in (self, other))
        return ours == theirs and self.is_private == other.is_private

    @property
    def is_watching(self) -> bool:
        """Whether it looks at what the call does to its arguments."""
        return self.keeps_arguments or self.new_arrays

    @cached_property
    def has_arguments(self) -> bool:
        from numpy.random import RandomState

        return any(map(passed_on, self.draw(RandomState(0))))

    @property
    def is_private(self) -> bool:
        return not self.has_arguments if self.private is None else self.private

    @property
    def is_private_value(self) -> bool:
        """Anyone can make its call, so only the expected value is withheld."""
        return self.is_private and self.usage == Usage() and not self.has_arguments


@dataclass
class Exercise:
    number: int
    title: str
    # For each function or class, the names of what it returns.
    results: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    hints: tuple[str, ...] = ()
    mistakes: Mapping[str, str] = field(default_factory=dict)  # the advice for each, by name
    judge: Judge | None = None  # by default, the results must equal the reference's
    points: float = 1
    methods: tuple[str, ...] = ()  # of a class: those that students write
    calls: tuple[str, ...] = ()  # how its checks use a class, unless they say otherwise
    libraries: tuple[str, ...] | None = None  # the only ones allowed, besides Python's own
    jumps: bool = False  # results change in steps, so secret cases near a step are drawn again
    function: str = ""  # in place of `results`, for one function with one result
    checks: list[Check] = field(default_factory=list)
    assignment: str = field(default="", init=False)  # its name, set when the course is loaded
    file: str = field(default="", init=False)  # within the course, set at the same time

    def __post_init__(self) -> None:
        self._source = next(iter(_running_modules()), "")
        if bool(self.function) == bool(self.results):
            raise A4Error('An exercise needs either function="NAME" or results=.')
        self.results = self.results or {self.function: ("result",)}
        if isinstance(self.hints, str):  # one hint, with no comma after it
            self.hints = (self.hints,)

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(self.results)

    @property
    def name(self) -> str:
        return self.functions[0]

    @property
    def label(self) -> str:
        return f"Exercise {self.number}, {self.name}"

    def worth(self, checks: Iterable[Check]) -> float:
        total = sum(check.weight for check in self.checks if not check.optional)
        return round(self.points * sum(check.weight for check in checks) / total, 2)

    def expect(self, description: str, *cases: Values, **options: Any) -> None:
        """Add a check on these fixed cases or, with none, on one call without arguments."""
        if not all(isinstance(case, dict) for case in cases):
            raise A4Error('A case is a dict of arguments, such as {"text": "a b"}.')
        self.check(description, **options)(lambda random: cases or [{}])

    def check(
        self, description: str, function: str | None = None, **options: Any
    ) -> Callable[[Draw], Draw]:
        """Add a check on the cases of the decorated generator. `options`: see `Check`, `Usage`."""
        function = function or self.name
        raises = options.pop("raises", "")
        usage = Usage(
            options.pop("calls", () if "probe" in options else self.calls),
            options.pop("probe", None),
            options.pop("changes", ""),
            getattr(raises, "__name__", raises),
        )
        is_usual = not (usage.probe or usage.changes or usage.raises)
        options.setdefault("results", self.results[function] if is_usual else ("result",))
        if usage.changes:
            options["results"] = (usage.changes,)
        if not isinstance(options.get("margin", 0), int | float):
            raise A4Error("A margin is a number. For dates, let a `probe` give the days.")
        if "margin" in options:
            options.setdefault("tolerance", 0)
        if self.methods:  # a class gets its inputs from the lines that use it
            options.setdefault("private", False)
        line = _running_modules().get(self._source, 0)

        def register(draw: Draw) -> Draw:
            name = draw.__name__
            if name == "<lambda>":
                name = f"check_{len(self.checks) + 1}"
            if any(
                (c.function, c.name) == (function, name) and c.draw != draw for c in self.checks
            ):
                raise A4Error(f"Two generators of cases are called `{name}`. Rename one.")
            self.checks.append(
                Check(description, function, draw, name, line, usage=usage, **options)
            )
            return draw

        return register


def _running_modules() -> dict[str, int]:
    """The line that each file is at while it is imported, the innermost first."""
    stack = traceback.walk_stack(sys._getframe())
    return {f.f_code.co_filename: line for f, line in stack if f.f_code.co_name == "<module>"}
