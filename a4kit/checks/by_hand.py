"""Call the student's function on a public case in this very process, where they can debug it."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any

from a4kit.assignment import find_assignment
from a4kit.checks.files import checked_file
from a4kit.checks.hints import one_exercise
from a4kit.checks.local import SavedWork, saved_work
from a4kit.checks.records import numbered_cases
from a4kit.errors import A4Error
from a4kit.exercise import Check, Exercise, Values, passed_on
from a4kit.runner.worker import Limits
from a4kit.runner.worker.loader import Loader, register


def inputs(function: str, number: int) -> Values:
    return _case(function, number)[2]


def call(function: str, number: int) -> Any:
    __tracebackhide__ = True  # an error then shows the student's lines alone
    exercise, check, arguments = _case(function, number)
    work = saved_work(find_assignment(exercise.assignment))
    if work.submission.program.is_from_cells and not work.submission.line_of(check.function):
        raise A4Error(f"Run the cell that defines `{check.function}` first.")
    with _loaded(work) as loader:
        if failure := loader.why_not_callable(check.function):
            raise A4Error(failure.message)
        usage = replace(check.usage, raises="")  # the exception is what there is to see
        return usage.result(vars(loader.module), check.function, arguments)


def _case(function: str, number: int) -> tuple[Exercise, Check, Values]:
    exercise = one_exercise(function)
    wanted = str(getattr(function, "__name__", function)).lower()
    name = next((name for name in exercise.functions if name.lower() == wanted), exercise.name)
    cases = dict(enumerate(numbered_cases(exercise, name).values(), start=1))
    if not cases:
        raise A4Error(f"`{name}` has no public case. Call it on inputs of your own.")
    if number not in cases:
        raise A4Error(f"The cases of `{name}` are numbered from 1 to {len(cases)}.")
    check, case = cases[number]
    return exercise, check, deepcopy(passed_on(case.arguments))


@contextmanager
def _loaded(work: SavedWork) -> Iterator[Loader]:
    """A fresh copy of the saved file. What a notebook has imported of it is back afterwards."""
    submission = work.submission
    root = checked_file(submission.assignment).parents[submission.file.count("/")].resolve()
    loader = Loader(work.recovery().plan(), root, Limits())
    with ExitStack() as afterwards, chdir(root):
        imported = {name: sys.modules[name] for name in loader.plan.names if name in sys.modules}
        afterwards.callback(_put_back, imported | loader.uninstall())
        afterwards.callback(loader.uninstall)
        afterwards.callback(setattr, sys, "breakpointhook", sys.breakpointhook)
        sys.breakpointhook = sys.__breakpointhook__  # a kernel's own waits for a visual debugger
        loader.install()
        loader.run(loader.module, str(root / loader.file))
        yield loader


def _put_back(modules: dict[str, Any]) -> None:
    for name, module in modules.items():
        register(name, module)
