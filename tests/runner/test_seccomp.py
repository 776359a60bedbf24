"""The filter for both architectures, whichever of them this machine has."""

import errno
import re
import struct
from pathlib import Path

import pytest

from grading.scoring.isolation.seccomp import ARCHITECTURES, build_filter
from grading.scoring.isolation.syscalls import ALLOWED, CONDITIONAL
from tests.runner.helpers import linux_only

pytestmark = [linux_only, pytest.mark.parametrize("machine", ARCHITECTURES)]

HEADERS = {"x86_64": "**/asm/unistd_64.h", "aarch64": "asm-generic/unistd.h"}
PID = 4321


def verdict(machine, number, *arguments, architecture=None):
    """Run the filter as the kernel would, and return the error number or 0."""
    architecture = architecture or ARCHITECTURES[machine][1]
    data = struct.pack("<IIQ6Q", number, architecture, 0, *[*arguments, *[0] * 6][:6])
    program, position, register = list(struct.iter_unpack("HBBI", build_filter(machine, PID))), 0, 0
    while True:
        code, yes, no, constant = program[position]
        position += 1
        if code == 0x20:
            (register,) = struct.unpack_from("<I", data, constant)
        elif code == 0x54:
            register &= constant
        elif code == 0x15:
            position += yes if register == constant else no
        else:
            return constant & 0xFFFF


def test_the_numbers_are_the_kernels(machine):
    header = next(Path("/usr/include").glob(HEADERS[machine]), None)
    if header is None:
        pytest.skip("the kernel's headers are not installed")
    defined = dict(re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", header.read_text()))
    defined.setdefault("newfstatat", defined.get("fstatat"))
    for name, numbers in (ALLOWED | CONDITIONAL).items():
        if (number := numbers[ARCHITECTURES[machine][0]]) is not None:
            assert str(number) == defined[name], name


def test_only_listed_calls_pass(machine):
    column, _ = ARCHITECTURES[machine]
    special = {numbers[column] for numbers in CONDITIONAL.values()}
    passing = {n for n in range(600) if n not in special and not verdict(machine, n)}
    assert passing == {numbers[column] for numbers in ALLOWED.values()} - {None}
    assert verdict(machine, ALLOWED["read"][column] | 0x40000000) == errno.EPERM  # the x32 ABI
    assert verdict(machine, ALLOWED["read"][column], architecture=0x40000003) == errno.EPERM


@pytest.mark.parametrize(
    ("name", "allowed", "denied"),
    [
        ("kill", (PID, 15), [(PID, 9), (PID + 1, 15), (0, 15), (2**64 - 1, 15)]),
        ("tgkill", (PID, PID, 6), [(PID, PID, 9), (PID + 1, PID, 6)]),
        ("clone", (0x3D0F00,), [(17,), (0x4111,)]),
        ("prlimit64", (0, 9, 0, 1), [(0, 9, 1), (0, 9, 2**32)]),
        ("fcntl", (3, 1), [(3, 8), (3, 15), (3, 1024)]),
        ("ioctl", (3, 0x5451), [(0, 0x5412)]),
        ("openat", (0, 0, 0o1101), [(0, 0, 0o1000), (0, 0, 0o1003)]),
    ],
)
def test_conditions(machine, name, allowed, denied):
    number = CONDITIONAL[name][ARCHITECTURES[machine][0]]
    assert not verdict(machine, number, *allowed)
    assert all(verdict(machine, number, *arguments) for arguments in denied)
