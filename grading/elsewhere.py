"""Calling a function in a helper process, so that a file that hangs or crashes it costs no more.

A helper is kept for the next call, since starting one takes longer than most calls do. It runs
only our own code, so both requests and replies are pickled.
"""

import atexit
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Timer
from typing import Any, TypeVar

from a4kit.basics.files import MEGABYTE
from a4kit.errors import A4Error
from a4kit.runner.worker import Limits
from a4kit.runner.worker.child import apply_limits
from a4kit.runner.worker.process import Interpreter

MAX_MEMORY = 2048 * MEGABYTE
MAX_FILE_BYTES = 50 * MEGABYTE
_CALLS_EACH = 100  # then a new helper takes over, since the libraries' caches only grow

T = TypeVar("T")
R = TypeVar("R")


class TooSlow(A4Error):
    pass


def call_elsewhere(function: Callable[..., R], *arguments: object, seconds: float) -> R:
    """Whatever goes wrong there is an `A4Error` here. Threads may call at the same time."""
    try:
        helper = _idle.pop()
    except IndexError:
        helper = _Helper()
    try:
        result = helper.call((function, arguments), seconds)
    except BaseException:
        helper.close()
        raise
    if helper.n_calls < _CALLS_EACH:
        _idle.append(helper)
    else:
        helper.close()
    return result


def on_all_cores(function: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
    """`map` in threads, for a function that mostly waits for a helper."""
    from joblib import cpu_count

    pool = ThreadPoolExecutor(cpu_count() + 1)  # one prepares its call while the others wait
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


class _Helper:
    def __init__(self) -> None:
        self.n_calls = 0
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._python = Interpreter(
            __name__, {"scratch": self._scratch.name}, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def call(self, request: object, seconds: float) -> Any:
        process, start = self._python.popen, time.monotonic()
        assert process.stdin and process.stdout
        self.n_calls += 1
        timer = Timer(seconds, process.kill)
        timer.start()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            result, problem = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            if time.monotonic() - start >= seconds:
                raise TooSlow(f"that takes more than {seconds} seconds") from None
            raise A4Error("the helper stopped, perhaps for lack of memory") from None
        finally:
            timer.cancel()
        if problem:
            raise A4Error(problem)
        return result

    def close(self) -> None:
        with suppress(OSError), self._python.popen:  # which closes the pipes
            self._python.close()
        self._scratch.cleanup()


_idle: list[_Helper] = []


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def main(scratch: str) -> None:
    """The helper's side. It ends when its caller does."""
    tempfile.tempdir = scratch  # which is removed even if this is killed
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is no reply
    apply_limits(Limits(memory=MAX_MEMORY, disk=MAX_FILE_BYTES))
    if sys.platform != "win32":
        os.nice(5)  # saving a mark comes first
    with suppress(EOFError):
        while True:
            pickle.dump(_outcome(*pickle.load(sys.stdin.buffer)), replies)
            replies.flush()
    shutil.rmtree(scratch, ignore_errors=True)  # the caller may have been killed


def _outcome(function: Callable[..., R], arguments: tuple[object, ...]) -> tuple[R | None, str]:
    try:
        return function(*arguments), ""
    except A4Error as error:
        return None, error.message
    except MemoryError:
        return None, f"that needs more than {MAX_MEMORY // MEGABYTE} MB of memory"
    except Exception as error:  # any part of a student's file may have any shape
        return None, f"the file is damaged ({ascii(error)[:100]})"
