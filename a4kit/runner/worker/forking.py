"""Linux: a warm parent has the libraries loaded, and forks a worker in a few milliseconds."""

import json
import signal
import socket
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from a4kit.material import material_root
from a4kit.runner.worker.outcomes import Limits, WorkerFault
from a4kit.runner.worker.process import START_SECONDS, Interpreter, Process


class ForkedProcess(Process):
    """The warm parent reports on `lifeline`, and ends the worker as soon as that closes."""

    def __init__(
        self, connection: socket.socket, lifeline: socket.socket, limits: Limits, confined: bool
    ) -> None:
        self._lifeline, self._confined = lifeline, confined
        pid, scratch = json.loads(lifeline.recv(8192))
        super().__init__(connection, pid, scratch, limits)

    def end(self) -> None:
        with suppress(WorkerFault):
            self._reap()

    def exit_code(self) -> int:
        # It may be on its way out, or it may only have closed its connection.
        ended_by_itself = self.meter.has_ended(patience=2)
        code = self._reap()
        if code == -signal.SIGKILL and ended_by_itself and self._confined:  # it cannot do that
            raise WorkerFault("The worker was killed from outside. Is the machine out of memory?")
        return code

    def _reap(self) -> int:
        with self._lifeline, self.wire.connection:
            try:
                self._lifeline.shutdown(socket.SHUT_WR)
                return int(self._lifeline.recv(64))
            except (OSError, ValueError) as error:
                raise WorkerFault("The worker's launcher has stopped.") from error


class ForkStarter:
    """`modules` are loaded at once, and others when a submission first imports them, unless
    their file is among the `hidden`.

    `sandbox` names a context manager as "module:name", with its keywords. It is given the
    temporary folder first, and yields a `warm_parent.Sandbox`.
    """

    def __init__(
        self,
        modules: Sequence[str] = (),
        sandbox: tuple[str, dict[str, Any]] | None = None,
        at_home: bool = False,
        hidden: Collection[Path] = (),
    ) -> None:
        self._hidden = hidden
        self._settings = {
            "modules": modules,
            "at_home": at_home,
            "sandbox": sandbox,
            "temporary": tempfile.gettempdir(),
        }
        self._boot()

    def _boot(self) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            settings = {**self._settings, "control": theirs.fileno()}
            self._parent = Interpreter(
                "a4kit.runner.worker.warm_parent", settings, pass_fds=[theirs.fileno()]
            )

    def start(self, limits: Limits, modules: list[str], effects: frozenset[str]) -> Process:
        if self._parent.popen.poll() is not None:
            self.close()
            self._boot()
        files = {name: material_root() / f"{name.replace('.', '/')}.py" for name in modules}
        modules = [name for name in modules if files[name] not in self._hidden]
        # Each worker has sockets of its own, so an interrupt here leaves nothing half read.
        connection, their_connection = socket.socketpair()
        lifeline, their_lifeline = socket.socketpair(type=socket.SOCK_SEQPACKET)
        lifeline.settimeout(START_SECONDS)
        try:
            with their_connection, their_lifeline:
                request = json.dumps([asdict(limits), modules]).encode()
                descriptors = [their_connection.fileno(), their_lifeline.fileno()]
                socket.send_fds(self._control, [request], descriptors)
            return ForkedProcess(connection, lifeline, limits, bool(self._settings["sandbox"]))
        except BaseException as error:
            connection.close()
            lifeline.close()
            if isinstance(error, OSError | ValueError):
                raise self._parent.fault() from error
            raise

    def release(self, process: Process) -> None:
        process.end()

    def close(self) -> None:
        with self._control, suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._parent.popen.terminate()  # it may still be loading libraries
        self._parent.close(patience=START_SECONDS)  # it may have many files to remove
