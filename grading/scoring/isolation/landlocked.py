"""Confinement with Landlock. The warm parent prepares it, and each fork steps into it."""

import os
import platform
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

from a4kit.runner.worker.access import OWN_STATISTICS
from a4kit.runner.worker.warm_parent import Sandbox
from grading.scoring.isolation import landlock, seccomp
from grading.scoring.isolation.kernel import drop_privileges
from grading.scoring.isolation.proof import prove_confinement
from grading.scoring.isolation.readable import readable_paths


def sandbox(
    temporary: str, hidden: list[str], closed: list[str], abi: int | None = None
) -> AbstractContextManager[Sandbox]:
    return nullcontext(Sandbox(temporary, _Rules(hidden, closed, abi or landlock.abi_version())))


class _Rules:
    def __init__(self, hidden: list[str], closed: list[str], abi: int) -> None:
        self._abi, self._closed = abi, closed
        self._readable = dict(readable_paths([Path(path) for path in hidden]))
        needed = [*self._readable, Path(os.devnull)]
        self._top_folders = {Path(*path.resolve().parts[:2]) for path in needed} - {Path("/proc")}
        self._readable[Path("/proc")] = landlock.READ_FILE  # `_confine` narrows that
        self._rulesets: dict[str, landlock.Ruleset] = {}
        seccomp.common_rules(platform.machine())

    def __call__(self, scratch: str) -> Callable[[], list[int]]:
        """Return the function that confines its caller to `scratch`."""
        if scratch not in self._rulesets:
            ruleset = self._rulesets[scratch] = landlock.Ruleset(self._abi)
            for path, rights in self._readable.items():
                ruleset.allow(path, rights)
            ruleset.allow(Path(os.devnull), landlock.READ | landlock.WRITE)
            ruleset.allow(Path(scratch), landlock.READ | landlock.WRITE)
        return partial(self._confine, self._rulesets[scratch], scratch)

    def _confine(self, ruleset: landlock.Ruleset, scratch: str) -> list[int]:
        # A worker's own files in /proc exist only after the fork, and adding them to the shared
        # rules would open them to other workers. So a second set of rules, which allows everything
        # else, narrows the first. The kernel renews a file in /proc that nobody holds open.
        statistics = [Path(f"/proc/{os.getpid()}", name) for name in OWN_STATISTICS]
        held = [os.open(path, os.O_PATH) for path in statistics]
        narrowing = landlock.Ruleset(self._abi)
        for path in (*self._top_folders, Path(scratch), *statistics):
            narrowing.allow(path, landlock.READ | landlock.WRITE)
        drop_privileges()
        ruleset.enforce()
        narrowing.enforce()
        narrowing.close()
        seccomp.enforce()
        prove_confinement(self._closed)
        return held
