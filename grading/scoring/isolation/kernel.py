"""The Linux calls that Python's standard library does not wrap."""

import ctypes
import os
import signal
import struct
from functools import cache

_CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)  # version 3, for this thread
_CAP_DAC_READ_SEARCH = 1 << 2
_OVERLAYFS_SUPER_MAGIC = 0x794C7630
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS = 1, 4, 38


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call a function of the C library, and raise OSError if it fails."""
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = getattr(_libc(), function)(*words)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return result


def can_open(path: str | os.PathLike[str]) -> bool:
    """Unlike `os.access`, this asks Landlock too."""
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True


def is_overlay(path: os.PathLike[str]) -> bool:
    """Tell whether it lies on overlayfs, as a container's files usually do."""
    facts = ctypes.create_string_buffer(256)
    call("statfs", os.fsencode(path), ctypes.addressof(facts))
    return struct.unpack_from("l", facts.raw)[0] == _OVERLAYFS_SUPER_MAGIC


def capabilities() -> int:
    """Return a bit for each of root's powers that this thread has."""
    held = ctypes.create_string_buffer(24)
    call("capget", _CAPABILITY_HEADER, ctypes.addressof(held))
    return struct.unpack_from("I", held.raw)[0]


def drop_privileges() -> None:
    """Give up root's powers for good, but for reading a Python that another user installed."""
    kept = capabilities() & _CAP_DAC_READ_SEARCH
    call("capset", _CAPABILITY_HEADER, struct.pack("6I", kept, kept, 0, 0, 0, 0))
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def become(user: int) -> None:
    """Change user and group for good, and restore the two settings which that clears."""
    parent = os.getppid()
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    call("prctl", _PR_SET_DUMPABLE, 1, 0, 0, 0)  # or the meter could not see its open files
    call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        raise ProcessLookupError("the launcher has stopped")
