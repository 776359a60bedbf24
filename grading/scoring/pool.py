"""Grade many submissions at once, with one warm grading process on each core.

Such a process is trusted: it holds the expected values, and runs students' code only through its
own confined launcher. Pickles travel between us and those, never from a student's process.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, Self, cast
from uuid import uuid4

from joblib import cpu_count

from a4kit.checks.results import SubmissionResult
from a4kit.errors import A4Error
from a4kit.material import material_root

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_GRACE = 10  # seconds that a process gets to clean up


@dataclass(frozen=True)
class ClassRules:
    """What is the same for every submission of a class."""

    assignment: str
    secret: bytes
    cpu_seconds: float = 10
    confine: bool = True
    hidden: tuple[Path, ...] = ()  # closed to students' code even if among Python's libraries
    unreleased: tuple[str, ...] = ()  # helpers and data of the course, which are closed too
    run: str = field(default_factory=lambda: uuid4().hex)  # its launchers share what they build


@dataclass(frozen=True)
class Fault:
    """Grading failed on our side. This is never a score."""

    reason: str


Outcome = SubmissionResult | Fault


class _GradingProcess:
    """Our end of one `grading.scoring.process` process."""

    def __init__(self, rules: ClassRules) -> None:
        # -P: the working directory may be a student's, with a package `a4` of its own.
        # Its own session: Ctrl-C must not reach a student's process and pass for a crash.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "grading.scoring.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self.prepared, self.dead = False, False
        self._send(material_root())
        self._send(rules)

    def _send(self, request: object) -> None:
        with suppress(OSError, ValueError):  # a dead process shows when its reply is read
            pickle.dump(request, self._requests)
            self._requests.flush()

    def ask(self, request: object) -> Any:
        self._send(request)
        try:
            return pickle.load(self._replies)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.dead = True
            return Fault("A grading process died. Is the machine out of memory?")

    def dismiss(self) -> None:
        """It stops at once when its input ends, as it also does if we are killed."""
        with suppress(OSError):
            self._requests.close()

    def close(self) -> None:
        self.dismiss()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE)
        self._process.kill()
        self._process.wait()
        self._replies.close()


class Pool:
    """A context manager that holds a process per core (or `jobs`), but no more than is needed."""

    def __init__(self, rules: ClassRules, n_submissions: int, jobs: int | None = None) -> None:
        jobs = min(jobs or cpu_count(), n_submissions)
        self._rules = rules
        self._processes = [_GradingProcess(rules) for _ in range(jobs)]
        self._free: SimpleQueue[int] = SimpleQueue()
        for seat in range(jobs):
            self._free.put(seat)
        self._closing = False
        self._threads = ThreadPoolExecutor(jobs)
        # The first computes the expected values, and the others get its pickled grader.
        self._grader = self._threads.submit(self._processes[0].ask, None)
        self._processes[0].prepared = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        for process in self._processes:
            process.dismiss()
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.close()

    def grade(self, paths: Iterable[Path]) -> Iterator[tuple[Path, Outcome]]:
        """Each path with its outcome, in the order in which they finish."""
        for future in as_completed(self._threads.submit(self._grade, path) for path in paths):
            yield future.result()

    def _grade(self, path: Path) -> tuple[Path, Outcome]:
        grader = self._grader.result()
        if isinstance(grader, Fault):
            raise A4Error(f"Nothing was graded: {grader.reason}")
        seat = self._free.get()
        try:
            outcome = self._try(seat, grader, path)
            if isinstance(outcome, Fault) and not self._closing:  # it may have been bad luck
                outcome = self._try(seat, grader, path)
        finally:
            self._free.put(seat)
        return path, outcome

    def _try(self, seat: int, grader: bytes, path: Path) -> Outcome:
        if self._processes[seat].dead:
            self._processes[seat].close()
            self._processes[seat] = _GradingProcess(self._rules)
        process = self._processes[seat]
        if not process.prepared:
            if isinstance(reply := process.ask(grader), Fault):
                process.dead = True
                return reply
            process.prepared = True
        return process.ask(path)
