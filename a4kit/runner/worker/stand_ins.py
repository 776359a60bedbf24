"""Run a trusted function on arguments that a student's code chose, within that code's budget."""

import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from a4kit.runner.worker.meter import Meter, OverLimit, address_space
from a4kit.runner.worker.outcomes import MEGABYTE
from a4kit.runner.worker.plain import Decoder, Encoder, TooLarge

# No single NumPy or solver call, which cannot be interrupted, takes long on arguments this small.
MAX_ARGUMENT_BYTES = MEGABYTE
MAX_AXIS = 2000
MAX_ITEMS = 50_000
MAX_RESULT_BYTES = 32 * MEGABYTE
MAX_MEMORY = 512 * MEGABYTE


class StandIns:
    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.functions = functions
        self._max_bytes, self._max_axis = MAX_ARGUMENT_BYTES, MAX_AXIS

    def make_room_for(self, arguments: dict[str, Any]) -> None:
        """Whatever the checker itself hands to the student may well be handed on."""
        if self.functions:
            own = _measure(arguments)
            self._max_bytes = max(self._max_bytes, 2 * own.size)
            self._max_axis = max([self._max_axis, *(2 * n for a in own.arrays for n in a.shape)])

    def serve(self, name: str, tree: Any, data: bytes, meter: Meter) -> tuple[str, Any]:
        """Return ("", result), or the name and text of the exception, for the worker to raise."""
        started = time.thread_time()
        try:
            if len(data) > self._max_bytes:
                raise TooLarge
            args, kwargs = Decoder(data, self._max_axis, MAX_ITEMS).decode(tree)
            with warnings.catch_warnings(action="ignore"), _memory_cap(), _deadline(meter.cpu_left):
                result = self.functions[name](*args, **kwargs)
            if _measure(result).size > MAX_RESULT_BYTES:
                raise TooLarge
            return "", result
        except (TooLarge, MemoryError):
            raise OverLimit("memory") from None
        except Exception as error:
            known = (c for c in type(error).__mro__ if c.__module__ in ("builtins", "numpy.linalg"))
            return next(known).__name__, str(error)[:500]
        finally:
            meter.charge(time.thread_time() - started)


def _measure(value: Any) -> Encoder:
    encoder = Encoder()
    encoder.encode(value)
    return encoder


@contextmanager
def _deadline(cpu_seconds: float) -> Iterator[None]:
    """A trace function works in any thread and on any system, which a timer signal does not."""
    end, calls = time.thread_time() + cpu_seconds, 0

    def on_call(*_: object) -> None:
        nonlocal calls
        calls += 1
        if calls % 64 == 0 and time.thread_time() > end:
            raise OverLimit("cpu")

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


@contextmanager
def _memory_cap() -> Iterator[None]:
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    cap = address_space() + MAX_MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (cap if soft < 0 else min(cap, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
