"""The time that commands take, on the clock and on the processor."""

import resource
import time
from collections.abc import Callable


def children_cpu() -> float:
    """The seconds used by all processes that we have started and waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(job: Callable[[], object]) -> str:
    wall_before, cpu_before = time.perf_counter(), children_cpu()
    job()
    return f"{time.perf_counter() - wall_before:.1f} s ({children_cpu() - cpu_before:.1f} s CPU)"
