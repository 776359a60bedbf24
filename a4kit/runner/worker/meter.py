"""Watch a worker from outside, where the student's code cannot touch the measurements."""

import ctypes
import mmap
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from a4kit.runner.worker.outcomes import FailureKind, Limits
from a4kit.runner.worker.scratch import is_overfull
from a4kit.runner.worker.wire import POLL_SECONDS, CheckerEnd

MAX_THREADS = 200


class OverLimit(BaseException):
    """Not an Exception, so that no library between here and the checker catches it."""

    def __init__(self, kind: FailureKind) -> None:
        self.kind = kind


class Meter:
    """One process's use of its budget, since the last `restart`."""

    def __init__(self, pid: int, scratch: str, limits: Limits, wire: CheckerEnd) -> None:
        self._wire = wire
        self._process, self._scratch = psutil.Process(pid), scratch
        self._memory_at_start = self._process.memory_info().rss
        self._threads_at_start = self._threads_accepted = self._process.num_threads()
        self.restart(limits)

    def restart(self, limits: Limits) -> None:
        self._limits = limits
        self._cpu_at_start = self._cpu = self._cpu_seconds()
        self._checked_at = time.monotonic()
        self._charged = self._idle = 0.0

    def accept_threads(self) -> None:
        """Those that the file starts as it loads would be there in any new process too."""
        with suppress(psutil.Error):
            self._threads_accepted = self._process.num_threads()

    def is_quiet(self, since_start: bool = False) -> bool:
        """Tell whether the calls so far left no thread running that the next would pay for."""
        usual = self._threads_at_start if since_start else self._threads_accepted
        try:  # elsewhere than on Linux the system starts and ends threads of its own
            return self._process.num_threads() <= usual or sys.platform != "linux"
        except psutil.Error:
            return False

    def has_ended(self, patience: float) -> bool:
        deadline = time.monotonic() + patience
        with suppress(psutil.Error):
            while self._process.status() != psutil.STATUS_ZOMBIE or self._process.num_threads() > 1:
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.002)
        return True

    @property
    def cpu_left(self) -> float:
        return self._limits.cpu_seconds - (self._cpu - self._cpu_at_start) - self._charged

    def charge(self, seconds: float) -> None:
        """Count work that the checker did on the student's behalf."""
        self._charged += seconds

    def check_if_due(self) -> None:
        if time.monotonic() - self._checked_at > 2 * POLL_SECONDS:
            self.check(waiting=False)

    def check_files(self) -> None:
        if is_overfull(self._scratch, self._limits):
            raise OverLimit("files")

    def check(self, waiting: bool = True) -> None:
        """Raise OverLimit if the budget is spent. `waiting`: the checker waits for the process."""
        now, cpu_before, unnamed_bytes = time.monotonic(), self._cpu, 0
        # A longer gap means that the checker itself was held up.
        interval, self._checked_at = min(now - self._checked_at, 2 * POLL_SECONDS), now
        with suppress(psutil.Error, OSError):  # if it has ended, its connection will say so
            self._cpu = self._cpu_seconds()
            if sys.platform == "linux":
                busy, greedy = self._wants_cpu(), self._process.num_threads() > MAX_THREADS
                unnamed_bytes = self._bytes_in_deleted_files()
            else:
                busy = self._cpu - cpu_before > interval / 20
                grown = self._process.memory_info().rss - self._memory_at_start
                greedy = grown > self._limits.memory
            if greedy:
                raise OverLimit("memory")
            if waiting and not busy and not self._wire.has_news():
                self._idle += interval
        if self.cpu_left < 0:
            raise OverLimit("cpu")
        if self._idle > self._limits.idle_seconds:
            raise OverLimit("wall")
        if is_overfull(self._scratch, self._limits, unnamed_bytes):
            raise OverLimit("files")

    def _bytes_in_deleted_files(self) -> int:
        sizes = {}
        folder = Path(f"/proc/{self._process.pid}/fd")
        with _as_owner_of(folder):
            for descriptor in folder.iterdir():
                with suppress(OSError):
                    if not (file := descriptor.stat()).st_nlink:
                        sizes[file.st_ino] = file.st_size
        return sum(sizes.values())

    def _cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _wants_cpu(self) -> bool:
        """On a busy machine a process may get no CPU for long, and that is not its fault."""
        for thread in Path(f"/proc/{self._process.pid}/task").iterdir():
            with suppress(OSError):
                state = (thread / "stat").read_bytes().rpartition(b")")[2].split()[0]
                if state in b"RD":  # ready to run, or waiting for the disk
                    return True
        return False


@contextmanager
def _as_owner_of(path: Path) -> Iterator[None]:
    """In a container, root may not see another user's open files. Only this thread changes."""
    owner = path.stat()
    if owner.st_uid == os.geteuid():
        yield
        return
    libc = ctypes.CDLL(None)
    group, user = libc.setfsgid(owner.st_gid), libc.setfsuid(owner.st_uid)
    try:
        yield
    finally:
        libc.setfsuid(user)
        libc.setfsgid(group)


def address_space() -> int:
    """Return the bytes that this process has mapped. Linux only."""
    return int(Path("/proc/self/statm").read_bytes().split()[0]) * mmap.PAGESIZE
