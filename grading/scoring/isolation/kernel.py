"""The Linux calls that Python's standard library does not wrap."""

import ctypes
import os
import struct
from functools import cache

_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2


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


def drop_privileges() -> None:
    """Give up root's powers for good, but for reading a Python that another user installed."""
    header, held = struct.pack("Ii", _CAPABILITY_VERSION_3, 0), ctypes.create_string_buffer(24)
    call("capget", header, ctypes.addressof(held))
    kept = struct.unpack_from("I", held.raw)[0] & _CAP_DAC_READ_SEARCH
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
    set_no_new_privileges = 38
    call("prctl", set_no_new_privileges, 1, 0, 0, 0)
