"""What keeps this system from confining, each cause with its own way forward."""

import os
import platform
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from a4kit.material import material_root
from grading.material import BUNDLED, PYTHON
from grading.scoring.isolation import kernel, landlock, seccomp

_IN_DOCKER = (
    "grade in Docker. In a folder that holds your course, and your clone of this project as a4, "
    'run\n      docker run --rm -it -v "${PWD}:/teaching" -w /teaching '
    f'python:{PYTHON} bash -c "pip install -c a4/requirements.lock ./a4 && bash"'
)
_ELSEWHERE = "grade on another Linux, or in a virtual machine"
_CAPABILITIES = {  # with their numbers. A Docker container has all of them by default
    **{"CHOWN": 0, "DAC_OVERRIDE": 1, "FOWNER": 3, "KILL": 5},
    **{"SETGID": 6, "SETUID": 7, "SYS_CHROOT": 18, "MKNOD": 27},
}


class Obstacle(NamedTuple):
    cause: str
    ways: tuple[str, ...]


def obstacle() -> Obstacle | None:
    if sys.platform != "linux":
        in_wsl = "grade in WSL 2, with all files in its home folder and none under /mnt/c"
        ways = (in_wsl, _IN_DOCKER) if sys.platform == "win32" else (_IN_DOCKER,)
        return Obstacle("that needs Linux", ways)
    if platform.machine() not in seccomp.ARCHITECTURES or sys.maxsize < 2**32:
        return Obstacle("that needs a 64-bit Python on x86_64 or aarch64", (_ELSEWHERE,))
    if not seccomp.is_available():
        return Obstacle("this kernel has no seccomp", (_ELSEWHERE,))
    if (first := to_landlock()) and (second := _to_jail()):
        return Obstacle(f"{first.cause}, and {second.cause}", first.ways + second.ways)
    return None


def to_landlock() -> Obstacle | None:
    if not landlock.abi_version():
        way = "grade on Linux 5.13 or later, with Landlock among its security modules"
        return Obstacle("this kernel has no Landlock, or has it switched off", (way,))
    needed = (sys.base_prefix, sys.prefix, BUNDLED, material_root(), tempfile.gettempdir())
    if folders := landlock.beyond_reach([Path(folder) for folder in needed]):
        way = f"move {folders[0]} to Linux's own disk (in WSL, from /mnt/c to your home folder)"
        return Obstacle(f"Landlock does not work on the file system of {folders[0]}", (way,))
    return None


def _to_jail() -> Obstacle | None:
    if os.geteuid():
        return Obstacle("you are not root", ("run this command as root", _IN_DOCKER))
    held = kernel.capabilities()
    if lacking := [name for name, number in _CAPABILITIES.items() if not held >> number & 1]:
        options = " ".join(f"--cap-add {name}" for name in lacking)
        return Obstacle(f"root lacks {', '.join(lacking)}", (f"run the container with {options}",))
    temporary = tempfile.gettempdir()
    if os.statvfs(temporary).f_flag & (os.ST_NOEXEC | os.ST_NODEV):
        way = "set TMPDIR to a folder on another file system, such as /var/tmp"
        return Obstacle(f"{temporary} is mounted with noexec or nodev", (way,))
    return None
