"""Seccomp: which system calls a process may make. Any other one fails with "not permitted".

There is no call here that makes a socket or a process, runs a program, touches another process
or changes a file's owner or mode. The filter is a classic BPF program; see `man 2 seccomp`.
"""

import ctypes
import errno
import os
import platform
import signal
import struct
from functools import cache

from grading.scoring.isolation.kernel import call
from grading.scoring.isolation.syscalls import ALLOWED, CONDITIONAL

# The column in the tables of numbers, and the kernel's own name for the architecture.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_PR_GET_SECCOMP, _PR_SET_SECCOMP, _MODE_FILTER = 21, 22, 2
_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_ALLOW, _ERROR = 0x7FFF0000, 0x00050000
_CLONE_THREAD = 0x10000
_INSTRUCTION = struct.Struct("HBBI")


def is_available() -> bool:
    try:
        call("prctl", _PR_GET_SECCOMP, 0, 0, 0, 0)
    except OSError:
        return False
    return True


def enforce() -> None:
    program = build_filter(platform.machine(), os.getpid())
    buffer = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION.size, ctypes.addressof(buffer))
    call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, header, 0, 0)


def build_filter(machine: str, pid: int) -> bytes:
    # SIGKILL is kept from it, so that a killed worker is known to be the machine's doing.
    signals = {
        "kill": _deny_if(1, signal.SIGKILL) + _allow_if(0, pid),
        "tgkill": _deny_if(2, signal.SIGKILL) + _allow_if(0, pid),
    }
    return common_rules(machine) + _rules(machine, signals) + _deny()


@cache
def common_rules(machine: str) -> bytes:
    """Build the part that is the same for every worker."""
    column, architecture = ARCHITECTURES[machine]
    program = _op(_LOAD, 4) + _op(_JUMP_IF_EQUAL, architecture, yes=1) + _deny() + _op(_LOAD, 0)
    for numbers in ALLOWED.values():
        if (number := numbers[column]) is not None:
            program += _if_equal(number, _op(_RETURN, _ALLOW))
    conditions = {
        "open": _no_truncating_unless_writing(1),
        "openat": _no_truncating_unless_writing(2),
        "clone": _allow_if(0, _CLONE_THREAD, mask=_CLONE_THREAD),
        "clone3": _deny(errno.ENOSYS),  # its flags cannot be seen; the C library then uses clone
        # Duplicate, and get or set flags. Not F_SETOWN, which has signals sent to any process.
        "fcntl": _allow_if(1, 0, 1, 2, 3, 4, 1030),
        "ioctl": _allow_if(1, 0x5421, 0x5450, 0x5451) + _deny(errno.ENOTTY),  # FIONBIO, FIO(N)CLEX
        # Read a limit, never set one: both halves of the pointer to the new limit are zero.
        "prlimit64": _argument(2)
        + _if_equal(0, _op(_LOAD, 36) + _if_equal(0, _op(_RETURN, _ALLOW))),
    }
    return program + _rules(machine, conditions)


def _no_truncating_unless_writing(flags: int) -> bytes:
    """Before its version 3, Landlock lets O_TRUNC empty a file that is opened for reading."""
    modes = (os.O_TRUNC | os.O_RDONLY, os.O_TRUNC | os.O_ACCMODE)
    return _deny_if(flags, *modes, mask=os.O_TRUNC | os.O_ACCMODE) + _op(_RETURN, _ALLOW)


def _rules(machine: str, conditions: dict[str, bytes]) -> bytes:
    column, _ = ARCHITECTURES[machine]
    numbered = ((CONDITIONAL[name][column], body) for name, body in conditions.items())
    return b"".join(_if_equal(n, body + _deny()) for n, body in numbered if n is not None)


def _allow_if(argument: int, *values: int, mask: int = 0xFFFFFFFF) -> bytes:
    tests = (_if_equal(value, _op(_RETURN, _ALLOW)) for value in values)
    return _argument(argument) + _op(_AND, mask) + b"".join(tests)


def _deny_if(argument: int, *values: int, mask: int = 0xFFFFFFFF) -> bytes:
    return _argument(argument) + _op(_AND, mask) + b"".join(_if_equal(v, _deny()) for v in values)


def _argument(index: int) -> bytes:
    """Load the lower half of an argument."""
    return _op(_LOAD, 16 + 8 * index)


def _if_equal(value: int, body: bytes) -> bytes:
    return _op(_JUMP_IF_EQUAL, value, no=len(body) // _INSTRUCTION.size) + body


def _deny(error: int = errno.EPERM) -> bytes:
    return _op(_RETURN, _ERROR | error)


def _op(code: int, value: int, yes: int = 0, no: int = 0) -> bytes:
    return _INSTRUCTION.pack(code, yes, no, value)
