"""What the grader lets students' code reach, and the same refusals on a student's own machine.

The grader has the kernel refuse. At home Python's audit events do, so that nothing passes there
that fails in the grader. That is a courtesy, and no protection.
"""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from a4kit.material import PACKAGE, material_root
from a4kit.runner.submission.provided import open_entries

SYSTEM_PATHS = (
    *("/dev/urandom", "/dev/zero", "/etc/ld.so.cache", "/etc/localtime"),
    *("/usr/share/zoneinfo", "/usr/share/fonts"),
)
OWN_STATISTICS = ("stat", "statm", "status", "maps")  # in /proc

_PROCESSES = ("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn")
_REFUSED = {
    **dict.fromkeys(_PROCESSES, "starting another process"),
    **dict.fromkeys(("socket.__new__", "socket.getaddrinfo"), "sockets, as for the network"),
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime"), "changing a file's mode, owner or time"),
    **dict.fromkeys(("os.link", "os.symlink"), "making links"),
    **dict.fromkeys(("fcntl.flock", "fcntl.lockf", "sqlite3.connect"), "locking a file"),
    "resource.setrlimit": "changing its limits",
}
_READING = {"open", "os.listdir", "os.scandir"}
_WRITING = {"os.mkdir", "os.remove", "os.rename", "os.rmdir"}
_EVENTS = {*_REFUSED, *_READING, *_WRITING}


def course_paths() -> list[Path]:
    """What an answer may read of the course and of a4kit, wherever those are installed."""
    package = material_root() / PACKAGE
    return [Path(__file__).resolve().parents[2], *(package / name for name in open_entries())]


def refuse_as_the_grader(scratch: Path, is_own_file: Callable[[str], bool]) -> None:
    """Hold the student's code, and what it calls, to the grader's rules from now on."""
    statistics = (f"/proc/{os.getpid()}/{name}" for name in OWN_STATISTICS)
    python = (sys.prefix, sys.base_prefix, *sys.path)
    writable = _real(scratch, os.devnull)
    readable = writable + _real(*python, *course_paths(), *SYSTEM_PATHS, *statistics)
    package = os.path.realpath(material_root() / PACKAGE)

    def refusal(event: str, arguments: tuple[Any, ...]) -> str | None:
        if event in _REFUSED:
            return None if arguments[:1] == (":memory:",) else _REFUSED[event]
        if not isinstance(arguments[0], str | bytes | os.PathLike):
            return None  # a file that is open already
        path = os.path.realpath(os.fsdecode(arguments[0]))
        writes = event in _WRITING or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if (path + os.sep).startswith(writable if writes else readable) or path == package:
            return None
        if not writes and not Path(path).exists():
            return None  # Python's own error says more
        return f"{'writing' if writes else 'reading'} {path}, which is not among your code's files"

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and (refused := refusal(event, arguments)):
            callers = [frame.f_code.co_filename for frame in _stack(sys._getframe(1))]
            own = next((at for at, file in enumerate(callers) if is_own_file(file)), None)
            # Elsewhere than on Linux, a library has other needs than it has in the grader.
            is_direct = not any("-packages" in file for file in callers[:own])
            is_certain = sys.platform == "linux" or is_direct or str(material_root()) in refused
            if own is not None and is_certain:
                raise PermissionError(f"The grader does not allow {refused}.")

    sys.addaudithook(on_event)


def _real(*paths: str | Path) -> tuple[str, ...]:
    return tuple(os.path.realpath(path) + os.sep for path in paths)


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back
