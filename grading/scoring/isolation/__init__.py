"""Confine other people's code. docs/isolation.md says what that covers and what it does not."""

import platform
import sys
from collections.abc import Iterable
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.runner.submission import parse_submission
from a4kit.runner.worker import Launcher, local_launcher
from a4kit.runner.worker.forking import ForkStarter
from a4kit.runner.worker.warmup import modules_to_warm
from grading.reference import stub_source
from grading.scoring.isolation import landlock, seccomp

__all__ = ["can_confine", "grading_launcher", "require_confinement"]


def grading_launcher(
    assignment: Assignment, confine: bool = True, hidden: Iterable[Path] = ()
) -> Launcher:
    """Make a launcher whose workers read only Python's libraries and write only to scratch.

    The folders in `hidden`, and the course that this runs in, stay closed even if they lie
    among those libraries.
    """
    if not confine:
        return local_launcher()
    require_confinement()
    here = Path.cwd()
    courses = [folder for folder in here.parents if (folder / "nbgrader_config.py").exists()]
    settings = {"hidden": [str(path.resolve()) for path in (here, *courses, *hidden)]}
    sandbox = ("grading.scoring.isolation.sandbox:Sandbox", settings)
    handout = parse_submission(stub_source(assignment), assignment.file, assignment)
    return Launcher(ForkStarter(modules_to_warm(handout), sandbox))


def can_confine() -> bool:
    return _obstacle() is None


def require_confinement() -> None:
    """Stop, naming the ways forward, if this system cannot confine."""
    if obstacle := _obstacle():
        raise A4Error(
            f"Students' code cannot be confined here: {obstacle}. Unconfined, it could read the "
            "solutions and change your files or the grades. You can:\n"
            "  - grade on Linux 5.13 or later: a server, a virtual machine, WSL 2 or Docker;\n"
            "  - or accept that risk: pass --unconfined to `a4-grade score`, or set "
            "`confine = false` under [grading] in course.toml."
        )


def _obstacle() -> str | None:
    if sys.platform != "linux":
        return "that needs Linux"
    if platform.machine() not in seccomp.ARCHITECTURES or sys.maxsize < 2**32:
        return "that needs a 64-bit Python on x86_64 or aarch64"
    if not landlock.abi_version():
        return "this kernel has no Landlock, or has it switched off"
    if not seccomp.is_available():
        return "this kernel has no seccomp"
    return None
