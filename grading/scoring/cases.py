"""The grader's cases: the public ones, and fresh ones drawn from the course's secret."""

import hmac
import inspect
import io
import json
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from copy import deepcopy
from functools import cache
from importlib import import_module
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np

from a4kit.assignment import Assignment
from a4kit.checks.compare import name_results
from a4kit.checks.records import public_arguments, unjudged_cases
from a4kit.checks.trial import ask_judge, judge_result, require_no_side_effects
from a4kit.checks.values import may_be_noise
from a4kit.errors import A4Error
from a4kit.exercise import TOLERANCE, Case, Check, Exercise, Mismatch, Values, passed_on, pickled
from a4kit.material import explained
from a4kit.runner.worker import Limits, Returned
from a4kit.runner.worker.leniency import holds
from a4kit.runner.worker.plain import MAX_ITEMS, Decoder, Encoder, TooLarge
from a4kit.runner.worker.snapshot import Snapshot
from a4kit.runner.worker.warmup import start_afresh
from a4kit.runner.worker.wire import MAX_JSON_BYTES

WIDE_NUDGE, FINE_NUDGE = 1e-3, 1e-9
_NUDGES = 3
_MOST_DRAWS = 200


def reference(assignment: Assignment) -> ModuleType:
    return import_module(f"solutions.{assignment.module}")


def _call(module: ModuleType, check: Check, arguments: Values, seed: int = 0) -> Any:
    start_afresh(seed)
    with TemporaryDirectory() as scratch, chdir(scratch), redirect_stdout(io.StringIO()):
        return check.usage.result(vars(module), check.function, arguments)


def side_effects(module: ModuleType, check: Check, case: Case) -> Returned:
    """Which arguments the call changes, and which its result shares."""
    arguments, result = deepcopy(passed_on(case.arguments)), Encoder()
    before = {name: Snapshot(value) for name, value in arguments.items()}
    result.encode(_call(module, check, arguments))
    changed = tuple(name for name in before if before[name].differs_from(arguments[name]))
    return Returned(None, changed, tuple(name for name in before if before[name].overlaps(result)))


def solve(module: ModuleType, check: Check, arguments: Values, seed: int = 0) -> Any:
    """The result, as it would arrive from a worker."""
    value, encoder = _call(module, check, deepcopy(passed_on(arguments)), seed), Encoder()
    try:
        text = json.dumps(encoder.encode(value))
        if encoder.size > Limits().result or len(text) > MAX_JSON_BYTES:
            raise TooLarge
    except TooLarge:
        raise A4Error(
            f"The result is too large: it may have {Limits().result >> 20} MB in arrays, "
            f"and {MAX_ITEMS:,} other items of {MAX_JSON_BYTES >> 20} MB in all. Take a smaller "
            "case, or let a `probe` sum it up."
        ) from None
    return Decoder(encoder.to_bytes()).decode(json.loads(text))


def _solved(module: ModuleType, check: Check, arguments: Values, secret: bool) -> Case:
    value = solve(module, check, arguments)
    (encoder := Encoder()).encode(value)
    if encoder.opaque:
        raise A4Error(
            f"The result holds a {encoder.opaque[0]}, which is not plain data. Give the check a "
            "`probe` that reads from it what is to be compared."
        )
    return Case(arguments, name_results(check.results, value), secret)


def _own_result(case: Case) -> Any:
    values = tuple(case.expected.values())
    return values if len(values) > 1 else values[0]


def _sharing(exercise: Exercise, check: Check) -> list[Check]:
    """The checks that count, and judge the same calls as this one."""
    return [each for each in exercise.checks if each.shares_calls(check) and not each.optional]


def rests_on_noise(exercise: Exercise, check: Check, case: Case) -> bool:
    """A right answer has other rounding errors, so no share of a 0 with such an error is fair."""
    usual = [
        each
        for each in _sharing(exercise, check)
        if not (each.judge or exercise.judge or each.margin) and each.tolerance == TOLERANCE
    ]
    return any(may_be_noise(case.expected[n]) for each in usual for n in each.only or each.results)


def _require_order(function: Callable[..., Any], names: list[str]) -> None:
    """Arguments are passed by position, since students may rename parameters."""
    parameters = inspect.signature(function).parameters
    by_position = [name for name, each in parameters.items() if each.kind != each.KEYWORD_ONLY]
    for position, name in enumerate(names):
        if name in parameters and by_position[position : position + 1] != [name]:
            raise A4Error(
                f"`{name}` is argument {position + 1} of this case, but not of the function. Give "
                "all the arguments before it, or pass it by keyword in a `probe`."
            )


