"""The process that runs a student's code. Nothing that it says is taken on trust."""

import copy
import io
import marshal
import os
import pickle
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from numpy.exceptions import VisibleDeprecationWarning

from a4kit.exercise import Usage
from a4kit.runner.worker import scratch
from a4kit.runner.worker.access import refuse_as_the_grader
from a4kit.runner.worker.imports import allow_only
from a4kit.runner.worker.loader import Loader
from a4kit.runner.worker.meter import address_space
from a4kit.runner.worker.outcomes import MAX_PRINTED, Failed, FailureKind, Frame, Limits, over_limit
from a4kit.runner.worker.plain import Encoder, TooLarge
from a4kit.runner.worker.plan import Plan, StatementId
from a4kit.runner.worker.proxies import Proxies
from a4kit.runner.worker.snapshot import Snapshot
from a4kit.runner.worker.warmup import restore_defaults, start_afresh
from a4kit.runner.worker.wire import MAX_JSON_BYTES, StudentEnd, pack_reply

_DEPRECATIONS = (DeprecationWarning, FutureWarning, VisibleDeprecationWarning)


class Sink(io.TextIOBase):
    """Stands in for the terminal: it counts what is printed, and has nothing to read."""

    encoding = "utf-8"

    def __init__(self, stop: Callable[[FailureKind], NoReturn]) -> None:
        self.left, self.is_loading, self._stop = 0, True, stop
        self.buffer = self
        self.kept: str | None = None  # None keeps nothing

    def write(self, text: str) -> int:
        if self.kept is not None and len(self.kept) < MAX_PRINTED:
            self.kept += (
                text[:MAX_PRINTED] if isinstance(text, str) else str(text, "utf-8", "replace")
            )
        self.left -= len(text) + 16  # so that endless short lines run out before the time does
        if self.left < 0:
            self._stop("output")
        return len(text)

    def read(self, size: int | None = -1) -> Any:
        return "" if self.is_loading else self._stop("input")

    readline = read

    def fileno(self) -> int:
        return 1  # it leads nowhere

    def reconfigure(self, **settings: object) -> None:
        pass


