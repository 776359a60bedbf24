"""Confine other people's code. docs/isolation.md says what that covers and what it does not."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import uuid4

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.runner.submission import parse_submission
from a4kit.runner.worker import Launcher, local_launcher
from a4kit.runner.worker.forking import ForkStarter
from a4kit.runner.worker.warmup import modules_to_warm
from grading.reference import stub_source
from grading.scoring.isolation.obstacles import obstacle, to_landlock
from grading.scoring.isolation.proof import private_files

__all__ = ["can_confine", "grading_launcher", "require_confinement"]


def grading_launcher(
    assignment: Assignment, confine: bool = True, hidden: Iterable[Path] = (), run: str = ""
) -> Launcher:
    """Make a launcher whose workers read only Python's libraries and write only to scratch.

    The paths in `hidden`, and the course that this runs in, stay closed even if they lie
    among those libraries. Launchers with the same `run` share the root, if they need one.
    """
    if not confine:
        return local_launcher()
    require_confinement()
    here = Path.cwd()
    courses = [folder for folder in here.parents if (folder / "nbgrader_config.py").exists()]
    folders = {path.resolve() for path in (here, *courses, *hidden)}
    settings: dict[str, Any] = {
        "hidden": list(map(str, folders)),
        "closed": list(map(str, private_files(folders))),
    }
    if to_landlock() is None:
        sandbox = (f"{__name__}.landlocked:sandbox", settings)
    else:
        sandbox = (f"{__name__}.jail:sandbox", settings | {"run": run or uuid4().hex})
    handout = parse_submission(stub_source(assignment), assignment.file, assignment)
    return Launcher(ForkStarter(modules_to_warm(handout), sandbox, hidden=folders))


def can_confine() -> bool:
    return obstacle() is None


def require_confinement() -> None:
    """Stop, naming the ways forward, if this system cannot confine."""
    if found := obstacle():
        ways = "".join(f"  - {way}\n" for way in found.ways)
        raise A4Error(
            f"Students' code cannot be confined here: {found.cause}. Unconfined, it could read the "
            f"solutions and change your files or the grades. You can:\n{ways}"
            "  - or accept that risk: pass --unconfined to `a4-grade score`, or set "
            "`confine = false` under [grading] in course.toml."
        )
