"""The parts of an exercise: its checks, their cases, and the ways in which a case can fail."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Check:
    """One promise of a docstring. It holds if every case that `draw` yields passes `judge`."""

    description: str
    function: str
    draw: Draw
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
    results: Mapping[str, tuple[str, ...]]  # for each function, the names of what it returns
    hints: tuple[str, ...]
    mistakes: Mapping[str, str]  # the advice for each known mistake, by name
    judge: Judge | None = None  # by default, the results must equal the reference's
    points: float = 1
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
            self.checks.append(Check(description, function or self.name, draw, **options))
            return draw

        return register
