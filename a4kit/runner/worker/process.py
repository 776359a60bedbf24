"""What the two ways of starting a worker have in common."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Protocol

import psutil

from a4kit.assignment import course_libraries
from a4kit.material import material_root
from a4kit.runner.worker.meter import Meter
from a4kit.runner.worker.outcomes import Limits, WorkerFault
from a4kit.runner.worker.wire import POLL_SECONDS, CheckerEnd, Garbled

START_SECONDS = 300  # generous: importing the libraries from a cold, busy disk is slow

_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "RAYON")
_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in _THREAD_POOLS} | {
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the memory limit
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
_NEEDED_TO_START = (
    ("SYSTEMROOT", "WINDIR", "PATH", "USERPROFILE", "LOCALAPPDATA")
    if sys.platform == "win32"
    else ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
)
_PROJECT = Path(__file__).parents[3]

# The project's folder stays off the path: a student's random.py there would hide the library.
_BOOT = """
import importlib.machinery, json, pathlib, sys
sys.path[:], project, material, module, settings = json.loads(sys.argv.pop())
class Project:
    def find_spec(name, path=None, target=None):
        if name in ("a4kit", "grading"):
            return importlib.machinery.PathFinder.find_spec(name, [project])
sys.meta_path.insert(0, Project)
importlib.import_module("a4kit.material").use_material(pathlib.Path(material))
importlib.import_module(module).main(**settings)
"""


class Process(ABC):
    """A running worker, as the checker sees it."""

    def __init__(self, connection: socket.socket, pid: int, scratch: str, limits: Limits) -> None:
        self.wire, self.pid, self.limits, self.requests = CheckerEnd(connection), pid, limits, 0
        polls = iter(range(round(START_SECONDS / POLL_SECONDS)))

        def waiting() -> None:
            if next(polls, None) is None:
                raise Garbled

        try:
            greeting, _ = self.wire.receive(0, waiting)
            if greeting != ["ready"]:
                raise WorkerFault(f"The worker could not start: {greeting[-1]}")
            self.meter = Meter(pid, scratch, limits, self.wire)
        except BaseException as error:
            self.end()
            if isinstance(error, Garbled | OSError | psutil.Error):
                raise WorkerFault("The worker ended or hung before it was ready.") from error
            raise

    def send_signal(self, number: int) -> None:
        os.kill(self.pid, number)

    @abstractmethod
    def end(self) -> None:
        """End it, with all that it has started."""

    @abstractmethod
    def exit_code(self) -> int:
        """End a process that has hung up, and tell how it went."""


class Starter(Protocol):
    def start(self, limits: Limits, modules: list[str], effects: frozenset[str]) -> Process:
        """`modules` are to be warmed. `effects` tell what loading may change in a process."""

    def release(self, process: Process) -> None:
        """Take back a healthy process."""

    def close(self) -> None: ...


class Interpreter:
    """A fresh Python that runs `module.main(**settings)`, with none of our memory or variables."""

    def __init__(self, module: str, settings: dict[str, Any], **options: Any) -> None:
        inherited = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
        declared = {k: v for each in course_libraries() for k, v in each.environment.items()}
        self._log: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        if sys.platform == "win32":  # either way, Ctrl-C does not reach it
            options["creationflags"] = subprocess.CREATE_NO_WINDOW
        else:
            options["start_new_session"] = True
        arguments = json.dumps(
            [_import_path(), str(_PROJECT), str(material_root()), module, settings]
        )
        try:
            self.popen = subprocess.Popen(
                [sys.executable, "-P", "-s", "-c", _BOOT, arguments],
                env=_ENVIRONMENT | declared | inherited,
                cwd=Path(sys.executable).anchor,
                stderr=self._log,
                **{"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **options},
            )
        except OSError as error:
            raise WorkerFault(f"Python could not be started: {error}") from error

    def fault(self) -> WorkerFault:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return WorkerFault(f"The worker's launcher has stopped. {' '.join(lines[-1:])}".strip())

    def close(self, patience: float = 0) -> int:
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(patience)
        self.popen.kill()
        self._log.close()
        return self.popen.wait()


def _import_path() -> list[str]:
    """Return our own path, without the folders in which people keep their own files."""
    own = {
        _PROJECT,
        material_root(),
        Path.cwd(),
        Path(sys.argv[0] if sys.argv else "").absolute().parent,
    }
    folders = [Path(entry) for entry in sys.path if Path(entry).is_absolute()]
    kept = [f for f in folders if f not in own or f.name in ("site-packages", "dist-packages")]
    return [str(folder) for folder in kept]