class Child:
    def __init__(self, connection: socket.socket, limits: Limits, folder: str, at_home: bool):
        self._wire = StudentEnd(connection)
        self._limits, self._scratch, self._at_home = limits, Path(folder).resolve(), at_home
        self._loader: Loader | None = None
        self._tracer: Callable[..., None] | None = None
        self._terminal = Sink(self._stop)
        self._request = 0
        self._pid = os.getpid()

    @property
    def loader(self) -> Loader:
        assert self._loader
        return self._loader

    def serve(self) -> None:
        """Answer requests until the checker hangs up."""
        tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(self._scratch)
        if sys.platform != "win32":  # the checker asks where we are before it ends this process
            signal.signal(signal.SIGUSR1, lambda *_: self._stop("cpu"))
        if self._at_home:
            refuse_as_the_grader(self._scratch, self._is_own_file)
            sys.breakpointhook = lambda *_, **__: print("(A check does not stop at breakpoint().)")
        with suppress(EOFError, OSError):
            self._send(pack_reply(["ready"]))
            while True:
                action, self._request, self._terminal.left, *details = self._wire.receive()
                self._terminal.is_loading = action == "load"
                (self._load if action == "load" else self._call_each)(*details)

    def _load(self, plan: Plan) -> None:
        start_afresh()
        if self._loader:
            self._loader.uninstall()
            restore_defaults()
            os.chdir(self._scratch)
            scratch.empty(str(self._scratch))
        scratch.fill(self._scratch, plan.files)
        os.chdir(self._scratch / plan.home)
        warnings.simplefilter("ignore")
        if self._at_home:
            warnings.showwarning = self._tell_of_deprecation
            for category in _DEPRECATIONS:
                warnings.simplefilter("default", category)
        sys.stdin = sys.stdout = sys.stderr = self._terminal
        loader = self._loader = Loader(plan, self._scratch, self._limits, self._announce)
        loader.install()

        proxies = Proxies(self._ask_checker, vars(loader.module))
        given: dict[str, Any] = {n: getattr(loader.module, n) for n in ("__name__", "__package__")}
        if plan.handout:
            exec(marshal.loads(plan.handout), given)
        given |= {name: proxies.stand_in(name, methods) for name, methods in plan.stand_ins.items()}
        pinned = {name: given[name] for name in given.keys() & {*plan.given, *plan.stand_ins}}
        # The student's file may fill a given table once more, and with the values of an old stub.
        loader.pinned = {name: _copy_of(value) for name, value in pinned.items()}
        only = plan.libraries
        self._tracer = None if only is None else allow_only(only, loader.own_files)
        loader.run(loader.module, str(self._scratch / loader.file))
        vars(loader.module).update(pinned)
        # The given code calls the student's own exercises, and through them never a reference.
        given |= {name: vars(loader.module).get(name) for name in plan.students_own}
        failures = [[place, _details(each)] for place, each in list(loader.failures.items())[:200]]
        self._send(pack_reply(["loaded", self._request, failures]))

    def _is_own_file(self, path: str) -> bool:
        return self._loader is not None and path in self._loader.own_files

    def _tell_of_deprecation(
        self, message: Warning | str, category: type[Warning], filename: str, *_: Any, **__: Any
    ) -> None:
        """A DeprecationWarning names the file that should change, which may be a library's."""
        is_theirs = self._is_own_file(filename) or issubclass(category, FutureWarning)
        if is_theirs and issubclass(category, _DEPRECATIONS) and (frames := self._frames()):
            self._send(pack_reply(["deprecated", self._request, frames[-1], str(message)[:2000]]))

    def _frames(self) -> tuple[Frame, ...]:
        """Where the student's code is now."""
        stack = reversed(list(traceback.walk_stack(sys._getframe())))
        return self._loader.frames(stack) if self._loader else ()

    def _announce(self, place: StatementId) -> None:
        if self._terminal.is_loading:
            self._send(pack_reply(["running", self._request, place]))

    def _call_each(self, function: str, calls: list[tuple[bytes, bytes, bool, int]]) -> None:
        """Reply after each call, so that one which never ends does not cost those before it."""
        for usage, arguments, watched, seed in calls:
            self._terminal.kept = "" if self._at_home else None
            try:
                start_afresh(seed)
                reply = self._call(function, pickle.loads(usage), pickle.loads(arguments), watched)
            except TooLarge:
                message = "Your function's result is far larger than it should be."
                reply = self._failure(Failed("memory", message=message))
            except BaseException as error:
                reply = self._failure(self.loader.explain(error))
            self._send_printed()
            self._send(reply)

    def _send_printed(self) -> None:
        printed, self._terminal.kept = self._terminal.kept, None
        if printed:
            self._send(pack_reply(["printed", self._request, printed]))

    def _call(self, function: str, usage: Usage, arguments: dict[str, Any], watched: bool) -> bytes:
        if failure := self.loader.why_not_callable(function):
            return self._failure(failure)
        before = {name: Snapshot(arguments[name]) for name in arguments if watched}
        if self._tracer:
            sys.settrace(self._tracer)  # Python drops it each time that it raises
        value = usage.result(vars(self.loader.module), function, arguments)
        result = Encoder()
        tree = result.encode(value)
        changed = [name for name in before if before[name].differs_from(arguments[name])]
        shared = [name for name in before if before[name].overlaps(result)]
        return self._pack(["returned", self._request, tree, changed, shared], result)

    def _ask_checker(self, name: str, arguments: Any) -> tuple[bytes]:
        encoder = Encoder()
        tree = encoder.encode(arguments)
        self._send(self._pack(["stand-in", self._request, name, tree], encoder))
        return self._wire.receive()

    def _pack(self, tree: list[Any], encoder: Encoder) -> bytes:
        if encoder.size > self._limits.result:
            raise TooLarge
        reply = pack_reply(tree, encoder.to_bytes())
        if len(reply) - encoder.size > MAX_JSON_BYTES:
            raise TooLarge
        return reply

    def _send(self, reply: bytes) -> None:
        if os.getpid() != self._pid:  # a copy that the student's code has forked
            os._exit(0)
        self._wire.send(reply)

    def _failure(self, failed: Failed) -> bytes:
        return pack_reply(["failed", self._request, _details(failed)])

    def _stop(self, kind: FailureKind) -> NoReturn:
        """Report and leave at once: an exception could be swallowed by the student's code."""
        try:
            frames = self._frames()
            self._send_printed()
            self._send(self._failure(over_limit(kind, self._limits, frames)))
        finally:
            os._exit(1)


def _copy_of(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except Exception:  # a module, say
        return value


def _details(failed: Failed) -> list[Any]:
    return [failed.kind, failed.error, failed.message, failed.name, failed.frames]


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
