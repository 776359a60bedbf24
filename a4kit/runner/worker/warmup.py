"""Import the libraries once and use them once, so that no submission pays for that."""

import builtins
import concurrent.futures
import importlib
import math
import multiprocessing.context
import multiprocessing.pool
import random
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from a4kit.assignment import course_libraries
from a4kit.libraries import close_figures
from a4kit.runner.submission import Submission, provided
from a4kit.runner.worker.imports import close_modules

_pristine: dict[str, dict[str, Any]] = {}  # what each warmed module held at the start


def _use_numpy(_: object) -> None:
    X = np.random.RandomState(0).rand(6, 3)
    np.linalg.svd(X), np.linalg.eigh(X.T @ X), np.unique(X), np.nanmean(X), str(X)


@cache
def _warm_ups() -> dict[str, Callable[[Any], object] | None]:
    """Only what the course lists, because these imports happen before any confinement."""
    declared = {name: use for each in course_libraries() for name, use in each.warm.items()}
    return {"numpy": _use_numpy, **declared}


def modules_to_warm(submission: Submission) -> list[str]:
    imported = set(submission.imported)
    words = imported.union(*(program.names for program in submission.programs))
    for library in course_libraries():
        imported.update(library.warm if words.intersection(library.signs) else ())
    course = (
        name for name in imported if f"{name.replace('.', '/')}.py" in provided.course_files()
    )
    allowed = sorted(name for name in course if not provided.is_closed(name))
    return [name for name in _warm_ups() if name in imported] + allowed


def warm_up(modules: Iterable[str]) -> bool:
    """Tell whether there was anything new to do."""
    fresh = [name for name in modules if name not in _pristine]
    for name in fresh:
        _pristine[name] = {}
        # One that is broken or missing fails again in the student's import, with their line.
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            module = importlib.import_module(name)
            if use := _warm_ups().get(name):
                use(module)
            _pristine[name] = vars(module).copy()
    return bool(fresh)


def prepare_interpreter() -> None:
    _warm_ups()
    provided.closed_modules(), provided.library_names(), provided.course_entries()
    close_modules()
    sys.breakpointhook = lambda *args, **kwargs: None
    # The grader allows threads but no processes, and the results are the same.
    vars(concurrent.futures)["ProcessPoolExecutor"] = concurrent.futures.ThreadPoolExecutor
    vars(multiprocessing)["Pool"] = multiprocessing.pool.ThreadPool
    context: Any = multiprocessing.context.BaseContext
    context.Pool = staticmethod(multiprocessing.pool.ThreadPool)
    context.Lock = staticmethod(threading.Lock)  # a pool's own lock is a file in shared memory
    standard = (builtins, importlib, math)
    own = ("numpy", "numpy.linalg", "numpy.ma", "numpy.typing", "statistics")
    warm_up([*own, *(module.__name__ for module in standard)])
    _pristine["sys"] = {"path": sys.path.copy()}


def restore_defaults() -> None:
    """Undo what an earlier load may have set, in a process that is used again."""
    for name, contents in _pristine.items():
        if contents:
            vars(sys.modules[name]).update(contents)
    sys.path = sys.path.copy()
    sys.settrace(None)
    sys.setrecursionlimit(1000)
    warnings.resetwarnings()
    np.seterr(all="warn", under="ignore")


def start_afresh(seed: int = 0) -> None:
    """Before each call, the reference's too, so that verdicts repeat."""
    np.random.seed(seed)
    random.seed(seed)
    close_figures()
