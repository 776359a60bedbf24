"""A process as in a default Docker container, on a kernel without Landlock. It needs root.

`python -m tests.runner.container COMMAND...` runs a command like that.
"""

import ctypes
import errno
import os
import struct
import sys

from grading.scoring.isolation.kernel import call

DOCKERS_CAPABILITIES = {0, 1, 3, 4, 5, 6, 7, 8, 10, 13, 18, 27, 29, 31}


def switch_off_landlock():
    """Seccomp answers the first of its system calls as an old kernel does."""
    load, jump_if_equal, answer = 0x20, 0x15, 0x06
    program = [
        (load, 0, 0, 0),
        (jump_if_equal, 0, 1, 444),
        (answer, 0, 0, 0x50000 | errno.ENOSYS),
        (answer, 0, 0, 0x7FFF0000),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *op) for op in program))
    call("prctl", 38, 1, 0, 0, 0)  # no new privileges
    call("prctl", 22, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def enter(capabilities=DOCKERS_CAPABILITIES):
    """It takes effect with the next program that this process runs."""
    switch_off_landlock()
    for number in set(range(38)) - capabilities:
        call("prctl", 24, number, 0, 0, 0)  # drop it from the bounding set


if __name__ == "__main__":
    enter()
    os.execvp(sys.argv[1], sys.argv[1:])
