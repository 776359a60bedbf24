"""Confinement without Landlock, for root: each worker gets a user of its own, in a bare root."""

import builtins
import io
import os
import platform
import pwd
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from a4kit.runner.worker.access import OWN_STATISTICS
from a4kit.runner.worker.warm_parent import Sandbox
from grading.scoring.isolation import seccomp
from grading.scoring.isolation.kernel import become, drop_privileges
from grading.scoring.isolation.proof import prove_confinement
from grading.scoring.isolation.readable import readable_paths
from grading.scoring.isolation.root import SCRATCH, USERS, shared_root


@contextmanager
def sandbox(temporary: str, hidden: list[str], closed: list[str], run: str) -> Iterator[Sandbox]:
    seccomp.common_rules(platform.machine())
    with shared_root(Path(temporary), run, readable_paths([Path(p) for p in hidden])) as root:

        @cache  # a scratch folder serves one worker at a time
        def prepare(scratch: str) -> Callable[[], list[int]]:
            user = _claim_user(root.parent)
            os.chown(scratch, user, user)
            Path(scratch).parent.chmod(0o711)
            return partial(_confine, root, user, closed)

        yield Sandbox(str(root / SCRATCH), prepare)


def _claim_user(claims: Path) -> int:
    """Find a number that no account has, and no other worker of this run."""
    accounts = {account.pw_uid for account in pwd.getpwall()}
    for user in sorted(set(USERS) - accounts):
        with suppress(FileExistsError):
            (claims / str(user)).touch(exist_ok=False)
            return user
    raise RuntimeError(f"All user ids from {USERS[0]} to {USERS[-1]} are taken.")


def _confine(root: Path, user: int, closed: list[str]) -> list[int]:
    held = _keep_statistics()
    os.chroot(root)  # the working directory is the scratch folder, which lies inside
    become(user)
    drop_privileges()
    seccomp.enforce()
    prove_confinement(closed)
    return held


def _keep_statistics() -> list[int]:
    """Have `open` find the worker's own files in /proc, which a container cannot mount anew.

    Only the files are held. A descriptor of their folder would lead out of the root.
    """
    held = {name: os.open(f"/proc/self/{name}", os.O_RDONLY) for name in OWN_STATISTICS}
    by_path = {f"/proc/{me}/{name}": held[name] for me in ("self", os.getpid()) for name in held}
    plain_open = io.open

    def open_(file: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(file, str | Path) and str(file) in by_path:
            file = os.dup(by_path[str(file)])
            os.lseek(file, 0, os.SEEK_SET)
        return plain_open(file, *arguments, **options)

    builtins.open = io.open = open_
    return list(held.values())
