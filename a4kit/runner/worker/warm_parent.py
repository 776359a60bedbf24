"""The process from which workers are forked. It never holds a solution, a secret or a result."""

import ctypes
import gc
import json
import os
import pkgutil
import select
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from a4kit.runner.worker.child import Child, apply_limits
from a4kit.runner.worker.outcomes import Limits
from a4kit.runner.worker.scratch import empty
from a4kit.runner.worker.warmup import prepare_interpreter, warm_up
from a4kit.runner.worker.wire import pack_reply

_PR_SET_PDEATHSIG = 1

# Given a scratch folder, prepares in the parent the function by which a worker confines itself.
# That returns the descriptors which must stay open.
Prepare = Callable[[str], Callable[[], list[int]]]


class Sandbox(NamedTuple):
    folder: str  # where the scratch folders must lie
    prepare: Prepare


class Running(NamedTuple):
    pid: int
    lifeline: socket.socket
    scratch: str


class WarmParent:
    def __init__(self, control: socket.socket, prepare: Prepare | None, root: str, at_home: bool):
        self._control, self._prepare, self._root, self._at_home = control, prepare, root, at_home
        self._running: list[Running] = []
        self._spare_folders: list[str] = []
        self._prctl = ctypes.CDLL(None).prctl

    def serve(self, checker: int) -> None:
        try:
            # The socket alone would not do: a fork of the checker may keep it open.
            while os.getppid() == checker:
                watcher = select.poll()
                watcher.register(self._control, select.POLLIN)
                for worker in self._running:
                    watcher.register(worker.lifeline, select.POLLIN)
                ready = {descriptor for descriptor, _ in watcher.poll(250)}
                for worker in list(self._running):
                    if worker.lifeline.fileno() in ready:
                        self._reap(worker)
                if self._control.fileno() in ready:
                    request, descriptors, *_ = socket.recv_fds(self._control, 8192, 2)
                    if not request:
                        return
                    limits, modules = json.loads(request)
                    if warm_up(modules):
                        gc.freeze()
                    self._fork(Limits(**limits), *(socket.socket(fileno=d) for d in descriptors))
        finally:
            for worker in list(self._running):
                self._reap(worker)

    def _fork(self, limits: Limits, connection: socket.socket, lifeline: socket.socket) -> None:
        folders = self._spare_folders
        scratch = folders.pop() if folders else tempfile.mkdtemp(dir=self._root)
        confine = self._prepare(scratch) if self._prepare else None
        parent, pid = os.getpid(), os.fork()
        if pid == 0:
            self._become_worker(parent, connection, limits, scratch, confine)
        connection.close()
        self._running.append(Running(pid, lifeline, scratch))
        with suppress(OSError):
            lifeline.send(json.dumps([pid, scratch]).encode())

    def _become_worker(
        self,
        parent: int,
        connection: socket.socket,
        limits: Limits,
        scratch: str,
        confine: Callable[[], list[int]] | None,
    ) -> NoReturn:
        try:
            self._prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
            if os.getppid() == parent:
                os.setsid()
                os.dup2(1, 2)
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                inherited = {int(name) for name in os.listdir("/proc/self/fd")}  # noqa: PTH208
                apply_limits(limits)
                os.chdir(scratch)  # in a root of its own, that has another path
                kept = confine() if confine else []
                for descriptor in inherited - {0, 1, 2, connection.fileno(), *kept}:
                    with suppress(OSError):
                        os.close(descriptor)
                Child(connection, limits, os.curdir, self._at_home).serve()
        except BaseException as error:
            connection.sendall(pack_reply(["fault", repr(error)]))  # counts only before "ready"
        finally:
            os._exit(1)

    def _reap(self, worker: Running) -> None:
        self._running.remove(worker)
        os.kill(worker.pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(worker.pid, 0)[1])
        with suppress(OSError):  # a folder that cannot be emptied is not used again
            empty(worker.scratch)
            self._spare_folders.append(worker.scratch)
        with worker.lifeline, suppress(OSError):
            worker.lifeline.send(str(code).encode())


def main(
    control: int,
    modules: list[str],
    at_home: bool,
    sandbox: tuple[str, dict[str, Any]] | None,
    temporary: str,
) -> NoReturn:
    checker, connection = os.getppid(), socket.socket(fileno=control)
    open_sandbox = pkgutil.resolve_name(sandbox[0]) if sandbox else None
    prepare_interpreter()
    warm_up(modules)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # until here, nothing was to be cleared up
    try:
        with ExitStack() as stack:
            folder, prepare = temporary, None
            if sandbox and open_sandbox:
                folder, prepare = stack.enter_context(open_sandbox(temporary, **sandbox[1]))
            # From here on, leave only between requests.
            signal.signal(signal.SIGTERM, lambda *_: connection.shutdown(socket.SHUT_RD))
            root = tempfile.mkdtemp(prefix="a4-", dir=folder)
            stack.callback(_remove, root)
            gc.freeze()  # the collector would touch every object, and each fork would copy them all
            WarmParent(connection, prepare, root, at_home).serve(checker)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # unloading the libraries properly takes longer than grading a submission


def _remove(folder: str) -> None:
    with suppress(OSError):
        empty(folder)
        Path(folder).rmdir()
