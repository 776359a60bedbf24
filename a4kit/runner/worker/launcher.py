"""Where workers come from. Only the way in which they start differs between systems."""

import atexit
import os
import sys
from typing import Literal, Self

from a4kit.assignment import Assignment
from a4kit.runner.worker.forking import ForkStarter
from a4kit.runner.worker.outcomes import Limits
from a4kit.runner.worker.process import Starter
from a4kit.runner.worker.session import Worker
from a4kit.runner.worker.spawning import SpawnStarter

StartMethod = Literal["fork", "spawn"]
_DEFAULT_LIMITS = Limits()


class Launcher:
    """Keeps the libraries warm between submissions, until it is closed or this process ends."""

    def __init__(self, starter: Starter) -> None:
        self._starter = starter
        atexit.register(self.close)
        self._owner = os.getpid()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def worker(self, limits: Limits = _DEFAULT_LIMITS) -> Worker:
        return Worker(self._starter, limits)

    def close(self) -> None:
        atexit.unregister(self.close)
        if os.getpid() == self._owner:  # a fork of this process must leave it alone
            self._starter.close()


def local_launcher(assignment: Assignment, start_method: StartMethod | None = None) -> Launcher:
    """Make a launcher for one's own code: it has the limits, but no confinement."""
    module = f"a4.{assignment.module}"
    if sys.platform == "linux" and start_method != "spawn":
        return Launcher(ForkStarter(module))
    return Launcher(SpawnStarter(module))
