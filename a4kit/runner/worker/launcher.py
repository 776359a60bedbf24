"""Where workers come from. Only the way in which they start differs between systems."""

import atexit
import os
import sys
from typing import Literal, Self

from a4kit.runner.submission import Submission
from a4kit.runner.worker.forking import ForkStarter
from a4kit.runner.worker.outcomes import Limits
from a4kit.runner.worker.process import Starter
from a4kit.runner.worker.session import Worker
from a4kit.runner.worker.spawning import SpawnStarter

StartMethod = Literal["fork", "spawn"]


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

    def worker(self, submission: Submission, limits: Limits | None = None) -> Worker:
        limits = limits or Limits(submission.assignment.cpu_seconds)
        return Worker(self._starter, submission, limits)

    def close(self) -> None:
        atexit.unregister(self.close)
        if os.getpid() == self._owner:  # a fork of this process must leave it alone
            self._starter.close()


def local_launcher(start_method: StartMethod | None = None, at_home: bool = False) -> Launcher:
    """Make a launcher with the limits, but no confinement.

    `at_home` is for a student's own check: Python then refuses what the grader would.
    """
    if sys.platform == "linux" and start_method != "spawn":
        return Launcher(ForkStarter(at_home=at_home))
    return Launcher(SpawnStarter(at_home))
