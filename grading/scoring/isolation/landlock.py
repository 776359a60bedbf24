"""Landlock: which files a process may open. See the kernel's userspace-api/landlock."""

import os
import stat
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from grading.scoring.isolation.kernel import call, can_open, drop_privileges

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_ASK_VERSION = _PATH_BENEATH = 1

WRITE_FILE, READ_FILE, LIST = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MOVE, _TRUNCATE = 1 << 13, 1 << 14

READ = READ_FILE | LIST
WRITE = WRITE_FILE | _TRUNCATE | _MAKE_FILE | _MAKE_DIR | _REMOVE_FILE | _REMOVE_DIR | _MOVE
_FOR_FILES = READ_FILE | WRITE_FILE | _TRUNCATE


def abi_version() -> int:
    """Return the version of Landlock in this kernel, or 0."""
    try:
        return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


class Ruleset:
    """Denies every kind of access to files that version `abi` knows, unless it is allowed.

    The network and signals are left to seccomp, which covers them on every kernel.
    """

    def __init__(self, abi: int) -> None:
        known_rights = {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)
        self._handled = (1 << known_rights) - 1
        self._descriptor = call("syscall", _CREATE_RULESET, struct.pack("Q", self._handled), 8, 0)

    def allow(self, path: Path, rights: int) -> None:
        """Grant `rights` on a file, or on a folder and all that is beneath it."""
        try:
            target = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            return
        try:
            if not stat.S_ISDIR(os.fstat(target).st_mode):
                rights &= _FOR_FILES
            if rights:
                rule = struct.pack("=Qi", rights & self._handled, target)
                call("syscall", _ADD_RULE, self._descriptor, _PATH_BENEATH, rule, 0)
        finally:
            os.close(target)

    def enforce(self) -> None:
        call("syscall", _RESTRICT_SELF, self._descriptor, 0)

    def close(self) -> None:
        os.close(self._descriptor)


def beyond_reach(folders: list[Path]) -> list[Path]:
    """Find those that no rule can open, as on the Windows drives of WSL."""

    def probe() -> list[Path]:
        ruleset = Ruleset(abi_version())
        for folder in folders:
            ruleset.allow(folder, LIST)
        drop_privileges()
        ruleset.enforce()
        ruleset.close()
        return [folder for folder in folders if not can_open(folder)]

    with ThreadPoolExecutor(1) as thread:  # what it gives up, only that thread loses
        return thread.submit(probe).result()