def _require_watchable(arguments: Values) -> None:
    def is_object(value: Any) -> bool:
        (encoder := Encoder()).encode(value)
        return bool(encoder.opaque) and hasattr(value, "__dict__") and not callable(value)

    for name in (name for name in arguments if holds(arguments[name], is_object)):
        raise A4Error(f"`{name}` is not plain data, so only a `probe` can see a change to it.")


def fixed_cases(module: ModuleType, exercise: Exercise, check: Check) -> list[Case]:
    """The cases with the fixed seed. The reference must pass them, or nobody could."""
    with explained(f"{exercise.file}, line {check.line}"):
        drawn = public_arguments(check)
        for arguments in drawn if not (check.usage.probe or check.usage.calls) else ():
            _require_order(getattr(module, check.function), list(passed_on(arguments)))
        cases = [_solved(module, check, each, check.is_private) for each in drawn]
        if not cases:
            raise A4Error("This check has no case.")
        if any(rests_on_noise(exercise, check, case) for case in cases):
            raise A4Error(
                "The result is below 1e-12, or has a value that is so small a share of another. "
                "If that is a 0 with a rounding error, give the check a margin, such as "
                "margin=1e-9. If not, give it tolerance=1e-6."
            )
        for case in cases:
            case.pickled  # noqa: B018 (an argument such as an open file cannot be sent)
    for each in _sharing(exercise, check):
        with explained(f"{exercise.file}, line {each.line}", "the reference fails this check: "):
            for case in cases:
                verdict = ask_judge(exercise, each, case, _own_result(case))
                if each.is_watching:
                    _require_watchable(passed_on(case.arguments))
                    require_no_side_effects(each, side_effects(module, each, case))
        # Such a judge may also give None, as re.match does, and that would pass.
        if not isinstance(verdict, bool | np.bool_ | None):
            raise A4Error(f"{exercise.file}, line {each.line}: its judge must give True or False.")
    return cases


def passes(exercise: Exercise, check: Check, case: Case, value: Any) -> bool:
    try:
        judge_result(exercise, check, case, value)
    except Mismatch:
        return False
    return True


def is_steady(
    module: ModuleType, exercise: Exercise, check: Check, case: Case, nudge: float
) -> bool:
    """Tell whether the result survives nudges of the inputs by this share."""
    random = np.random.RandomState(0)

    def nudged(value: Any) -> Any:
        is_float = isinstance(value, np.ndarray) and value.dtype.kind == "f"
        return value * (1 + nudge * random.normal(size=value.shape)) if is_float else value

    for _ in range(_NUDGES if exercise.jumps else 0):
        arguments = {name: nudged(value) for name, value in case.arguments.items()}
        if not passes(exercise, check, case, solve(module, check, arguments)):
            return False
    return True


def secret_twins(
    module: ModuleType, exercise: Exercise, check: Check, fixed: list[Case], secret: bytes
) -> dict[int, Case]:
    """A twin for each case that is random, by its position."""

    @cache
    def can_be_steady(position: int) -> bool:
        """In a large set of real data, some point is always near a step."""
        return is_steady(module, exercise, check, fixed[position], WIDE_NUDGE)

    def is_fair(position: int, twin: Case) -> bool:
        if not all(passes(exercise, c, twin, _own_result(twin)) for c in _sharing(exercise, check)):
            return False
        if rests_on_noise(exercise, check, twin):
            return False
        if is_steady(module, exercise, check, twin, WIDE_NUDGE):
            return True
        return not can_be_steady(position) and is_steady(module, exercise, check, twin, FINE_NUDGE)

    twins: dict[int, Case | None] = {}
    for draw in range(_MOST_DRAWS):
        label = f"{check.function}.{check.name}.{draw}".encode()
        random = np.random.RandomState(list(hmac.digest(secret, label, "sha256")))
        for position, (case, arguments) in enumerate(zip(fixed, check.draw(random), strict=False)):
            if position in twins:
                continue
            if pickled(arguments) == pickled(case.arguments):
                twins[position] = None
            elif is_fair(position, twin := _solved(module, check, arguments, secret=True)):
                twins[position] = twin
        if len(twins) == len(fixed):
            return {position: twin for position, twin in sorted(twins.items()) if twin}
    raise A4Error(
        f"{exercise.file}, line {check.line}: every secret draw is a near tie, or one that the "
        "reference fails. If its result should be 0, give the check a margin."
    )


def grading_cases(
    module: ModuleType, exercise: Exercise, check: Check, secret: bytes
) -> list[Case]:
    """The public cases, and then the secret ones."""
    fixed = fixed_cases(module, exercise, check)
    twins = secret_twins(module, exercise, check, fixed, secret)
    return [*unjudged_cases(check), *fixed, *twins.values()]
