"""Any system: each worker is a fresh Python. That takes seconds, so a healthy one is kept."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any, NoReturn

import psutil

from a4kit.runner.worker.child import Child, apply_limits
from a4kit.runner.worker.outcomes import Limits
from a4kit.runner.worker.process import Interpreter, Process
from a4kit.runner.worker.warmup import prepare_interpreter, warm_up


class SpawnedProcess(Process):
    def __init__(self, limits: Limits, modules: list[str], at_home: bool) -> None:
        self.effects: frozenset[str] = frozenset()
        self.modules, self._scratch = modules, tempfile.mkdtemp(prefix="a4-")
        connection, theirs = socket.socketpair()
        settings = {
            "checker": os.getpid(),
            "descriptor": theirs.fileno(),
            "at_home": at_home,
            "limits": asdict(limits),
            "modules": modules,
            "scratch": self._scratch,
        }
        inherited = [] if sys.platform == "win32" else [theirs.fileno()]
        pipe = subprocess.PIPE
        self._python = Interpreter(__name__, settings, stdin=pipe, stdout=pipe, pass_fds=inherited)
        stdin, stdout = self._python.popen.stdin, self._python.popen.stdout
        assert stdin and stdout
        try:
            with theirs, stdin, stdout:
                # On Windows, a virtual environment's python.exe only starts the real one.
                pid = int(stdout.readline())
                if sys.platform == "win32":
                    stdin.write(theirs.share(pid))
                    stdin.close()
                    stdout.readline()  # it has its own copy of the socket now
        except BaseException as error:
            fault = self._python.fault()
            connection.close()
            self._clear_up()
            raise fault if isinstance(error, ValueError | OSError) else error from None
        super().__init__(connection, pid, self._scratch, limits)

    def end(self) -> None:
        with suppress(psutil.Error):
            for descendant in psutil.Process(self._python.popen.pid).children(recursive=True):
                descendant.kill()
        self.wire.connection.close()
        self._clear_up()

    def exit_code(self) -> int:
        self.wire.connection.close()
        return self._clear_up(patience=1)

    def _clear_up(self, patience: float = 0) -> int:
        code = self._python.close(patience)
        shutil.rmtree(self._scratch, ignore_errors=True)
        return code


class SpawnStarter:
    def __init__(self, at_home: bool) -> None:
        self._at_home = at_home
        self._kept: SpawnedProcess | None = None

    def start(self, limits: Limits, modules: list[str], effects: frozenset[str]) -> Process:
        process, self._kept = self._kept, None
        if process and not (
            process.limits == limits
            and {*modules} <= {*process.modules}
            and process.effects <= effects  # or a statement that was removed would live on
            and process.meter.is_quiet(since_start=True)
        ):
            process.end()
            modules, process = list(dict.fromkeys(process.modules + modules)), None
        process = process or SpawnedProcess(limits, modules, self._at_home)
        process.effects = effects
        return process

    def release(self, process: Process) -> None:
        assert isinstance(process, SpawnedProcess)
        self.close()
        self._kept = process

    def close(self) -> None:
        kept, self._kept = self._kept, None
        if kept:
            kept.end()


def main(
    checker: int,
    descriptor: int,
    at_home: bool,
    limits: dict[str, Any],
    modules: list[str],
    scratch: str,
) -> NoReturn:
    """Run in the new process."""
    threading.Thread(target=_end_with, args=(psutil.Process(checker), scratch), daemon=True).start()
    prepare_interpreter()
    warm_up(modules)
    print(os.getpid(), flush=True)
    if sys.platform == "win32":
        connection = socket.fromshare(sys.stdin.buffer.read())
        print(flush=True)
    else:
        connection = socket.socket(fileno=descriptor)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    apply_limits(Limits(**limits))
    try:
        Child(connection, Limits(**limits), scratch, at_home).serve()
    finally:
        _leave(scratch)


def _end_with(checker: psutil.Process, scratch: str) -> NoReturn:
    with suppress(psutil.Error):
        while checker.is_running() and checker.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    _leave(scratch)


def _leave(scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
