"""The confinement of a worker. The warm parent prepares it, and each fork steps into it."""

import os
import platform
from collections.abc import Callable
from functools import partial
from pathlib import Path

from grading.scoring.isolation import landlock, seccomp
from grading.scoring.isolation.kernel import drop_privileges
from grading.scoring.isolation.readable import readable_paths


class Sandbox:
    def __init__(self, hidden: list[str], abi: int | None = None) -> None:
        self._abi = abi or landlock.abi_version()
        self._readable = dict(readable_paths([Path(path) for path in hidden]))
        self._rulesets: dict[str, landlock.Ruleset] = {}
        seccomp.common_rules(platform.machine())

    def __call__(self, scratch: str) -> Callable[[], None]:
        """Return the function that confines its caller to `scratch`."""
        if scratch not in self._rulesets:
            ruleset = self._rulesets[scratch] = landlock.Ruleset(self._abi)
            for path, rights in self._readable.items():
                ruleset.allow(path, rights)
            ruleset.allow(Path(os.devnull), landlock.READ | landlock.WRITE)
            ruleset.allow(Path(scratch), landlock.READ | landlock.WRITE)
        return partial(_confine, self._rulesets[scratch])


def _confine(ruleset: landlock.Ruleset) -> None:
    drop_privileges()
    ruleset.enforce()
    seccomp.enforce()
    # Never run a submission on faith: this very file must be closed now, and the libraries open.
    os.close(os.open(os.__file__, os.O_RDONLY))
    try:
        os.close(os.open(__file__, os.O_RDONLY))
    except PermissionError:
        return
    raise RuntimeError("the grader's own files are still readable")
