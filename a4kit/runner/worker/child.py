"""The process that runs a student's code. Nothing that it says is taken on trust."""

import builtins
import io
import os
import signal
import socket
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from a4kit.runner.worker.loader import Loader
from a4kit.runner.worker.meter import address_space
from a4kit.runner.worker.outcomes import Failed, Kind, Limits, over_limit
from a4kit.runner.worker.plain import Encoder, TooLarge
from a4kit.runner.worker.plan import Plan
from a4kit.runner.worker.warmup import restore_defaults
from a4kit.runner.worker.wire import MAX_JSON_BYTES, StudentEnd, pack_reply


class Sink(io.TextIOBase):
    """Stands in for the terminal: it counts what is printed, and has nothing to read."""

    encoding = "utf-8"

    def __init__(self, allowance: int, stop: Callable[[Kind], NoReturn]) -> None:
        self._left, self._stop = allowance, stop
        self.buffer = self

    def write(self, text: str) -> int:
        self._left -= len(text) + 16  # so that endless short lines run out before the time does
        if self._left < 0:
            self._stop("output")
        return len(text)

    def read(self, size: int | None = -1) -> NoReturn:
        self._stop("input")

    readline = read

    def reconfigure(self, **settings: object) -> None:
        pass


class Child:
    def __init__(self, connection: socket.socket, module: str, limits: Limits, scratch: str):
        self._wire = StudentEnd(connection)
        self._module, self._limits, self._scratch = module, limits, scratch
        self._loader: Loader | None = None
        self._request = 0
        self._one_at_a_time = threading.Lock()
        self._pid = os.getpid()

    def serve(self) -> None:
        """Answer requests until the checker hangs up."""
        os.environ.update(HOME=self._scratch, TMPDIR=self._scratch)
        tempfile.tempdir = self._scratch
        if sys.platform != "win32":  # the checker asks where we are before it ends this process
            signal.signal(signal.SIGUSR1, lambda *_: self._stop("cpu"))
        with suppress(EOFError, OSError):
            self._wire.send(pack_reply(["ready"]))
            while True:
                action, self._request, *details = self._wire.receive()
                try:
                    reply = self._load(*details) if action == "load" else self._call(*details)
                except TooLarge:
                    message = "Your function's result is far larger than it should be."
                    reply = self._failure(Failed("memory", message=message))
                except BaseException as error:
                    assert self._loader
                    reply = self._failure(self._loader.explain(error))
                if os.getpid() != self._pid:  # a copy that the student's code has forked
                    os._exit(0)
                self._wire.send(reply)

    def _load(self, plan: Plan) -> bytes:
        if self._loader:
            self._loader.uninstall()
        self._loader = Loader(plan, self._module, self._limits)
        restore_defaults()
        os.chdir(self._scratch)
        sys.stdin = sys.stdout = sys.stderr = Sink(self._limits.output, self._stop)
        failure = self._loader.install(self._stand_in)
        return self._failure(failure) if failure else pack_reply(["loaded", self._request])

    def _call(self, function: str, arguments: dict[str, Any]) -> bytes:
        assert self._loader
        if failure := self._loader.why_not_callable(function):
            return self._failure(failure)
        before = {name: _Snapshot(argument) for name, argument in arguments.items()}
        value = getattr(self._loader.module, function)(*arguments.values())
        result = Encoder()
        tree = result.encode(value)
        changed = [name for name in arguments if before[name].differs_from(arguments[name])]
        shared = [name for name in arguments if before[name].overlaps(result)]
        return self._pack(["returned", self._request, tree, changed, shared], result)

    def _stand_in(self, name: str) -> Callable[..., Any]:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            encoder = Encoder()
            tree = encoder.encode(([_as_list(arg) for arg in args], kwargs))
            with self._one_at_a_time:
                self._wire.send(self._pack(["stand-in", self._request, name, tree], encoder))
                error, value = self._wire.receive()
            if error:
                raise getattr(builtins, error, getattr(np.linalg, error, RuntimeError))(value)
            return value

        stand_in.__name__ = stand_in.__qualname__ = name
        return stand_in

    def _pack(self, tree: list[Any], encoder: Encoder) -> bytes:
        if encoder.size > self._limits.result:
            raise TooLarge
        reply = pack_reply(tree, encoder.to_bytes())
        if len(reply) - encoder.size > MAX_JSON_BYTES:
            raise TooLarge
        return reply

    def _failure(self, failed: Failed) -> bytes:
        details = [failed.kind, failed.error, failed.message, failed.name, failed.frames]
        return pack_reply(["failed", self._request, *details])

    def _stop(self, kind: Kind) -> NoReturn:
        """Report and leave at once: an exception could be swallowed by the student's code."""
        try:
            stack = reversed(list(traceback.walk_stack(sys._getframe())))
            frames = self._loader.frames(stack) if self._loader else ()
            self._wire.send(self._failure(over_limit(kind, self._limits, frames)))
        finally:
            os._exit(1)


class _Snapshot:
    """An argument as it was before the call."""

    def __init__(self, argument: Any) -> None:
        self._encoder = Encoder()
        self._tree = self._encoder.encode(argument)
        self._data = self._encoder.to_bytes()

    def differs_from(self, argument: Any) -> bool:
        now = _Snapshot(argument)
        # NaN is not equal to itself, but its text is.
        same_tree = now._tree == self._tree or repr(now._tree) == repr(self._tree)
        return not same_tree or now._data != self._data

    def overlaps(self, result: Encoder) -> bool:
        return bool(self._encoder.containers & result.containers) or any(
            np.may_share_memory(mine, theirs)
            for mine in self._encoder.arrays
            for theirs in result.arrays
        )


def _as_list(argument: Any) -> Any:
    return list(argument) if isinstance(argument, range | set) else argument


def apply_limits(limits: Limits) -> None:
    """Have the system enforce what it can. The checker watches the rest from outside."""
    if sys.platform == "win32":
        return
    import resource

    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: limits.disk,
        resource.RLIMIT_NOFILE: 128,
    }
    if sys.platform == "linux":
        wanted[resource.RLIMIT_AS] = address_space() + limits.memory
    for which, value in wanted.items():
        _, hard = resource.getrlimit(which)
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(which, (value, value))
