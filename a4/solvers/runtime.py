"""Compilation, threads and the progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from numbers import Integral
from typing import TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (loads the BLAS that numba calls, for threadpoolctl to find)
from joblib import cpu_count, effective_n_jobs
from numba.core import event
from rich.console import Console
from rich.progress import Progress
from threadpoolctl import ThreadpoolController

from a4.solvers.program import InputError

Part = TypeVar("Part")

BLOCK = 256  # points that share one pass over the data
PATIENCE = 2.0  # seconds before a progress bar appears


class _CompilationNotice(event.Listener):
    """Explains the pause. numba calls it only if its cache on disk has no machine code yet."""

    given = False

    def on_start(self, event: event.Event) -> None:
        if not self.given and str(event.data["dispatcher"].__module__).startswith("a4.solvers"):
            self.given = True
            print("Compiling the solver. This takes a few seconds, once.", file=sys.stderr)

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _CompilationNotice())


# Finding these out takes as long as a small problem.
_thread_pools = cache(ThreadpoolController)
_cores = cache(cpu_count)


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does, but let None mean as many threads as NumPy may use."""
    if n_jobs is None:
        pools = _thread_pools().select(user_api="blas").lib_controllers
        return min([_cores(), *(pool.num_threads for pool in pools)])
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")
    return effective_n_jobs(n_jobs)


def library_threads(count: int) -> AbstractContextManager:
    """Limit the threads of BLAS and OpenMP."""
    return _thread_pools().limit(limits=count)


@contextmanager
def progress_bar(total: int, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Give a function to call with the work done so far. Quick jobs show nothing."""
    due = time.monotonic() + PATIENCE
    bar: Progress | None = None

    def report(done: int) -> None:
        nonlocal bar, due
        if not wanted or time.monotonic() < due:
            return
        due = time.monotonic() + 0.1
        if bar is None:
            bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
            bar.add_task("Expressing each point by the others", total=total)
            bar.start()
        bar.update(bar.task_ids[0], completed=done, refresh=True)

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()


def in_blocks(
    work: Callable[[np.ndarray], Part], N: int, threads: int, progress: bool, size: int = BLOCK
) -> list[Part]:
    """Share out the points 0 to N - 1 among threads, in blocks of at most `size`."""
    blocks, parts = np.array_split(np.arange(N), -(-N // size)), []
    with ThreadPoolExecutor(threads) as pool, progress_bar(N, progress) as report:
        # One thread works in place: on a small problem, starting another takes as long.
        mapper = pool.map if min(threads, len(blocks)) > 1 else map
        for points, part in zip(blocks, mapper(work, blocks), strict=True):
            parts.append(part)
            report(points[-1] + 1)
    return parts
